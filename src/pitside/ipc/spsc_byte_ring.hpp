#pragma once

#include <optional>

#include "pitside/ipc/segment.hpp"
#include "pitside/ipc/words.hpp"

// A ring of records of any size from one writer to one reader. Each end belongs to one thread; nothing is ever lost.
namespace pitside::ipc {

class alignas(apart) SpscByteReader {
public:
    /// It goes on where the last reader stopped.
    [[nodiscard]] static Result<SpscByteReader> open(Place place);

    /// The oldest record, aligned to 8 and in place until `pop`. Nothing if there is none.
    [[nodiscard]] std::optional<Bytes> front() noexcept;

    /// Only after `front` gave a record.
    void pop() noexcept;

    /// What a dead writer committed can still be read.
    [[nodiscard]] bool writer_alive() const noexcept { return segment_.writer_alive(); }

private:
    friend class SpscByteWriter;
    explicit SpscByteReader(Segment segment) noexcept;

    Segment segment_;
    struct ByteRing* ring_;
    // All in words.
    Word capacity_;
    Word taken_;
    Word committed_;
    Word front_end_ = 0;
};

class alignas(apart) SpscByteWriter {
public:
    /// The capacity is in bytes, and is rounded up to a power of two. A record takes 8 more than its size.
    [[nodiscard]] static Result<SpscByteWriter> create(Place place, std::size_t capacity);

    /// The other end, for a thread of this process. There must be one at a time.
    [[nodiscard]] SpscByteReader reader() const noexcept { return SpscByteReader{segment_.view()}; }

    /// Half the capacity, less 8.
    [[nodiscard]] std::size_t max_record_size() const noexcept { return (capacity_ / 2 - 1) * sizeof(Word); }

    /// Room for a record, to be filled in place. Nothing while the ring is too full, or if the record is too large.
    [[nodiscard]] std::optional<MutableBytes> claim(std::size_t size) noexcept;

    /// Shows the first `size` bytes of the claim to the reader.
    void commit(std::size_t size) noexcept;

    [[nodiscard]] bool push(Bytes record) noexcept;

private:
    explicit SpscByteWriter(Segment segment) noexcept;

    Segment segment_;
    struct ByteRing* ring_;
    // All in words.
    Word capacity_;
    Word committed_ = 0;
    Word claimed_at_ = 0;
    Word room_until_ = 0;
};

}  // namespace pitside::ipc

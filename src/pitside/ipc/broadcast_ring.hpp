#pragma once

#include <initializer_list>
#include <optional>
#include <vector>

#include "pitside/ipc/segment.hpp"
#include "pitside/ipc/words.hpp"

// A ring of records of any size from one writer to any number of readers. The writer never waits and knows nothing of
// them: a reader that is a whole ring behind skips to the newest record, and is told how many it missed.
namespace pitside::ipc {

/// For one thread.
class BroadcastReader {
public:
    struct Record {
        /// A copy, aligned to 8, that lives until the next call.
        Bytes bytes;
        /// How many were overwritten, unread, just before this one.
        std::uint64_t missed = 0;
    };

    /// It starts with the next record to be written.
    [[nodiscard]] static Result<BroadcastReader> open(Place place);

    /// Nothing if there is none yet. It allocates only for a record larger than any before, and than 4 KiB.
    [[nodiscard]] std::optional<Record> next();

    /// What a dead writer finished can still be read.
    [[nodiscard]] bool writer_alive() const noexcept { return segment_.writer_alive(); }

private:
    friend class BroadcastWriter;
    explicit BroadcastReader(Segment segment);
    [[nodiscard]] bool overwritten(Word position) const noexcept;

    Segment segment_;
    struct BroadcastRing* ring_;
    Word capacity_;
    Word position_ = 0;
    Word number_ = 0;
    std::vector<Word> copy_;
};

/// For one thread.
class BroadcastWriter {
public:
    /// The capacity is in bytes, and is rounded up to a power of two. A record takes 16 more than its size, rounded up
    /// to 64.
    [[nodiscard]] static Result<BroadcastWriter> create(Place place, std::size_t capacity);

    /// For a thread of this process.
    [[nodiscard]] BroadcastReader reader() const { return BroadcastReader{segment_.view()}; }

    /// An eighth of the capacity, less 16.
    [[nodiscard]] std::size_t max_record_size() const noexcept;

    /// One record, joined from parts. Each but the last must be a multiple of 8 bytes. False if it is too large.
    bool write(std::initializer_list<Bytes> parts) noexcept;
    bool write(Bytes record) noexcept { return write({record}); }

private:
    explicit BroadcastWriter(Segment segment) noexcept;

    Segment segment_;
    struct BroadcastRing* ring_;
    Word capacity_;
    Word position_ = 0;
    Word number_ = 0;
    Word reserved_ = 0;
};

}  // namespace pitside::ipc

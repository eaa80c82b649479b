#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "pitside/base/result.hpp"

namespace pitside::ipc {

/// Where a queue lives.
struct Place {
    /// Up to 80 of `A-Z a-z 0-9 . _ -`, for `/dev/shm/pitside.NAME`. Empty is for the threads of one process.
    std::string_view name;
    /// Your own number for the format of what you send. A reader that gives another is refused.
    std::uint32_t schema = 0;
};

/// The memory behind one queue: zeroed at first, with a header that says what it holds. The queues are built on it.
class Segment {
public:
    static constexpr std::size_t max_size = std::size_t{1} << 32;

    /// The values are stored.
    enum class Kind : std::uint32_t { spsc_ring = 1, spsc_byte_ring, broadcast_ring, latest };

    /// `size_of` gives the bytes that `count` items need.
    struct Shape {
        Kind kind{};
        std::uint32_t item_size = 0;
        std::size_t (*size_of)(std::size_t count) = nullptr;
    };

    /// As its writer. It takes over the name of a writer that has died, and fails on that of one that lives.
    [[nodiscard]] static Result<Segment> create(Place place, Shape shape, std::size_t count);

    /// As a reader. A ring that has a single reader refuses a second.
    [[nodiscard]] static Result<Segment> open(Place place, Shape shape);

    Segment(Segment&&) noexcept;
    Segment& operator=(Segment&&) noexcept;
    /// A writer's gives up the name. The memory lasts until its last reader is gone.
    ~Segment();

    /// The same memory, for a reader in this process.
    [[nodiscard]] Segment view() const noexcept;

    template <class T>
    [[nodiscard]] T* at(std::size_t offset) const noexcept {
        return reinterpret_cast<T*>(data() + offset);
    }

    [[nodiscard]] std::size_t count() const noexcept;

    /// False once the writer is destroyed or its process has ended, however that came about. It costs a system call.
    [[nodiscard]] bool writer_alive() const noexcept;

private:
    struct Memory;
    Segment(std::shared_ptr<Memory> memory, bool writer) noexcept;
    [[nodiscard]] std::byte* data() const noexcept;

    std::shared_ptr<Memory> memory_;
    bool writer_;
};

}  // namespace pitside::ipc

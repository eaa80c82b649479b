#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include "pitside/base/bytes.hpp"

namespace pitside::transport {

/// Bytes that join at the back and leave from the front, in one piece of memory that is never zeroed.
class ByteBuffer {
public:
    ByteBuffer() = default;
    ByteBuffer(ByteBuffer&& other) noexcept { swap(other); }
    ByteBuffer& operator=(ByteBuffer&& other) noexcept {
        swap(other);
        return *this;
    }

    [[nodiscard]] MutableBytes bytes() const noexcept { return {memory_.get() + front_, size()}; }
    [[nodiscard]] std::size_t size() const noexcept { return back_ - front_; }
    [[nodiscard]] bool empty() const noexcept { return back_ == front_; }
    [[nodiscard]] std::size_t capacity() const noexcept { return capacity_; }

    /// Adds `count` bytes for the caller to fill. What is there already may move.
    [[nodiscard]] MutableBytes extend(std::size_t count) {
        if (capacity_ - back_ < count) make_room(count);
        return {memory_.get() + std::exchange(back_, back_ + count), count};
    }

    void append(Bytes added) {
        if (!added.empty()) std::memcpy(extend(added.size()).data(), added.data(), added.size());
    }

    void drop_front(std::size_t count) noexcept {
        front_ += count;
        if (empty()) clear();
    }
    void drop_back(std::size_t count) noexcept { back_ -= count; }
    void clear() noexcept { front_ = back_ = 0; }

    /// Also frees the memory, if there is more than `keep` of it.
    void clear_and_shrink(std::size_t keep) noexcept {
        clear();
        if (capacity_ > keep) *this = ByteBuffer{};
    }

    void swap(ByteBuffer& other) noexcept {
        std::swap(memory_, other.memory_);
        std::swap(capacity_, other.capacity_);
        std::swap(front_, other.front_);
        std::swap(back_, other.back_);
    }

private:
    void make_room(std::size_t count);

    std::unique_ptr<std::byte[]> memory_;
    std::size_t capacity_ = 0;
    std::size_t front_ = 0;
    std::size_t back_ = 0;
};

}  // namespace pitside::transport

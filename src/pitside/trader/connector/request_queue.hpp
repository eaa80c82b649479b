#pragma once

#include <optional>
#include <vector>

#include "pitside/protocol/native/framing.hpp"

namespace pitside::trader {

/// The encoded commands and queries that have no answer yet, oldest first, and how many of them have been sent.
class RequestQueue {
public:
    void push(std::uint64_t number, const auto& request) {
        if (bytes_.size() - end_ < native::max_message_size) make_room();
        end_ += native::encode(&bytes_[end_], number, request);
        ++size_;
    }

    [[nodiscard]] std::size_t size() const noexcept { return size_; }

    [[nodiscard]] std::optional<native::Message> front() const noexcept;
    void pop() noexcept;

    /// Puts a `Tick` in the place of the first command, so that those behind it keep their numbers.
    void blank_front() noexcept;

    /// As many unsent messages as fit in a frame. They count as sent after `mark_sent`.
    [[nodiscard]] Bytes next_frame() const noexcept;
    void mark_sent(Bytes frame) noexcept { sent_ += frame.size(); }

    /// Everything is to be sent again.
    void rewind() noexcept { sent_ = begin_; }

private:
    [[nodiscard]] Bytes from(std::size_t offset) const noexcept { return {bytes_.data() + offset, end_ - offset}; }
    void make_room();

    std::vector<std::byte> bytes_;
    std::size_t begin_ = 0;
    std::size_t sent_ = 0;
    std::size_t end_ = 0;
    std::size_t size_ = 0;
};

}  // namespace pitside::trader

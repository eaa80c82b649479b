#include "pitside/trader/connector/request_queue.hpp"

#include <algorithm>

namespace pitside::trader {

std::optional<native::Message> RequestQueue::front() const noexcept { return native::first_message(from(begin_)); }

void RequestQueue::pop() noexcept {
    begin_ += front()->size();
    sent_ = std::max(sent_, begin_);
    if (--size_ == 0) begin_ = sent_ = end_ = 0;
}

void RequestQueue::blank_front() noexcept {
    const native::Message blanked = *front();
    begin_ += blanked.fields.size();
    sent_ = std::max(sent_, begin_);
    native::encode(&bytes_[begin_], blanked.number, Tick{});
}

Bytes RequestQueue::next_frame() const noexcept {
    const Bytes unsent = from(sent_);
    if (unsent.size() <= native::max_frame_size) return unsent;
    Bytes rest = unsent.first(native::max_frame_size);
    while (const auto message = native::first_message(rest)) rest = rest.subspan(message->size());
    return unsent.first(native::max_frame_size - rest.size());
}

void RequestQueue::make_room() {
    const auto at = [&](std::size_t offset) { return bytes_.begin() + static_cast<std::ptrdiff_t>(offset); };
    if (begin_ > 0) std::copy(at(begin_), at(end_), at(0));
    sent_ -= begin_;
    end_ -= std::exchange(begin_, 0);
    bytes_.resize(std::max(bytes_.size(), 2 * (end_ + native::max_message_size)));
}

}  // namespace pitside::trader

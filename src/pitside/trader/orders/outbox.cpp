#include "pitside/trader/orders/outbox.hpp"

#include <algorithm>

namespace pitside::trader {

Outbox::Outbox() {
    urgent_.reserve(max_waiting);
    orders_.reserve(max_waiting);
    released_.reserve(2 * max_waiting);
}

void Outbox::set_rate(std::size_t per_second) {
    // Newest first, so that what is cut or added is the oldest.
    std::ranges::rotate(window_, window_.begin() + static_cast<std::ptrdiff_t>(std::exchange(oldest_, 0)));
    std::ranges::reverse(window_);
    window_.resize(per_second);
    std::ranges::reverse(window_);
}

bool Outbox::has_room_for(std::size_t count) const noexcept {
    return orders_.size() + count <= (window_.empty() ? max_waiting : std::min(max_waiting, window_.size()));
}

void Outbox::push(const Request& request, bool with_next) {
    const bool urgent = request.kind == Request::Kind::cancel || request.kind == Request::Kind::inquire;
    (urgent ? urgent_ : orders_).push_back({request, with_next});
}

std::optional<Request> Outbox::withdraw(OrderId order) noexcept {
    const auto found = std::ranges::find(orders_, order, [](const Waiting& waiting) { return waiting.request.order; });
    if (found == orders_.end()) return std::nullopt;
    if (found != orders_.begin() && !found->with_next) found[-1].with_next = false;
    const Request request = found->request;
    orders_.erase(found);
    return request;
}

std::span<const Request> Outbox::release(Timestamp now) {
    released_.clear();
    release_from(urgent_, now);
    if (urgent_.empty()) release_from(orders_, now);
    return released_;
}

Timestamp Outbox::next_release() const noexcept { return when_free(group_size(urgent_.empty() ? orders_ : urgent_)); }

void Outbox::release_from(std::vector<Waiting>& line, Timestamp now) {
    auto rest = line.begin();
    while (rest != line.end()) {
        const std::size_t count = group_size({rest, line.end()});
        if (when_free(count) > now) break;
        for (std::size_t taken = 0; taken < count; ++taken, ++rest) {
            released_.push_back(rest->request);
            if (window_.empty()) continue;
            window_[oldest_] = now + std::chrono::seconds{1};
            if (++oldest_ == window_.size()) oldest_ = 0;
        }
    }
    line.erase(line.begin(), rest);
}

std::size_t Outbox::group_size(std::span<const Waiting> line) noexcept {
    return 1 + (std::ranges::find(line, false, &Waiting::with_next) - line.begin());
}

Timestamp Outbox::when_free(std::size_t count) const noexcept {
    if (window_.empty()) return {};
    // A group that was let in under a higher rate waits for a whole window.
    return window_[(oldest_ + std::min(count, window_.size()) - 1) % window_.size()];
}

}  // namespace pitside::trader

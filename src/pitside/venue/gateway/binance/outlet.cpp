#include "pitside/venue/gateway/binance/outlet.hpp"

#include <algorithm>
#include <utility>

#include "pitside/protocol/binance/parameters.hpp"

namespace pitside::venue::binance_door {
namespace {

constexpr std::size_t readers_in_a_turn = 8;

}  // namespace

void Outlet::send(std::string_view text) {
    flush();
    put(text);
}

void Outlet::deliver(const std::shared_ptr<const std::string>& shared, std::string_view text) {
    waiting_.emplace_back(shared, text);
    if (std::exchange(is_in_line_, true)) return;
    outlets_.line_.push_back(shared_from_this());
    outlets_.turn_end_.request();
}

void Outlet::flush() {
    for (const auto& [shared, text] : waiting_) put(text);
    waiting_.clear();
}

void Outlet::put(std::string_view text) {
    if (is_too_slow_) return;
    if (server_.send_text(id_, text) != transport::SendResult::back_pressure) return outlets_.count_queued(text.size());
    is_too_slow_ = true;
    ++outlets_.slow_readers_;
    close(transport::CloseCode::policy_violation, "the client reads too slowly");
}

void Outlet::on_close(transport::ConnectionId, const transport::Closure&) {
    on_gone();
    waiting_.clear();
    outlets_.line_.push_back(shared_from_this());
    outlets_.turn_end_.request();
    outlets_.open_.erase(number_);
}

Outlets::Outlets(transport::Loop& loop, const BinanceDoorOptions& options)
    : max_backlog_bytes_{options.max_backlog_bytes},
      total_backlog_bytes_{options.total_backlog_bytes},
      turn_end_{loop, [this] { serve_some(); }} {}

bool Outlets::accept(const std::shared_ptr<Outlet>& outlet, transport::RequestId request) {
    const transport::WebSocketOptions options{.max_message_size = 2 * binance::Parameters::max_size,
                                              .max_queued_bytes = max_backlog_bytes_,
                                              .ping_interval = std::chrono::seconds{20},
                                              .pong_timeout = std::chrono::minutes{1}};
    outlet->id_ = outlet->server_.accept(request, *outlet, {options});
    if (!outlet->id_) return false;
    outlet->number_ = ++accepted_;
    open_.emplace(outlet->number_, outlet);
    return true;
}

void Outlets::close_all(std::string_view reason) {
    for (const auto& [number, outlet] : open_) outlet->close(transport::CloseCode::try_again_later, reason);
}

void Outlets::serve_some() {
    for (std::size_t served = 0; served < readers_in_a_turn && !line_.empty(); ++served) {
        const std::shared_ptr<Outlet> outlet = std::move(line_.front());
        line_.pop_front();
        outlet->is_in_line_ = false;
        outlet->flush();
    }
    if (!line_.empty()) turn_end_.request();
}

void Outlets::count_queued(std::size_t bytes) {
    backlog_bound_ += bytes;
    if (backlog_bound_ > total_backlog_bytes_) cut_slowest();
}

/// It leaves a quarter free, so that it is seldom needed. No close frame is sent, as that would wait behind the
/// backlog.
void Outlets::cut_slowest() {
    std::vector<std::pair<std::size_t, Outlet*>> behind;
    backlog_bound_ = 0;
    for (const auto& [number, outlet] : open_) {
        const std::size_t unsent = outlet->is_open() ? outlet->unsent_bytes() : 0;
        if (unsent > 0) behind.emplace_back(unsent, outlet.get());
        backlog_bound_ += unsent;
    }
    std::ranges::sort(behind, std::greater{});
    for (const auto& [unsent, outlet] : behind) {
        if (backlog_bound_ <= total_backlog_bytes_ / 4 * 3) return;
        backlog_bound_ -= unsent;
        ++slow_readers_;
        outlet->is_too_slow_ = true;
        outlet->server_.cut(outlet->id_);
    }
}

}  // namespace pitside::venue::binance_door

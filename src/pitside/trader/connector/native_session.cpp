#include "pitside/trader/connector/native_session.hpp"

#include <fmt/core.h>

namespace pitside::trader {

NativeSession::NativeSession(transport::Loop& loop, const ConnectorOptions& options, Routes* routes, std::size_t number,
                             Owner& owner)
    : loop_{loop}, options_{options}, routes_{routes}, number_{number}, owner_{owner}, renewal_{loop, [this] {
                                                                                                    open_session();
                                                                                                }} {
    open_session();
}

std::string NativeSession::choose_url() {
    Route route = routes_ != nullptr ? routes_->take(number_) : Route{options_.url};
    if (!url_.empty() && options_.next_url) route = {options_.next_url()};
    url_ = route.name();
    address_ = route.address;
    return route.url;
}

void NativeSession::open_session() {
    new_session_ = true;
    last_sent_ = last_answered_ = 0;
    NativeClient::Options options{.url = choose_url(),
                                  .token = [this] { return options_.credentials.token(loop_.wall_time()); },
                                  .tls = options_.tls,
                                  .cancel_on_disconnect = options_.cancel_on_disconnect,
                                  .reconnect_for = Duration::max(),
                                  .keeps_dialling = routes_ != nullptr || client_};
    if (routes_ != nullptr || options_.next_url) options.next_url = [this] { return choose_url(); };
    if (routes_ != nullptr) options.address = [this] { return address_; };
    client_.emplace(loop_, std::move(options), static_cast<Listener&>(*this));
}

bool NativeSession::send(const Action& action, const Request& request, Instant now) {
    const auto number = client_->send(action);
    if (!number) return false;
    last_sent_ = *number;
    sent_[last_sent_ % sent_.size()] = {request, now};
    return true;
}

void NativeSession::ask(const native::Query& query, std::function<void(Rows)> done) {
    up_ ? void(queries_[client_->ask(query)] = std::move(done)) : done(std::nullopt);
}

void NativeSession::log_out() {
    closing_ = true;
    renewal_.cancel();
    up_ ? client_->logout() : client_.reset();
}

void NativeSession::visit_unanswered(FunctionRef<void(const Request&)> visit) const {
    for (std::uint64_t number = last_answered_ + 1, last = last_sent_; number <= last; ++number) {
        visit(sent(number).request);
    }
}

/// Whether resuming the session would place an order at a price that is old by now.
bool NativeSession::holds_old_order() const noexcept {
    const Instant too_old = loop_.now() - std::chrono::seconds{2};
    for (std::uint64_t number = last_answered_ + 1; number <= last_sent_; ++number) {
        if (sent(number).request.places() && sent(number).time < too_old) return true;
    }
    return false;
}

void NativeSession::on_ready(const native::Welcome& welcome) {
    if (routes_ != nullptr) routes_->confirm(number_);
    // A timer runs before the turn's end, when the client would send it. The trader then asks what became of it.
    if (holds_old_order()) return renewal_.start_after({});
    up_ = true;
    owner_.on_up(number_, std::exchange(new_session_, false) || welcome.events_lost);
}

void NativeSession::on_answer(std::uint64_t number, const native::Answer& answer) {
    last_answered_ = number;
    const Reason reason = answer.outcome.reason == Reason::already_applied ? Reason::none : answer.outcome.reason;
    owner_.on_answer(number_, sent(number).request, sent(number).time, reason);
}

void NativeSession::on_result(std::uint64_t query, std::span<const native::Reply> rows) {
    if (auto entry = queries_.extract(query)) entry.mapped()(rows);
}

void NativeSession::on_refusal(std::uint64_t number, const native::Refusal& refusal) {
    if (auto entry = queries_.extract(refusal.of_command ? 0 : number)) entry.mapped()(std::nullopt);
    // The client sends such a command again, and the trader repeats such a query.
    if (refusal.code == native::RefusalCode::unavailable) return;
    if (!refusal.of_command && refusal.code == native::RefusalCode::unsupported) return owner_.on_no_history();
    owner_.on_failure(Error{fmt::format("the venue refused a request: {}", printable(refusal.text))});
    if (refusal.of_command) owner_.on_answer(number_, sent(number).request, sent(number).time, Reason::cannot_trade);
}

void NativeSession::on_interrupted(const Error& cause) {
    if (!std::exchange(up_, false)) return;
    owner_.on_down(number_, cause);
    for (const auto& [number, done] : std::exchange(queries_, {})) done(std::nullopt);
}

void NativeSession::on_ended(const Status& status) {
    if (status || closing_) {
        up_ = false;
        return;
    }
    on_interrupted(status.error());
    // The session may only have expired. If a new one is refused too, the cause is a lasting one.
    new_session_ ? owner_.on_failure(status.error()) : renewal_.start_after({});
}

}  // namespace pitside::trader

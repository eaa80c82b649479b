#include "pitside/trader/connector/binance/connector.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pitside/base/log.hpp"
#include "pitside/protocol/binance/dialect.hpp"
#include "pitside/protocol/binance/failure.hpp"

namespace pitside::trader {
namespace {

constexpr std::int64_t too_much_weight = -1003;
constexpr std::int64_t too_many_new_orders = -1015;
constexpr std::array<std::int64_t, 3> unknown_fates{-1000, -1006, -1007};

}  // namespace

BinanceConnector::BinanceConnector(transport::Loop& loop, ConnectorOptions options, std::string_view path,
                                   bool shares_limits)
    : JsonConnector{loop,
                    std::move(options),
                    {.path = path, .unstated_hold = std::chrono::seconds{10}, .shares_limits = shares_limits}},
      writer_{options_.credentials},
      query_timer_{loop, [this] { send_queries(); }} {
    pass_on_ = [this, pass_on = std::move(pass_on_)](const Report& report) {
        pass_on(report);
        if (reader_.failure && !failure_) failure_ = reader_.failure;
    };
}

void BinanceConnector::send(std::span<const Request> requests) {
    for (const Request& request : requests) {
        const std::optional<Purpose> purpose = purpose_of(request);
        if (!purpose) continue;
        const bool held = request.places() ? refuses(1).has_value() : wait_for({*purpose, request}) > Duration{};
        if (held || !call({*purpose, request})) report_failure(request, Reason::at_capacity, pass_on_);
    }
    loop_.flush();
}

std::optional<Refusal> BinanceConnector::refuses(std::size_t orders) {
    if (const auto refusal = JsonConnector::refuses(orders)) return refusal;
    const auto count = static_cast<std::int64_t>(orders);
    const auto excess = limits_.excess({count, count}, false, time_of_turn());
    if (!excess) return std::nullopt;
    if (!limits_met_.contains(excess->name)) {
        log::warning(fmt::format("the venue allows {}: new orders are refused whenever that is used up",
                                 *limits_met_.emplace(excess->name).first));
    }
    return excess->refusal;
}

void BinanceConnector::close() {
    query_timer_.cancel();
    JsonConnector::close();
}

/// An order meets the limits several times, and one reading of the clock does for them all.
Timestamp BinanceConnector::time_of_turn() {
    if (std::exchange(timed_turn_, loop_.counters().turns) != loop_.counters().turns) turn_time_ = venue_time();
    return turn_time_;
}

/// How long until the venue has room for a call that places no order.
Duration BinanceConnector::wait_for(const Call& what) {
    const bool urgent = what.purpose != Purpose::balances && what.purpose != Purpose::prices;
    const Timestamp now = time_of_turn();
    const auto excess = limits_.excess(cost_of(what), urgent, now);
    return std::max(excess ? excess->until - now : Duration{}, JsonConnector::hold());
}

bool BinanceConnector::call(Call what) {
    ConnectionSelector& selector = connections_.selector;
    const Instant instant = connections_.now();
    const std::size_t connection = what.connection ? *what.connection : selector.choose(what.request, instant);
    const Timestamp now = turn_time_ = venue_time();
    if (!connections_.send(connection, text_of(what, {calls_.next_id(), now}))) return false;
    what.receipt = limits_.spend(cost_of(what), now);
    calls_.add(connection, instant, what);
    if (what.is_request()) selector.note_sent(connection, what.request, instant);
    return true;
}

void BinanceConnector::ask(const Call& query) {
    queries_.push_back(query);
    send_queries();
}

bool BinanceConnector::is_waiting(Purpose purpose) const noexcept {
    return std::ranges::count(queries_, purpose, &Call::purpose) > 0;
}

void BinanceConnector::send_queries() {
    Duration soonest = Duration::max();
    for (const Call& query : std::exchange(queries_, {})) {
        if (const Duration wait = wait_for(query); wait > Duration{}) {
            soonest = std::min(soonest, wait);
            queries_.push_back(query);
        } else if ((!query.connection && !connections_.selector.any_up()) || !call(query)) {
            take_loss(query);
        }
    }
    if (!queries_.empty()) query_timer_.start_after(soonest);
}

void BinanceConnector::on_down(std::size_t connection, std::string_view cause) {
    note_down(connections_, connection, cause);
    calls_.abandon(connection, [&](const Call& lost) {
        lost.is_request() || lost.connection || !is_trading() ? take_loss(lost) : ask(lost);
    });
}

void BinanceConnector::on_message(std::size_t connection, std::string_view text) {
    const Json json = parser_.parse(text);
    if (!json)
        return connections_.hang_up(connection, "a message could not be read: " + parser_.status().error().message);
    if (const Json event = json["event"]) return take_event(connection, event);

    const std::uint64_t id = json["id"].count().value_or(0);
    const std::int64_t status = json["status"].integer().value_or(0);
    if (status == 401 && (id == 0 || connections_.is_up(connection))) return fail(json["error"]["msg"].text());
    const auto answered = calls_.take(id, connection);
    if (!answered) return;
    if (answered->call.is_request()) connections_.selector.note_answer(connection, answered->sent, connections_.now());
    // Until the clock is known, a count cannot be put in its interval.
    if (is_trading()) limits_.read(json["rateLimits"], answered->call.receipt, venue_time());
    status == 200 ? take_result(answered->call, json["result"]) : take_error(answered->call, status, json["error"]);
}

void BinanceConnector::take_error(const Call& answered, std::int64_t status, Json error) {
    const std::int64_t code = error["code"].integer().value_or(0);
    const std::string_view message = error["msg"].text();
    const bool throttled = status == 429 || status == 418;
    if (throttled) take_hold(code == too_many_new_orders, retry_delay(error["data"]), message);
    if (code == bad_timestamp && !answered.connection) read_clock();
    if (answered.is_request()) {
        const bool in_doubt = status >= 500 || std::ranges::count(unknown_fates, code) > 0;
        return in_doubt ? take_loss(answered) : take_rejection(answered, error);
    }
    const bool may_pass = status >= 500 || throttled || code == bad_timestamp;
    if (answered.connection) return may_pass ? connections_.hang_up(*answered.connection, message) : fail(message);
    if (throttled && code != too_many_new_orders) return ask(answered);
    take_loss(answered);
    if (answered.purpose == Purpose::markets) return fail(message);
    if (answered.purpose != Purpose::balances || may_pass) return warn(message);
    fail(fmt::format("the balances cannot be read: {}", message));
}

Reason BinanceConnector::reason_in(Json error) {
    const std::int64_t code = error["code"].integer().value_or(0);
    if (code == too_many_new_orders) return Reason::too_many_orders;
    if (code == too_much_weight) return Reason::at_capacity;
    const Reason reason = binance::reason_of(error["msg"].text());
    if (reason != Reason::none) return reason;
    warn(error["msg"].text());
    return Reason::cannot_trade;
}

Duration BinanceConnector::retry_delay(Json data) const {
    const std::int64_t now =
        std::max<std::int64_t>(data["serverTime"].integer().value_or(binance::milliseconds_of(venue_time())), 0);
    const std::optional<std::int64_t> until = data["retryAfter"].integer();
    if (!until) return protocol_.unstated_hold;
    constexpr std::int64_t three_days = 3 * 86'400'000;
    return std::chrono::milliseconds{std::clamp<std::int64_t>(std::max(*until, now) - now, 1000, three_days)};
}

}  // namespace pitside::trader

#include "pitside/venue/gateway/binance/limits.hpp"

#include <fmt/core.h>

namespace pitside::venue::binance_gateway {
namespace {

constexpr Filters limits_of_binance{
    .weight_per_minute = 6000, .orders_per_10s = 100, .orders_per_day = 200'000, .requests_per_5m = 300'000};
/// USD-M's second limit on orders is for a minute, and it has none on requests.
constexpr Filters limits_of_usdm{.weight_per_minute = 2400, .orders_per_10s = 300, .orders_per_day = 1200};
constexpr Filters own_limits{
    .weight_per_minute = 1'200'000, .orders_per_10s = 200'000, .orders_per_day = 1'000'000'000};

/// Clients keep a limit in 32 bits.
constexpr std::uint64_t out_of_reach = INT32_MAX;

/// Binance gives the lengths of its bans, but not how much it takes to get one.
constexpr int refusals_before_a_ban = 10;
constexpr std::chrono::minutes shortest_ban{2};
constexpr std::chrono::days longest_ban{3};
constexpr std::size_t most_offenders = 100'000;

}  // namespace

void Allowance::write(JsonWriter& json, std::optional<std::uint64_t> used) const {
    json.begin_object().field("rateLimitType", type).field("interval", unit);
    json.field("intervalNum", count).field("limit", limit());
    if (used) json.field("count", *used);
    json.end_object();
}

Limits::Limits(const BinanceGatewayOptions& options, bool is_futures)
    : weight{{0, std::chrono::minutes{1}}, "REQUEST_WEIGHT", "MINUTE", 1, "x-mbx-used-weight-1m"},
      orders{Allowance{{0, std::chrono::seconds{10}}, "ORDERS", "SECOND", 10, "x-mbx-order-count-10s"},
             Allowance{{0, std::chrono::days{1}}, "ORDERS", "DAY", 1, "x-mbx-order-count-1d"}},
      options_{options},
      is_futures_{is_futures} {
    if (is_futures) {
        orders[1] = {{0, std::chrono::minutes{1}}, "ORDERS", "MINUTE", 1, "x-mbx-order-count-1m"};
        options_.orders_per_day.reset();
    }
    configure(nullptr);
}

void Limits::configure(const Filters* filters) noexcept {
    const Filters& usual = !options_.strict ? own_limits : is_futures_ ? limits_of_usdm : limits_of_binance;
    const auto limit = [&](std::optional<std::uint64_t> setting, std::uint32_t Filters::* member) -> std::uint64_t {
        if (!options_.rate_limits) return out_of_reach;
        return setting.value_or(filters != nullptr && filters->*member != 0 ? filters->*member : usual.*member);
    };
    weight.set_limit(limit(options_.weight_per_minute, &Filters::weight_per_minute));
    orders[0].set_limit(limit(options_.orders_per_10s, &Filters::orders_per_10s));
    orders[1].set_limit(limit(options_.orders_per_day, &Filters::orders_per_day));
    requests_.set_limit(options_.rate_limits ? limit({}, &Filters::requests_per_5m) : 0);
}

void Limits::follow(const Catalog& catalog, const Effects& effects, Timestamp now) {
    for (const Execution& execution : effects.executions()) {
        if (catalog.market(execution.market)->is_perpetual()) continue;
        for (const OrderFill* const fill : {&execution.maker, &execution.taker}) {
            if (fill->progress.filled != execution.qty) continue;
            for (Allowance& each : orders) each.give_back(spender_of(effects.account_of(fill->order)), 1, now);
        }
    }
}

void Limits::pass(Timestamp from, Timestamp to) {
    for (Allowance& each : orders) each.pass(from, to);
    weight.pass(from, to);
    requests_.pass(from, to);
    connections_.pass(from, to);
    for (auto& [client, offender] : offenders_) offender.banned_until -= to - from;
}

void Limits::write(JsonWriter& json) const {
    weight.write(json.begin_array());
    for (const Allowance& each : orders) each.write(json);
    if (requests_.limit() != 0) requests_.write(json);
    json.end_array();
}

std::optional<Limits::Excess> Limits::spend_connection(Quota::Spender client, Timestamp now) {
    const bool counts = options_.strict && options_.rate_limits;
    if (counts && !connections_.has_room(client, 1, now)) {
        const std::string message = fmt::format(
            "Too many connection attempts from IP; current limit is {} per '5 MINUTE'.", connections_.limit());
        return Excess{{-1034, message, 429}, connections_.renewal(now)};
    }
    auto excess = spend_weight(client, 2, now);
    if (counts && !excess) connections_.spend(client, 1, now);
    return excess;
}

std::optional<Limits::Excess> Limits::check_weight(Quota::Spender client, std::uint64_t amount, Timestamp now) const {
    if (!weight.has_room(client, amount, now)) {
        return Excess{{-1003,
                       fmt::format("Too much request weight used; current limit is {} request weight per 1 MINUTE. "
                                   "Please use WebSocket Streams for live updates to avoid polling the API.",
                                   weight.limit()),
                       429},
                      weight.renewal(now)};
    }
    if (requests_.limit() != 0 && !requests_.has_room(client, 1, now)) {
        const std::string message =
            fmt::format("Too many requests; current limit is {} requests per 5 MINUTE.", requests_.limit());
        return Excess{{-1003, message, 429}, requests_.renewal(now)};
    }
    if (amount > 1 && !large_answers.has_room(client, 0, now)) {
        return Excess{{-1003, "Too many requests queued.", 429}, large_answers.renewal(now)};
    }
    return std::nullopt;
}

std::optional<Limits::Excess> Limits::with_bans(Quota::Spender client, std::optional<Excess> excess, Timestamp now) {
    if (!excess && !offenders_.contains(client)) return excess;
    if (offenders_.size() == most_offenders) offenders_.clear();
    Offender& offender = offenders_[client];
    if (now >= offender.banned_until) {
        offender.ignored = excess ? offender.ignored + 1 : 0;
        if (offender.ignored <= refusals_before_a_ban) return excess;
        offender.ban = std::clamp<Duration>(2 * offender.ban, shortest_ban, longest_ban);
        offender.banned_until = now + offender.ban;
        offender.ignored = 0;
    }
    return Excess{{-1003,
                   fmt::format("Way too much request weight used; IP banned until {}. Please use WebSocket Streams for "
                               "live updates to avoid bans.",
                               binance::milliseconds_of(offender.banned_until)),
                   418},
                  offender.banned_until};
}

std::optional<Limits::Excess> Limits::spend_weight(Quota::Spender client, std::uint64_t amount, Timestamp now) {
    auto excess = check_weight(client, amount, now);
    if (options_.strict && options_.rate_limits) excess = with_bans(client, std::move(excess), now);
    if (excess) return excess;
    weight.spend(client, amount, now);
    if (requests_.limit() != 0) requests_.spend(client, 1, now);
    return std::nullopt;
}

std::optional<Limits::Excess> Limits::spend_orders(AccountId account, std::uint64_t count, Timestamp now) {
    for (const Allowance& allowance : orders) {
        if (allowance.has_room(spender_of(account), count, now)) continue;
        return Excess{{-1015,
                       fmt::format("Too many new orders; current limit is {} orders per {} {}.", allowance.limit(),
                                   allowance.count, allowance.unit),
                       429},
                      allowance.renewal(now)};
    }
    for (Allowance& allowance : orders) allowance.spend(spender_of(account), count, now);
    return std::nullopt;
}

std::optional<Limits::Excess> Limits::spend_transfer(AccountId account, Timestamp now) {
    if (!transfers.has_room(spender_of(account), 1, now)) {
        const std::string message =
            fmt::format("Too many transfers; current limit is {} transfers per 10 SECOND.", transfers.limit());
        return Excess{{-1003, message, 429}, transfers.renewal(now)};
    }
    transfers.spend(spender_of(account), 1, now);
    return std::nullopt;
}

void Limits::count_answer(Quota::Spender client, std::size_t bytes, Timestamp now) {
    if (bytes > 16384) large_answers.spend(client, bytes, now);
}

}  // namespace pitside::venue::binance_gateway

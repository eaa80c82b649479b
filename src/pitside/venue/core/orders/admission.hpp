#pragma once

#include "pitside/venue/core/book/forecast.hpp"
#include "pitside/venue/core/orders/handle.hpp"

// Pre-trade risk: whether a sound order may enter now. Nothing here changes an order or a balance. `order` is an
// `OrderHandle`, and `added` what the command would tie up, beyond what it sets free.
namespace pitside::venue::core {

/// A market order is valued at the last trade. Before the first, it has no value to check.
[[nodiscard]] inline Reason check_size(const MarketRecord& market, Ticks limit, Lots qty, Units amount) noexcept {
    if (amount) {
        const Market& limits = market.settings;
        const bool allowed = amount >= limits.min_notional && (!limits.max_notional || amount <= limits.max_notional);
        return allowed ? Reason::none : Reason::notional_limit;
    }
    if (!market.qty_limits.contains(qty)) return Reason::qty_limit;
    const Ticks price = limit ? limit : market.last_price;
    return market.value_limits.contains(price * qty) || !price ? Reason::none : Reason::notional_limit;
}

/// For an account that may not trade.
[[nodiscard]] inline Reason why_not_trading(const Account& account) noexcept {
    if (account.closed) return Reason::account_closed;
    return account.id == AccountId::fees ? Reason::cannot_trade : Reason::account_frozen;
}

[[nodiscard]] Reason check_limits(const auto& order) noexcept {
    if (!order.owner.account->may_trade) [[unlikely]]
        return why_not_trading(order.owner.account->settings);
    const MarketRecord& market = order.market;
    const Reason reason = check_size(market, order->price, order->qty, order.rare().quote_qty);
    if (reason != Reason::none || order.is_market() || order.is_waiting()) return reason;
    if (!market.band.contains(order->price)) return Reason::outside_band;
    const bool has_room = market.book.has_room(order.side, order->price, order->left);
    return has_room || !order.can_rest() ? Reason::none : Reason::too_large;
}

/// The caps on what stays open.
[[nodiscard]] Reason check_caps(const auto& order, auto added, std::uint32_t new_orders) noexcept {
    if (new_orders != 0) {
        // A cap of zero is none, and one less than it is the largest number.
        const auto is_over = [&](std::uint32_t open, std::uint32_t cap) { return open + new_orders - 1 > cap - 1; };
        const AccountRecord& account = *order.owner.account;
        const std::uint32_t share =
            account.max_open_orders != 0 ? account.max_open_orders : order.shard.capacity.account_orders;
        if (is_over(order.owner.open_order_count(), order.market.max_open_orders) ||
            is_over(account.open_orders, share)) {
            return Reason::too_many_orders;
        }
        if (order.shard.orders.open_count + new_orders > order.shard.capacity.orders) return Reason::at_capacity;
    }
    return order.owner.holdings[Leg::quote]->check_open_notional(added.notional);
}

[[nodiscard]] Reason check_timing(const auto& order) noexcept {
    const MarketRecord& market = order.market;
    if (order.is_waiting()) {
        const RareTerms& rare = order.rare();
        const Ticks price = order.watched_price();
        const bool is_met = order->stage == Stage::waiting && price && meets(price, rare.trigger, rare.stop_price);
        return is_met ? Reason::would_trigger : Reason::none;
    }
    return order->flags.post_only() && market.book.would_take(order.side, order->price) ? Reason::would_take
                                                                                        : Reason::none;
}

[[nodiscard]] Reason check_funds(const auto& order, auto added) noexcept {
    const auto clearing = order.clearing();
    if (!clearing.can_reserve(order.side, added) || order.owner.account_id == AccountId::none) {
        return Reason::insufficient_funds;
    }
    const bool pays_as_it_goes =
        order.is_market() && !order.is_waiting() && (order.side == Side::buy || order.rare().quote_qty);
    if (!pays_as_it_goes) return Reason::none;
    const auto can_pay = [&](const Forecast& so_far) {
        return clearing.can_pay(order.side, added, so_far.qty, so_far.value);
    };
    const Forecast trades = forecast(order.shard, order.record, can_pay);
    if (trades.is_cut_short) return Reason::search_limit;
    return can_pay(trades) ? Reason::none : Reason::insufficient_funds;
}

/// So that a `fok` never expires only because its search was cut short.
[[nodiscard]] Reason check_search(const auto& order) noexcept {
    if (order->flags.tif() != TimeInForce::fok || may_search(order.shard, *order.owner.account)) return Reason::none;
    return forecast(order.shard, order.record, whatever_it_costs).is_cut_short ? Reason::search_limit : Reason::none;
}

/// The first reason that any of the checks gives.
[[nodiscard]] Reason first_of(auto... checks) noexcept {
    Reason reason{};
    static_cast<void>((((reason = checks()) == Reason::none) && ...));
    return reason;
}

[[nodiscard]] Reason admit(const auto& order, auto added, std::uint32_t new_orders = 0) noexcept {
    const bool may_stay = order.can_rest() || order.is_waiting();
    return first_of([&] { return check_limits(order); },
                    [&] { return may_stay ? check_caps(order, added, new_orders) : check_search(order); },
                    [&] { return check_timing(order); }, [&] { return check_funds(order, added); });
}

}  // namespace pitside::venue::core

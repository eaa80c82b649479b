#pragma once

#include <cstdint>

#include "pitside/venue/core/containers/keyed_hash.hpp"
#include "pitside/venue/core/effects.hpp"

// The hash of events. It is stored in journals, so it is defined value by value, and what is listed here must never
// change: a member that an event gains is left out, or goes in under a new version of the rules. It finds replicas that
// differ by accident, and is no defence against forgery.
namespace pitside::venue::core {

/// Takes in 64-bit words, two at a time.
class Digest {
public:
    explicit constexpr Digest(std::uint64_t state = 0x243f'6a88'85a3'08d3) noexcept : state_{state} {}

    [[nodiscard]] constexpr std::uint64_t value() const noexcept { return state_; }

    Digest& add(auto a, auto b) noexcept {
        state_ += fold(state_ ^ word(a), word(b) ^ 0x9e37'79b9'7f4a'7c15);
        return *this;
    }

    Digest& add(Units units) noexcept { return add(units.count, units.count >> 64); }
    Digest& add(Decimal value) noexcept { return add(Units{value.mantissa}).add(value.scale, 0); }

    Digest& add(std::string_view text) noexcept {
        for (const char character : text) add(static_cast<std::uint8_t>(character), 1);
        return add(text.size(), 0);
    }

    /// Small values side by side in one word, each as wide as its type.
    static constexpr std::uint64_t packed(auto... values) noexcept {
        std::uint64_t all = 0;
        ((all = all << 8 * sizeof values | word(values)), ...);
        return all;
    }

private:
    template <class Value>
    static constexpr std::uint64_t word(Value value) noexcept {
        if constexpr (requires { value.time_since_epoch(); }) {
            return static_cast<std::uint64_t>(value.time_since_epoch().count());
        } else if constexpr (requires { value.count; }) {
            static_assert(sizeof value <= sizeof(std::uint64_t));
            return static_cast<std::uint64_t>(value.count);
        } else {
            return static_cast<std::uint64_t>(value);
        }
    }

    std::uint64_t state_;
};

/// What can change in an open order, which is all of an `Amended`, a `Triggered` or a `Decremented`. `order` is an
/// `OrderHandle`.
[[nodiscard]] Digest digest_of_change(std::uint64_t account_seq, const auto& order) noexcept {
    Digest digest;
    digest.add(account_seq, order->number).add(order.limit(), order.qty()).add(order->left, order->updated);
    return digest;
}

[[nodiscard]] Digest digest_of(const OrderAccepted& effect, const auto& order) noexcept {
    const IdWords id = words_of(order->id);
    const auto& rare = order.rare();
    Digest digest = digest_of_change(effect.account_seq, order);
    digest.add(id[0], id[1]).add(id[2], id[3]);
    digest.add(id[4] | Digest::packed(order.side, order->flags.type(), order->flags.tif()) << 40,
               Digest::packed(order.owner.account_id, order.owner.market_id));
    if (rare.strategy_id != 0 || rare.strategy_type != 0) digest.add(rare.strategy_id, rare.strategy_type);
    if (rare.working_order != OrderNumber::none) digest.add(rare.working_order, rare.pending);
    if (const auto terms = Digest::packed(rare.position_side, rare.reduce_only, rare.close_position, rare.trigger_by))
        digest.add(terms, 0);
    if (order->flags.stp() == SelfTradeMode{} && !order->flags.post_only() && !effect.waiting && !rare.quote_qty &&
        !rare.display_qty && !rare.expires() && rare.other_leg == OrderNumber::none) {
        return digest;
    }
    digest.add(Digest::packed(order->flags.stp(), order->flags.post_only(), rare.trigger), rare.trailing_delta);
    if (!rare.pair_id.empty()) digest.add(rare.pair_id.view());
    return digest.add(rare.quote_qty).add(rare.display_qty, rare.stop_price).add(rare.expires_at, rare.other_leg);
}

[[nodiscard]] Digest digest_of(const OrderClosed& effect, const auto& order) noexcept {
    return digest_of_change(effect.account_seq, order).add(effect.reason, order.filled());
}

[[nodiscard]] inline Digest digest_of(const Execution& trade, OrderNumber maker, OrderNumber taker,
                                      Timestamp time) noexcept {
    Digest digest;
    const auto add = [&](const OrderFill& fill, OrderNumber order) {
        digest.add(fill.account_seq, order).add(fill.progress.left, fill.progress.filled);
        digest.add(fill.progress.quote_filled).add(fill.fee);
    };
    digest.add(Digest::packed(trade.market, trade.taker_side), trade.number).add(trade.price, trade.qty);
    add(trade.maker, maker);
    add(trade.taker, taker);
    return digest.add(time, Digest::packed(trade.maker.fee_asset, trade.taker.fee_asset));
}

[[nodiscard]] inline Digest digest_of(const BookUpdate& update) noexcept {
    return Digest{}
        .add(Digest::packed(update.market, update.level.side), update.number)
        .add(update.level.price, update.level.qty);
}

[[nodiscard]] inline Digest digest_of(const Rejected& event) noexcept { return Digest{}.add(event.reason, 0); }

[[nodiscard]] inline Digest digest_of(const FundsMoved& event) noexcept {
    const Balance& balance = event.balance;
    Digest digest;
    digest.add(event.account_seq, event.time).add(event.amount).add(event.reference.view());
    if (event.cause != FundsCause{}) digest.add(event.cause, 0);
    return digest.add(balance.account, balance.asset)
        .add(balance.free)
        .add(balance.locked)
        .add(balance.max_open_notional);
}

[[nodiscard]] inline Digest digest_of(const AssetAdded& event) noexcept {
    return Digest{}.add(event.asset.id, event.asset.decimals).add(event.asset.name.view());
}

[[nodiscard]] inline Digest digest_of(const MarketChanged& event) noexcept {
    const Market& market = event.market;
    Digest digest;
    digest.add(market.id, market.state).add(market.name.view()).add(market.base, market.quote);
    digest.add(market.tick).add(market.lot).add(market.maker_fee, market.taker_fee);
    digest.add(market.min_qty, market.max_qty).add(market.min_notional).add(market.max_notional);
    digest.add(market.price_band, market.max_open_orders);
    if (market.price_step || market.qty_step) digest.add(market.price_step, market.qty_step);
    if (market.auction_ends_at != Timestamp{}) digest.add(market.auction_ends_at, 0);
    if (market.volatility_limit)
        digest.add(market.volatility_limit, Digest::packed(market.volatility_window, market.volatility_call));
    if (!market.is_perpetual()) return digest;
    digest.add(market.base_name.view()).add(market.liquidation_fee, market.funding_interval);
    return digest.add(market.index_timeout, 0);
}

[[nodiscard]] inline Digest digest_of(const AccountChanged& event) noexcept {
    const Account& account = event.account;
    Digest digest;
    digest.add(Digest::packed(account.id, account.frozen), account.max_open_orders).add(account.name.view());
    for (const auto& rate : {account.maker_fee, account.taker_fee}) digest.add(rate.has_value(), rate.value_or(Rate{}));
    if (account.closed || !account.fee_tier.empty()) digest.add(account.closed, 0).add(account.fee_tier.view());
    return account.position_mode == PositionMode{} ? digest : digest.add(account.position_mode, 0);
}

[[nodiscard]] inline Digest digest_of(const KeyAdded& event) noexcept {
    const Key& key = event.key;
    Digest digest;
    digest.add(key.id, key.account).add(key.rights, key.created);
    if (key.generation != 0) digest.add(key.generation, 0);
    return key.public_key.empty() ? digest : digest.add(key.public_key.view());
}

[[nodiscard]] inline Digest digest_of(const KeyRevoked& event) noexcept { return Digest{}.add(event.key, 0); }

[[nodiscard]] inline Digest digest_of(const TierAdded& event) noexcept {
    const MarginTier& tier = event.tier;
    return Digest{}.add(Digest::packed(tier.market, tier.max_leverage), tier.maintenance).add(tier.up_to);
}

[[nodiscard]] inline Digest digest_of(const MarkChanged& event) noexcept {
    const MarkPrice& mark = event.mark;
    Digest digest;
    digest.add(Digest::packed(mark.market, mark.stale), mark.price).add(mark.time, mark.funding_rate);
    return digest.add(mark.index).add(mark.next_funding, mark.open_interest);
}

[[nodiscard]] inline Digest digest_of(const FundingSettled& event) noexcept {
    return digest_of(MarkChanged{event.mark}).add(event.time, 0);
}

[[nodiscard]] inline Digest digest_of(const FundsTransferred& event) noexcept {
    Digest digest;
    digest.add(event.account_seq, event.other).add(event.balance.account, event.balance.asset);
    return digest.add(event.amount).add(event.futures_balance).add(event.balance.free);
}

[[nodiscard]] inline Digest digest_of(const MarginChanged& event) noexcept {
    const MarginSettings& set = event.settings;
    return Digest{}.add(event.account_seq, Digest::packed(set.account, set.market)).add(set.mode, set.leverage);
}

[[nodiscard]] inline Digest digest_of(std::uint64_t account_seq, const PerpetualPosition& position) noexcept {
    Digest digest;
    digest.add(account_seq, Digest::packed(position.account, position.market)).add(position.side, position.qty);
    return digest.add(position.cost).add(position.margin);
}

[[nodiscard]] inline Digest digest_of(const PositionChanged& event) noexcept {
    return digest_of(event.account_seq, event.position).add(event.cause, 0).add(event.amount).add(event.wallet);
}

[[nodiscard]] inline Digest digest_of(const Liquidated& event) noexcept {
    return digest_of(event.account_seq, event.position).add(event.mark, 0);
}

[[nodiscard]] inline Digest digest_of(const Deleveraged& event) noexcept {
    Digest digest;
    digest.add(event.account_seq, Digest::packed(event.account, event.market));
    return digest.add(event.position_side, event.price).add(event.qty, 0);
}

[[nodiscard]] inline Digest digest_of(const IndicationChanged& event) noexcept {
    const Indication& shown = event.indication;
    return Digest{}.add(shown.market, shown.price).add(shown.qty, shown.imbalance).add(event.time, 0);
}

[[nodiscard]] inline Digest digest_of(const TradeBusted& event) noexcept {
    Digest digest;
    digest.add(event.maker_seq, event.taker_seq).add(event.trade.market, event.trade.number);
    return digest.add(event.last_price, event.time);
}

[[nodiscard]] inline Digest digest_of(const FeesChanged& event) noexcept {
    const FeeRule& rule = event.rule;
    Digest digest;
    digest.add(rule.tier.view()).add(rule.account, rule.market);
    for (const auto& rate : {rule.maker_fee, rule.taker_fee}) digest.add(rate.has_value(), rate.value_or(Rate{}));
    return digest;
}

[[nodiscard]] inline Digest digest_of(const PositionSettled& event) noexcept {
    Digest digest;
    digest.add(event.account_seq, Digest::packed(event.account, event.market));
    return digest.add(Digest::packed(event.position_side, event.side), event.price).add(event.qty, 0);
}

}  // namespace pitside::venue::core

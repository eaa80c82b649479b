#include "pitside/venue/core/clearing/perpetual/admission.hpp"

namespace pitside::venue::core {
namespace {

Rate taker_rate_of(const PerpetualOrder& order) noexcept {
    return order.owner.account->taker_rate(order.market.settings);
}

/// Step 5: how many ticks worse than the mark an order against the position may trade or rest.
Int128 bankruptcy_bound(const PerpetualOrder& order) noexcept {
    PositionRecord& position = order.position();
    const MarginPool pool = MarginPool::of(position);
    const PoolValue value = value_of(pool);
    const Units equity =
        pool.isolated != nullptr ? value.equity - position.reserves : value_of(*pool.wallet).unreserved;
    // Beyond its size and the fee on that, the bound lies outside any band.
    const Units counted = std::clamp(equity, Units{}, value.size + value.size);
    const Int128 mark = order.market.perpetual->mark.price.count;
    const Int128 millionths = scale_down(counted.count, mark * whole_rate.count, value.size.count);
    return divide_down(std::max<Int128>(millionths - mark * taker_rate_of(order).count, 0), whole_rate.count);
}

/// So that a position of any size can be closed, one that is reduce-only need not reach the minimums.
Reason check_order_size(const PerpetualOrder& order) noexcept {
    const MarketRecord& market = order.market;
    const PerpetualMarket& perpetual = *market.perpetual;
    const RareTerms& rare = order.rare();
    if (order->price.count > perpetual.largest || order->left.count > perpetual.largest) return Reason::too_large;
    if (rare.close_position) return Reason::none;
    const Ticks price = order->price ? order->price : perpetual.mark.price;
    if (!rare.reduce_only) return check_size(market, price, order->qty, {});
    if (order->qty > market.qty_limits.most) return Reason::qty_limit;
    return price * order->qty > market.value_limits.most ? Reason::notional_limit : Reason::none;
}

Reason judge_stop(const PerpetualOrder& order, PerpetualClearing::Hold added, std::uint32_t new_orders) noexcept {
    const RareTerms& rare = order.rare();
    if (order.market.perpetual->mark.stale && !rare.reduce_only) return Reason::stale_mark;
    const bool has_nothing_to_close = rare.close_position && !order.position().against(order.side);
    return first_of([&] { return check_caps(order, added, new_orders); },
                    [&] { return has_nothing_to_close ? Reason::would_not_reduce : Reason::none; },
                    [&] { return check_timing(order); });
}

/// Steps 5 and 6, for an order with its `entry_terms`.
class MarginCheck {
public:
    MarginCheck(const PerpetualOrder& order, const Forecast& trades) noexcept
        : order_{order},
          trades_{trades},
          position_{order.position()},
          account_{*position_.owner},
          market_{*account_.market},
          resting_{order.can_rest() ? trades.left : Lots{}} {}

    [[nodiscard]] Reason run() const noexcept {
        if (const Lots against = position_.against(order_.side)) {
            if (!is_within_bankruptcy_bound()) return Reason::insufficient_margin;
            const Lots closing = position_.resting_lots[order_.side] + order_->left;
            if (order_.rare().reduce_only || closing <= against) return Reason::none;
        }
        if (market_.mark.stale) return Reason::stale_mark;
        return could_overflow() ? Reason::too_large : check_added_exposure();
    }

private:
    [[nodiscard]] bool is_within_bankruptcy_bound() const noexcept {
        const Ticks worst = resting_ ? order_->price : trades_.last_price;
        if (!worst || market_.worse_by(order_.side, worst) <= Ticks{}) return true;
        return market_.worse_by(order_.side, worst).count <= bankruptcy_bound(order_);
    }

    /// Only marks that swing to their bounds again and again could take a sum of money this far.
    [[nodiscard]] bool could_overflow() const noexcept {
        const Lots held = position_.against(opposite(order_.side));
        if (position_.resting_lots[order_.side] + held + order_->left > Lots{market_.largest}) return true;
        return trades_.qty && std::max({magnitude(market_.asset.insurance), magnitude(market_.asset.brought_in),
                                        magnitude(account_.wallet->balance)}) > max_units;
    }

    [[nodiscard]] Reason check_added_exposure() const noexcept {
        const Units traded = order_.market.valuation.quote(trades_.value);
        const Units added = traded + market_.value_of(order_->price, resting_);
        const Units before = exposure_of(position_);
        const Units after = exposure_of(position_, order_.side, added);
        const Units both_before = exposure_of(account_.positions[0]) + exposure_of(account_.positions[1]);
        if (after > before && both_before - before + after > account_.cap) return Reason::leverage_cap;

        const Units gain_at_mark = market_.value_at_mark(trades_.qty) - traded;
        const Units needed = required_by(position_, after) - required_by(position_, before) +
                             at_least_zero(order_.side == Side::buy ? -gain_at_mark : gain_at_mark) +
                             at_least_zero(market_.value_of(market_.worse_by(order_.side, order_->price), resting_)) +
                             fee_on(added, taker_rate_of(order_)) + isolated_shortfall();
        return is_covered(needed) ? Reason::none : Reason::insufficient_margin;
    }

    [[nodiscard]] Units isolated_shortfall() const noexcept {
        if (!account_.is_isolated() || !position_.against(order_.side)) return {};
        return at_least_zero(initial_margin(account_, value_at_mark(position_)) - equity_of(MarginPool::of(position_)));
    }

    [[nodiscard]] bool is_covered(Units needed) const noexcept {
        WalletRecord& wallet = *account_.wallet;
        if (wallet.bounded_at == market_.asset.revaluations && needed < wallet.withdrawable_at_least) return true;
        const WalletValue funds = value_of(wallet);
        wallet.withdrawable_at_least = at_least_zero(funds.withdrawable - funds.drift_allowance);
        wallet.bounded_at = market_.asset.revaluations;
        return needed <= (account_.is_isolated() ? funds.withdrawable : funds.available);
    }

    const PerpetualOrder& order_;
    const Forecast& trades_;
    PositionRecord& position_;
    MarginAccount& account_;
    const PerpetualMarket& market_;
    Lots resting_;
};

/// Steps 4 to 6.
Reason check_margin(const PerpetualOrder& order) noexcept {
    const bool is_fok = order->flags.tif() == TimeInForce::fok;
    const Forecast trades = order.market.book.would_take(order.side, order->price)
                                ? forecast(order.shard, order.record, whatever_it_costs)
                                : Forecast{.left = order->left};
    if (trades.is_cut_short) return Reason::search_limit;
    if (is_fok && !trades.fills) return Reason::none;
    const Reason reason = MarginCheck{order, trades}.run();
    if (reason != Reason::none) charge_search(order.shard, *order.owner.account, trades.steps);
    return reason;
}

}  // namespace

EntryTerms entry_terms(const PerpetualOrder& order) noexcept {
    const PerpetualMarket& market = *order.market.perpetual;
    const Lots against = order.position().against(order.side);
    EntryTerms terms{order->price, order.rare().reduce_only ? std::min(order->left, against) : order->left};
    if (order.is_market()) {
        terms.price = market.worse_price(
            order.side, against ? std::min<Int128>(market.band(), bankruptcy_bound(order)) : market.band());
    }
    return terms;
}

Reason judge(const PerpetualOrder& order, Int128 added, std::uint32_t new_orders) noexcept {
    if (!order.owner.account->may_trade) return why_not_trading(order.owner.account->settings);
    if (const Reason reason = check_order_size(order); reason != Reason::none) return reason;
    const PerpetualClearing::Hold hold{added};
    if (order.is_waiting()) return judge_stop(order, hold, new_orders);

    const PerpetualMarket& market = *order.market.perpetual;
    const EntryTerms terms = entry_terms(order);
    OrderRecord record = order.record;
    record.price = terms.price;
    record.left = terms.left;
    const PerpetualOrder entering{order.shard, order.ref, record};
    if (market.worse_by(order.side, terms.price).count > market.band()) return Reason::outside_band;
    if (order.can_rest() && !order.market.book.has_room(order.side, terms.price, terms.left)) return Reason::too_large;
    return first_of([&] { return order.can_rest() ? check_caps(order, hold, new_orders) : Reason::none; },
                    [&] { return terms.left ? Reason::none : Reason::would_not_reduce; },
                    [&] { return check_timing(order); }, [&] { return check_margin(entering); });
}

}  // namespace pitside::venue::core

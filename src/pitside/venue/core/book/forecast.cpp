#include "pitside/venue/core/book/forecast.hpp"

#include "pitside/venue/core/book/demand.hpp"
#include "pitside/venue/core/orders/mass_cancel.hpp"

namespace pitside::venue::core {
namespace {

using CanPay = FunctionRef<bool(const Forecast&)>;

/// The orders in the book that an incoming order would not trade with.
struct Exceptions {
    /// At most this many are still ahead.
    std::uint32_t own = 0;
    bool overdue = false;
    /// Some are reduce-only, and may be cut before their turn.
    bool reducing = false;

    [[nodiscard]] bool any() const noexcept { return own != 0 || overdue || reducing; }
};

/// A sweep that is only imagined.
class DryRun {
public:
    /// `steps_left` counts down the prices and orders that it may yet look at.
    DryRun(const Shard& shard, const OrderRecord& order, Exceptions exceptions, CanPay can_pay,
           std::uint64_t& steps_left) noexcept
        : shard_{shard},
          order_{order},
          market_{*shard.owner_of(order).market},
          demand_{market_, order, shard.orders.rare_of(order).quote_qty, shard.now},
          exceptions_{exceptions},
          can_pay_{can_pay},
          steps_left_{steps_left} {}

    Forecast run() noexcept {
        market_.book.facing(order_.side).visit([&](Rank rank, const Queue& queue) {
            if (!demand_.reaches(rank) || !step()) return false;
            return exceptions_.any() ? walk(price_of(rank), queue) : take_all(price_of(rank), queue.total());
        });
        so_far_.fills = !so_far_.is_cut_short && demand_.is_met(next_price_) && !demand_.lost_any();
        so_far_.left = is_ended_ ? Lots{} : demand_.left();
        return so_far_;
    }

private:
    bool step() noexcept {
        so_far_.is_cut_short = steps_left_ == 0;
        steps_left_ -= so_far_.is_cut_short ? 0 : 1;
        return !so_far_.is_cut_short;
    }

    /// False if the sweep ends here.
    bool take_all(Ticks price, Lots offered) noexcept {
        const Lots qty = std::min(offered, demand_.at(price));
        demand_.take(price, qty);
        so_far_.qty += qty;
        so_far_.value += price * qty;
        if (qty) so_far_.last_price = price;
        if (qty < offered) next_price_ = price;
        return qty == offered && (order_.flags.tif() == TimeInForce::fok || can_pay_(so_far_));
    }

    /// Later slices of icebergs come after every order that is in the queue now.
    bool walk(Ticks price, const Queue& queue) noexcept {
        Lots later = queue.total();
        for (OrderRef ref = queue.orders.first; ref != OrderRef::none && exceptions_.any();) {
            const OrderRecord& maker = shard_.orders[ref];
            if (!step() || !meet(price, maker, later)) return false;
            ref = maker.in_queue.next;
        }
        return take_all(price, later);
    }

    bool meet(Ticks price, const OrderRecord& maker, Lots& later) noexcept {
        const bool overdue = exceptions_.overdue && is_overdue(shard_, maker);
        const bool is_own = exceptions_.own != 0 && maker.owner == order_.owner;
        const Lots met = overdue || is_own ? maker.left : maker.left - shard_.orders.rare_of(maker).hidden;
        later -= met;
        if (!overdue && !is_own) return take_all(price, exceptions_.reducing ? after_cuts(maker) : met);
        exceptions_.own -= is_own ? 1 : 0;
        if (!demand_.at(price)) {
            next_price_ = price;
            return false;
        }
        return overdue || pass_own(price, met);
    }

    /// What a maker would have left at its turn. A sweep moves each position but the taker's own in one direction.
    Lots after_cuts(const OrderRecord& maker) const noexcept {
        PositionRecord& position = shard_.position_of(maker);
        if (position.reducing.empty() || &position == &shard_.position_of(order_)) return maker.left;
        if (std::exchange(position.imagined_in, number_) != number_) position.imagined = {};
        const Lots room = std::max(position.against(maker.side) - position.imagined, Lots{});
        const Lots left = shard_.orders.rare_of(maker).reduce_only ? std::min(maker.left, room) : maker.left;
        position.imagined += left;
        return left;
    }

    bool pass_own(Ticks price, Lots left) noexcept {
        is_ended_ =
            order_.flags.stp() == SelfTradeMode::expire_taker || order_.flags.stp() == SelfTradeMode::expire_both;
        if (order_.flags.stp() != SelfTradeMode::decrement) return !is_ended_;
        demand_.forgo(std::min(left, demand_.at(price)));
        return order_.flags.tif() != TimeInForce::fok;
    }

    const Shard& shard_;
    const OrderRecord& order_;
    const MarketRecord& market_;
    Demand demand_;
    Exceptions exceptions_;
    CanPay can_pay_;
    std::uint64_t& steps_left_;
    Forecast so_far_;
    Ticks next_price_{1};
    bool is_ended_ = false;
    std::uint64_t number_ = ++shard_.perpetuals.last_dry_run;
};

Forecast search(const Shard& shard, const OrderRecord& order, CanPay can_pay, std::uint64_t& steps_left) noexcept {
    const bool prevents_self_trades = order.flags.stp() != SelfTradeMode::none;
    const PerpetualMarket* const perpetual = shard.owner_of(order).market->perpetual;
    const Exceptions exceptions{prevents_self_trades ? shard.owner_of(order).open_orders[opposite(order.side)] : 0,
                                shard.orders.expiries.due(shard.now) != OrderRef::none,
                                perpetual != nullptr && perpetual->reducing_orders[opposite(order.side)] != 0};
    const auto run = [&](Exceptions known) { return DryRun{shard, order, known, can_pay, steps_left}.run(); };
    if (order.flags.tif() != TimeInForce::fok) return run(exceptions);

    // A quantity that the totals cannot supply, they cannot supply with some orders left out either.
    const bool tries_totals = exceptions.any() && !shard.orders.rare_of(order).quote_qty;
    Forecast result = run(tries_totals ? Exceptions{} : exceptions);
    if (tries_totals && result.fills) result = run(exceptions);
    return result.fills ? result : Forecast{.is_cut_short = result.is_cut_short};
}

}  // namespace

Forecast forecast(const Shard& shard, const OrderRecord& order, CanPay can_pay) noexcept {
    AccountRecord& account = *shard.owner_of(order).account;
    const std::uint64_t allowed = may_search(shard, account) ? UINT64_MAX : free_search_steps;
    std::uint64_t left = allowed;
    Forecast result = search(shard, order, can_pay, left);
    result.steps = allowed - left;
    if (!can_pay(result) || (!result.fills && order.flags.tif() == TimeInForce::fok)) {
        charge_search(shard, account, result.steps);
    }
    return result;
}

void charge_search(const Shard& shard, AccountRecord& account, std::uint64_t steps) noexcept {
    if (steps <= free_search_steps || shard.capacity.search_rate == 0) return;
    const Duration pause = Duration{std::chrono::seconds{steps}} / shard.capacity.search_rate;
    account.searches_again_at = shard.now + std::min(pause, Timestamp::max() - shard.now);
}

}  // namespace pitside::venue::core

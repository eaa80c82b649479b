#include "pitside/venue/core/clearing/perpetual/liquidation.hpp"

#include "pitside/venue/core/clearing/perpetual/watch.hpp"
#include "pitside/venue/core/orders/trading.hpp"

namespace pitside::venue::core {
namespace {

/// The first in the order of deleveraging. There is one, as a market's quantities add up to zero.
PositionRecord& first_to_deleverage(PerpetualMarket& market, Side direction) {
    for (PositionRecord* const position : market.unranked) {
        position->is_unranked = false;
        if (!position->qty) continue;
        const Int128 cost = position->direction() == Side::buy ? position->cost.count : -position->cost.count;
        const std::int64_t lots = magnitude(position->qty).count;
        const Int128 whole = divide_down(cost, lots);
        market.ranked[position->direction()].put(
            *position, {whole, static_cast<std::int64_t>(cost - whole * lots), lots, position->owner->account_id()});
    }
    market.unranked.clear();
    PITSIDE_INVARIANT(!market.ranked[direction].empty());
    return *market.ranked[direction].top().item;
}

class Liquidation {
public:
    Liquidation(Shard& shard, MarginPool pool) noexcept : shard_{shard}, pool_{pool} {}

    void run() {
        if (!value_of(pool_).is_due()) return;
        cancel_all_orders();
        while (PositionRecord* const position = value_of(pool_).is_due() ? largest_position() : nullptr) {
            const PerpetualPosition taken = describe(*position);
            send_to_book(*position);
            shard_.log.emit(
                Liquidated{++pool_.wallet->account->last_event, position->owner->market->mark.price, taken});
            if (position->qty && value_of(pool_).is_due()) deleverage(*position);
        }
    }

private:
    /// Oldest first, and all at once.
    void cancel_all_orders() {
        ByArrival& walk = shard_.walk;
        const auto add = [&](const MarginAccount* account) { walk.add(shard_.orders, shard_.ledger, account->orders); };
        pool_.isolated != nullptr ? add(pool_.isolated->owner)
                                  : void(std::ranges::for_each(pool_.wallet->markets, add));
        while (!walk.is_done()) {
            const OrderRef ref = walk.step(shard_.orders, shard_.ledger);
            if (ref != OrderRef::none) close(shard_, ref, CloseReason::canceled);
        }
        walk.clear();
    }

    /// Null if it has none in a market that is trading.
    [[nodiscard]] PositionRecord* largest_position() const noexcept {
        PositionRecord* largest = nullptr;
        pool_.visit_positions([&](PositionRecord& position) {
            if (position.owner->market->record.state != MarketState::trading) return;
            if (largest == nullptr || value_at_mark(position) > value_at_mark(*largest)) largest = &position;
        });
        return largest;
    }

    /// The price at which the pool would be left with nothing, or with what the insurance fund can make good, if that
    /// is no more than `most` ticks worse than the mark.
    [[nodiscard]] Ticks closing_price(const PositionRecord& position, std::int64_t most) const noexcept {
        const PerpetualMarket& market = *position.owner->market;
        const PoolValue value = value_of(pool_);
        const Units covered = std::min(at_least_zero(-value.equity), at_least_zero(market.asset.insurance));
        const Int128 equity = (value.equity + covered).count;
        const Int128 mark = market.mark.price.count;
        // With a larger debt than this for each unit of its size, no price would be far enough.
        const bool is_beyond_reach = divide_down(-equity, value.size.count) >= max_ticks.count / mark;
        const Int128 ticks = is_beyond_reach ? -max_ticks.count : scale_down(equity, mark, value.size.count);
        return market.worse_price(opposite(position.direction()), std::min<Int128>(ticks, most));
    }

    void send_to_book(PositionRecord& position) {
        PerpetualMarket& market = *position.owner->market;
        const PlaceOrder terms{.account = position.owner->account_id(),
                               .market = market.record.id,
                               .side = opposite(position.direction()),
                               .tif = TimeInForce::ioc,
                               .position_side = position.side,
                               .reduce_only = true,
                               .price = closing_price(position, market.band()),
                               .qty = magnitude(position.qty)};
        const auto order = draft<PerpetualClearing>(shard_, market.record, terms, nullptr, position.owner->orders);
        accept(order, order.id_tag(), order.hold(), nullptr);
        sweep_alone(order);
    }

    void deleverage(PositionRecord& position) {
        PerpetualMarket& market = *position.owner->market;
        const Side side = opposite(position.direction());
        const Ticks price = closing_price(position, 0);
        while (position.qty) {
            PositionRecord& other = first_to_deleverage(market, side);
            const Lots qty = std::min(magnitude(position.qty), magnitude(other.qty));
            shard_.log.emit(Deleveraged{++other.owner->wallet->account->last_event, other.owner->account_id(),
                                        market.record.id, other.side, price, qty});
            const SettledTrade settled =
                settle_trade(shard_, {other, position, side, price, qty, PositionTrade::Kind::deleveraging});
            PositionLedger{shard_, other}.report(PositionCause::trade, settled.maker_profit);
            PositionLedger{shard_, position}.report(PositionCause::trade, settled.taker_profit);
            if (other.has_orders_to_cut()) cut_reducing_orders(shard_, other);
        }
    }

    Shard& shard_;
    MarginPool pool_;
};

}  // namespace

bool settle_positions(Shard& shard, PerpetualMarket& market, std::size_t& room) {
    for (; market.open_interest != 0; --room) {
        if (room == 0) return false;
        PositionRecord& bought = first_to_deleverage(market, Side::buy);
        PositionRecord& sold = first_to_deleverage(market, Side::sell);
        const Lots qty = std::min(bought.qty, -sold.qty);
        const SettledTrade settled =
            settle_trade(shard, {bought, sold, Side::buy, market.mark.price, qty, PositionTrade::Kind::delisting});
        const auto report = [&](PositionRecord& position, Side side, Units profit) {
            shard.log.emit(PositionSettled{++position.owner->wallet->account->last_event, position.owner->account_id(),
                                           market.record.id, position.side, side, market.mark.price, qty});
            PositionLedger{shard, position}.report(PositionCause::trade, profit);
        };
        report(bought, Side::sell, settled.maker_profit);
        report(sold, Side::buy, settled.taker_profit);
    }
    return true;
}

void liquidate_due_pools(Shard& shard, PerpetualMarket& market) {
    list_due_pools(shard.perpetuals, market);
    for (PositionRecord* const position : shard.perpetuals.due) Liquidation{shard, MarginPool::of(*position)}.run();
    shard.perpetuals.due.clear();
}

}  // namespace pitside::venue::core

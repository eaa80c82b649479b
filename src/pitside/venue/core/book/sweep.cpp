#include <algorithm>
#include <optional>

#include "pitside/venue/core/auction/call.hpp"
#include "pitside/venue/core/book/demand.hpp"
#include "pitside/venue/core/book/execution.hpp"
#include "pitside/venue/core/book/matching.hpp"
#include "pitside/venue/core/clearing/perpetual/admission.hpp"
#include "pitside/venue/core/orders/mass_cancel.hpp"

namespace pitside::venue::core {
namespace {

/// Queues the stops that this price meets, oldest first, and starts those that are now to trail.
template <class Clearing>
[[gnu::noinline]] void trigger_stops(Shard& shard, Triggers& triggers, Ticks price) {
    std::vector<AgedOrder>& queue = shard.orders.triggered;
    const auto start = std::ssize(queue);
    triggers.stops.take_met(price, queue);
    const auto starts_to_trail = [&](AgedOrder stop) {
        const OrderHandle<Clearing> order{shard, stop.ref};
        if (!order.rare().trailing_delta) return false;
        order->stage = Stage::trailing;
        park(order, price);
        return true;
    };
    queue.erase(std::remove_if(queue.begin() + start, queue.end(), starts_to_trail), queue.end());
    for (Trails& trails : triggers.trails.values) trails.take_met(price, queue);
    std::ranges::sort(queue.begin() + start, queue.end(), {}, &AgedOrder::age);
    for (const AgedOrder& stop : std::span{queue}.subspan(start)) shard.orders[stop.ref].stage = Stage::triggered;
}

/// After a trade.
template <class Clearing>
void follow(Shard& shard, MarketRecord& market, Ticks price) {
    if (price == market.followed_price) return;
    if (market.watches_volatility && price != market.last_price) [[unlikely]]
        market.remember_last_price(shard.now);
    market.followed_price = price;
    market.set_last_price(price);
    if (!market.by_last.empty()) trigger_stops<Clearing>(shard, market.by_last, price);
}

/// One incoming order's way through the other side of the book.
template <class Taker>
class Sweep {
public:
    explicit Sweep(const Taker& taker) noexcept
        : taker_{taker}, demand_{taker.market, taker.record, taker.rare().quote_qty, taker.shard.now} {}

    /// Why the order is finished, unless it still wants more than the book has for it.
    std::optional<CloseReason> run() {
        Ladder& makers = book().facing(taker_.side);
        while (!end_ && !demand_.is_met() && demand_.reaches(makers.best())) clear_best_price(makers);
        if (end_) return end_;
        if (demand_.is_met()) return CloseReason::filled;
        if (demand_.is_held_back_at(makers.best())) [[unlikely]]
            interrupt_trading(taker_.shard, taker_.market);
        return std::nullopt;
    }

private:
    using Clearing = Taker::Clearing;
    using Maker = OrderHandle<Clearing>;

    [[nodiscard]] Book& book() const noexcept { return taker_.market.book; }
    [[nodiscard]] OrderStore& orders() const noexcept { return taker_.shard.orders; }

    void clear_best_price(Ladder& makers) {
        const Rank rank = makers.best();
        const Ticks price = price_of(rank);
        reported_ = shown_ = makers.best_queue().shown;
        do {
            const Lots wanted = demand_.at(price);
            if (!wanted) {
                end_ = demand_.is_met(price) ? CloseReason::filled : CloseReason::expired;
            } else {
                meet(makers.best_queue().orders.first, wanted);
            }
        } while (!end_ && makers.best() == rank);
        report_shown(price);
    }

    void report_shown(Ticks price) {
        if (shown_ != reported_) report_level(taker_.shard, taker_.market, {opposite(taker_.side), price, shown_});
    }

    void meet(OrderRef ref, Lots wanted) {
        OrderRecord& record = orders()[ref];
        PITSIDE_INVARIANT(record.stage == Stage::resting);
        const Maker maker{taker_.shard,         ref, record, taker_.shard.ledger[record.owner], taker_.market,
                          opposite(taker_.side)};
        if (!record.is_plain() && is_overdue(taker_.shard, record)) [[unlikely]] {
            close_maker(ref, CloseReason::expired);
        } else if (record.owner == taker_->owner && taker_->flags.stp() != SelfTradeMode::none) [[unlikely]] {
            prevent_self_trade(ref);
        } else if (!record.is_plain()) [[unlikely]] {
            trade_with_any(ref, wanted);
        } else {
            trade(maker.as_plain(), wanted);
        }
    }

    [[gnu::noinline]] void trade_with_any(OrderRef ref, Lots wanted) { trade(taker_.other(ref), wanted); }

    void trade(const auto& maker, Lots wanted) {
        const Tag tag = maker.id_tag();
        fetch_for_trade(maker, tag);
        if (maker.is_paired()) expire_other_leg(maker);
        const Ticks price = maker->price;
        const Slice slice = maker.slice();
        const Lots qty = std::min(wanted, slice.shown);
        demand_.take(price, qty);
        execute(maker, taker_, price, qty);

        if (!maker->left) {
            shown_ = book().remove(orders(), maker.ref, maker.place(), slice);
            strike_off(maker, tag, CloseReason::filled);
        } else {
            shown_ = book().reduce(maker.place(), {.shown = qty});
            if (slice.hidden && qty == slice.shown) show_next_slice(maker);
        }
        if constexpr (Taker::has_positions) {
            for (PositionRecord* const position : {&maker.position(), &taker_.position()}) {
                if (position->has_orders_to_cut()) cut_orders_of(*position, price);
            }
        }
        follow<Clearing>(taker_.shard, taker_.market, price);
    }

    /// The cuts report their own book updates, and may be at the price being cleared.
    [[gnu::noinline]] void cut_orders_of(PositionRecord& position, Ticks price) {
        report_shown(price);
        cut_reducing_orders(taker_.shard, position);
        reported_ = shown_ = book().facing(taker_.side).total_at(rank_of(opposite(taker_.side), price));
    }

    /// Starts all of a trade's cache misses at once, and the first of the next trade's.
    void fetch_for_trade(const auto& maker, Tag tag) const noexcept {
        const OrderRecord& next = orders()[maker->in_queue.next];
        prefetch(*maker.owner.account, *maker.owner.holdings[Leg::base], *maker.owner.holdings[Leg::quote]);
        orders().by_id.fetch(tag);
        prefetch(next.in_queue, next.price, orders()[maker->in_owner.previous], orders()[maker->in_owner.next]);
    }

    void show_next_slice(const auto& maker) {
        RareTerms& iceberg = maker.edit_rare();
        const Lots slice = std::min(iceberg.display_qty, iceberg.hidden);
        iceberg.hidden -= slice;
        shown_ = book().refill(orders(), maker.ref, maker.place(), slice);
        maker.write(maker.shard.log.add_with_progress(OrderQueued{maker.ref, true, slice}));
    }

    [[gnu::noinline]] void prevent_self_trade(OrderRef ref) {
        const SelfTradeMode mode = taker_->flags.stp();
        note_prevented_match(orders()[ref], mode);
        if (mode == SelfTradeMode::expire_taker || mode == SelfTradeMode::expire_both) end_ = CloseReason::self_trade;
        if (mode == SelfTradeMode::decrement) return decrement(taker_.other(ref), taker_.other(taker_.ref));
        if (mode != SelfTradeMode::expire_taker) close_maker(ref, CloseReason::self_trade);
    }

    void note_prevented_match(const OrderRecord& maker, SelfTradeMode mode) const {
        const Lots wanted = demand_.at(maker.price);
        PreventedMatch match{.id = taker_.owner.account->last_event + 1,
                             .account = taker_.owner.account_id,
                             .market = taker_.market.id,
                             .mode = mode,
                             .taker = taker_->number,
                             .maker = maker.number,
                             .price = maker.price,
                             .qty = std::min(wanted, maker.left),
                             .time = taker_.shard.now};
        if (mode != SelfTradeMode::expire_maker)
            match.taker_qty = mode == SelfTradeMode::decrement ? match.qty : wanted;
        if (mode != SelfTradeMode::expire_taker)
            match.maker_qty = mode == SelfTradeMode::decrement ? match.qty : maker.left;
        taker_.shard.log.add_prevented_match(match);
    }

    [[gnu::noinline]] void close_maker(OrderRef ref, CloseReason reason) {
        const Maker maker = taker_.other(ref);
        if (maker.is_paired()) expire_other_leg(maker);
        maker.count_resting(maker->left, {});
        shown_ = book().remove(orders(), maker.ref, maker.place(), maker.slice());
        retire(maker, reason);
    }

    void decrement(const Maker& maker, const Maker& taker) {
        if (maker.is_paired()) expire_other_leg(maker);
        const Lots by = std::min(maker->left, taker->left);
        demand_.forgo(by);
        maker.edit_rare().decremented += by;
        taker.edit_rare().decremented += by;

        const Slice lost = shrink(maker, by);
        if (maker->left) {
            shown_ = book().reduce(maker.place(), lost);
            report_change<Decremented>(maker);
        } else {
            shown_ = book().remove(orders(), maker.ref, maker.place(), lost);
            retire(maker, CloseReason::self_trade);
        }

        consume(taker, by);
        if (taker->left) {
            report_change<Decremented>(taker);
        } else {
            end_ = CloseReason::self_trade;
        }
    }

    Taker taker_;
    Demand demand_;
    /// At the price being cleared. One book update tells of all that happened there.
    Lots shown_;
    Lots reported_;
    std::optional<CloseReason> end_;
};

template <class Taker>
[[gnu::flatten, gnu::noinline]] void match(Shard& shard, OrderRef ref, Tag tag) {
    const Taker order{shard, ref};
    const bool is_killed =
        order->flags.tif() == TimeInForce::fok && !forecast(order.shard, order.record, whatever_it_costs).fills;
    const std::optional<CloseReason> end = is_killed ? CloseReason::expired : Sweep{order}.run();
    if (!end && order.can_rest())
        return order.market.state == MarketState::auction ? join_call(shard, ref) : rest(order);
    retire(order, tag, end.value_or(CloseReason::expired));
}

template <class Handle>
void enter_stop(const Handle& order) {
    if (order.is_paired()) expire_other_leg(order);
    order.release(order.hold());
    if (order.is_market()) order->price = {};
    order->stage = Stage::entering;
    if constexpr (Handle::has_positions) {
        if (order.rare().close_position) order->qty = order->left = order.position().against(order.side);
    }
    renew_age(order);
    report_change<Triggered>(order);

    const auto hold = order.hold();
    const bool is_admitted = admit(order, hold.funds_only()) == Reason::none;
    order.reserve(hold);
    if (!is_admitted) return retire(order, CloseReason::expired);
    if constexpr (Handle::has_positions) fit_to_position(order);
    match<Handle>(order.shard, order.ref, order.id_tag());
}

template <class Clearing>
[[gnu::noinline]] void enter_triggered(Shard& shard) {
    // The queue grows as it is walked. A stop that has closed meanwhile keeps its record until the next command.
    std::vector<AgedOrder>& queue = shard.orders.triggered;
    for (std::size_t next = 0; next < queue.size(); ++next) {  // NOLINT(modernize-loop-convert)
        const OrderHandle<Clearing> order{shard, queue[next].ref};
        if (order->stage != Stage::triggered) continue;
        const std::optional<CloseReason> reason = pending_close_of(shard, order.ref);
        if (reason) {
            close(shard, order.ref, *reason);
        } else if (order.market.auction != nullptr) {
            order.market.auction->deferred.push_back(order->number);
        } else if (!order.rare().pending || end_pending(shard, order.ref)) {
            enter_stop(order);
        }
    }
    queue.clear();
}

}  // namespace

void sweep(Shard& shard, OrderRef ref, Tag tag) {
    with_order(shard, ref, [&]<class Handle>(const Handle& order) {
        if (order.market.state == MarketState::auction) [[unlikely]]
            return join_call(shard, ref);
        // A decrement would give the order rare terms on its way.
        const bool stays_plain = order->is_plain() && order->flags.stp() != SelfTradeMode::decrement;
        stays_plain ? match<decltype(order.as_plain())>(shard, ref, tag) : match<Handle>(shard, ref, tag);
        if (!shard.orders.triggered.empty()) enter_triggered<typename Handle::Clearing>(shard);
    });
}

void sweep_alone(const PerpetualOrder& order) { match<PerpetualOrder>(order.shard, order.ref, order.id_tag()); }

void trigger_mark_stops(Shard& shard, PerpetualMarket& market) {
    if (!market.by_mark.empty()) trigger_stops<PerpetualClearing>(shard, market.by_mark, market.mark.price);
}

void follow_spot_price(Shard& shard, MarketRecord& market, Ticks price) { follow<SpotClearing>(shard, market, price); }

void enter_spot_stops(Shard& shard) { enter_triggered<SpotClearing>(shard); }

void enter_perpetual_stops(Shard& shard) { enter_triggered<PerpetualClearing>(shard); }

}  // namespace pitside::venue::core

#include "pitside/venue/core/auction/uncross.hpp"

#include "pitside/venue/core/book/execution.hpp"
#include "pitside/venue/core/book/matching.hpp"

namespace pitside::venue::core {
namespace {

class Uncrossing {
public:
    Uncrossing(Shard& shard, MarketRecord& market) noexcept
        : shard_{shard}, market_{market}, price_{market.auction->price} {}

    bool run(std::size_t& room) {
        while (room != 0 && !is_done()) room -= std::min(room, trade(first_of(Side::buy), first_of(Side::sell)));
        for (const Side side : {Side::buy, Side::sell}) report(side);
        enter_spot_stops(shard_);  // which defers the orders that were pending
        return is_done();
    }

private:
    using Handle = OrderHandle<SpotClearing>;

    [[nodiscard]] bool is_done() const noexcept {
        return !market_.book.would_take(Side::buy, price_) || !market_.book.would_take(Side::sell, price_);
    }

    [[nodiscard]] Handle first_of(Side side) const noexcept {
        return {shard_, market_.book.side(side).best_queue().orders.first};
    }

    /// Returns how many of the two have closed. A trade names a maker, which is the older order.
    std::size_t trade(const Handle& buy, const Handle& sell) {
        const Handle& older = buy->number < sell->number ? buy : sell;
        const Handle& newer = buy->number < sell->number ? sell : buy;
        for (const Handle& order : {older, newer}) {
            if (order.is_paired()) expire_other_leg(order);
        }
        const Lots qty = std::min(buy->left, sell->left);
        execute<Matching::auction>(older, newer, price_, qty);
        const std::size_t closed = take_off_book(older, qty);
        return closed + take_off_book(newer, qty);
    }

    /// An iceberg trades its hidden quantity first, and so keeps its place.
    std::size_t take_off_book(const Handle& order, Lots qty) {
        const Lots hidden = std::min(qty, order.rare().hidden);
        const Slice lost{qty - hidden, hidden};
        if (hidden) order.edit_rare().hidden -= hidden;
        const Lots shown = order->left ? market_.book.reduce(order.place(), lost)
                                       : market_.book.remove(shard_.orders, order.ref, order.place(), lost);
        if (lost.shown) unreported_[order.side] = Level{order.side, order->price, shown};
        if (order->left) return 0;
        strike_off(order, order.id_tag(), CloseReason::filled);
        if (!shown) report(order.side);
        return 1;
    }

    void report(Side side) {
        if (const auto level = std::exchange(unreported_[side], {})) report_level(shard_, market_, *level);
    }

    Shard& shard_;
    MarketRecord& market_;
    Ticks price_;
    /// One book update tells of all that a slice has done at a price.
    EachOf<Side, std::optional<Level>> unreported_;
};

}  // namespace

bool uncross(Shard& shard, MarketRecord& market, std::size_t& room) { return Uncrossing{shard, market}.run(room); }

}  // namespace pitside::venue::core

#pragma once

#include <algorithm>

#include "pitside/venue/core/orders/order_record.hpp"

namespace pitside::venue::core {

/// What an incoming order still wants from the other side of the book.
class Demand {
public:
    /// `amount` is that of an order by quote amount.
    Demand(const MarketRecord& market, const OrderRecord& order, Units amount, Timestamp now) noexcept
        : lots_{order.left} {
        const Ticks band_edge = order.side == Side::buy ? market.band.most : market.band.least;
        reach_ = own_reach_ = Book::reach(order.side, order.price ? order.price : band_edge);
        if (market.watches_volatility) [[unlikely]]
            reach_ = std::min(reach_, calm_reach(market, order.side, now));
        if (amount) {
            by_quote_ = true;
            lots_ = market.qty_limits.most;
            budget_ = amount.count / market.valuation.tick_lot().count;
        }
    }

    [[nodiscard]] bool reaches(Rank rank) const noexcept { return rank <= reach_; }

    /// Whether only the market's `volatility_limit` keeps it from trading at this rank.
    [[nodiscard]] bool is_held_back_at(Rank rank) const noexcept {
        return rank > reach_ && rank <= own_reach_ && at(price_of(rank));
    }

    /// The most that it would trade at this price.
    [[nodiscard]] Lots at(Ticks price) const noexcept {
        if (!by_quote_) return lots_;
        return {static_cast<std::int64_t>(std::min<Int128>(lots_.count, budget_ / price.count))};
    }

    void take(Ticks price, Lots qty) noexcept {
        lots_ -= qty;
        if (!by_quote_) return;
        traded_ += qty;
        budget_ -= price * qty;
    }

    void forgo(Lots qty) noexcept {
        lots_ -= qty;
        forgone_ = true;
    }

    /// Whether it ends as filled, given the next price on offer, or none.
    [[nodiscard]] bool is_met(Ticks next_price = Ticks{1}) const noexcept {
        return by_quote_ ? traded_ && budget_ < next_price.count : !lots_;
    }

    [[nodiscard]] Lots left() const noexcept { return lots_; }
    [[nodiscard]] bool lost_any() const noexcept { return forgone_; }

private:
    /// A first price that is too good is as much of a jump as one that is too bad.
    [[gnu::noinline]] static Rank calm_reach(const MarketRecord& market, Side side, Timestamp now) noexcept {
        const Range<Ticks> calm = market.calm_prices(now);
        if (!calm.contains(price_of(market.book.facing(side).best()))) return -no_rank;
        return Book::reach(side, side == Side::buy ? calm.most : calm.least);
    }

    Rank own_reach_;
    Rank reach_;
    Lots lots_;
    Lots traded_;
    TickLots budget_ = 0;
    bool by_quote_ = false;
    bool forgone_ = false;
};

}  // namespace pitside::venue::core

#include "pitside/venue/core/auction/price.hpp"

#include <algorithm>
#include <tuple>
#include <vector>

namespace pitside::venue::core {
namespace {

/// The levels of one side that the other side's best order reaches, lowest price first.
std::vector<Level> crossed_levels(const Book& book, Side side) {
    std::vector<Level> levels;
    book.side(side).visit([&](Rank rank, const Queue& queue) {
        if (!book.would_take(side, price_of(rank))) return false;
        levels.push_back({side, price_of(rank), queue.total()});
        return true;
    });
    if (side == Side::buy) std::ranges::reverse(levels);
    return levels;
}

/// Goes up through the prices. Between two levels, all prices trade the same.
class PriceSearch {
public:
    explicit PriceSearch(const MarketRecord& market) noexcept
        : market_{market}, step_{std::max(market.settings.price_step, Ticks{1}).count} {}

    Indication run() {
        const std::vector<Level> bids = crossed_levels(market_.book, Side::buy);
        const std::vector<Level> asks = crossed_levels(market_.book, Side::sell);
        for (const Level& bid : bids) demand_ += bid.qty.count;

        auto ask = asks.begin();
        Ticks below;
        for (auto bid = bids.begin(); bid != bids.end();) {
            const Ticks price = ask == asks.end() ? bid->price : std::min(bid->price, ask->price);
            consider_between(std::exchange(below, price), price);
            if (ask != asks.end() && ask->price == price) supply_ += (ask++)->qty.count;
            consider(price);
            if (bid->price == price) demand_ -= (bid++)->qty.count;
        }
        return {market_.id, best_.price, lots_of(best_.qty), lots_of(best_.imbalance)};
    }

private:
    struct Candidate {
        Ticks price;
        Int128 qty = 0;
        Int128 imbalance = 0;
    };

    static Lots lots_of(Int128 sum) noexcept {
        return {static_cast<std::int64_t>(std::clamp<Int128>(sum, -max_lots.count, max_lots.count))};
    }

    /// The least is the best.
    [[nodiscard]] auto rank(const Candidate& each) const noexcept {
        const Ticks distance = each.price - market_.last_price;
        return std::tuple{-each.qty, std::max(each.imbalance, -each.imbalance), std::max(distance, -distance),
                          each.price};
    }

    void consider(Ticks price) noexcept {
        const Candidate candidate{price, std::min(demand_, supply_), demand_ - supply_};
        if (candidate.qty != 0 && rank(candidate) < rank(best_)) best_ = candidate;
    }

    /// Without either end.
    void consider_between(Ticks low, Ticks high) noexcept {
        const std::int64_t first = low.count / step_ + 1;
        const std::int64_t last = (high.count - 1) / step_;
        if (first > last) return;
        const std::int64_t near = market_.last_price.count / step_;
        for (const std::int64_t steps : {near, near + 1}) consider({std::clamp(steps, first, last) * step_});
    }

    const MarketRecord& market_;
    std::int64_t step_;
    /// What buys and sells would trade at the price in hand.
    Int128 demand_ = 0;
    Int128 supply_ = 0;
    Candidate best_;
};

}  // namespace

Indication indicate(const MarketRecord& market) { return PriceSearch{market}.run(); }

}  // namespace pitside::venue::core

#include "pitside/venue/market_data/mark_store.hpp"

#include <cmath>

namespace pitside::venue {
namespace {

/// A mark that came with no index stands in for it.
Ticks index_in_ticks(const MarkPrice& mark, const Market& market) noexcept {
    const long double ticks = static_cast<long double>(mark.index.mantissa) /
                              static_cast<long double>(market.tick.mantissa) *
                              std::pow(10.0L, market.tick.scale - mark.index.scale);
    return ticks >= 0.5L && ticks < 0x1p62L ? Ticks{std::llround(ticks)} : mark.price;
}

}  // namespace

void MarkStore::follow(const MarkPrice& mark, const Market& market) {
    if (mark.stale) return;
    Past& past = pasts_[mark.market];
    const auto add = [&](CandleSeries& series, Ticks price) {
        series.add({.start = mark.time, .open = price, .high = price, .low = price, .close = price, .trades = 1}, {});
    };
    add(past.marks, mark.price);
    add(past.index, index_in_ticks(mark, market));

    const Timestamp start = mark.time - mark.time.time_since_epoch() % open_interest_period;
    auto& samples = past.open_interest;
    if (!samples.empty() && samples.back().time >= start) return;
    samples.push_back({start, mark.open_interest, mark.price});
    while (samples.front().time < start - open_interest_kept) samples.pop_front();
}

const MarkStore::Past& MarkStore::of(MarketId market) {
    Past& past = pasts_[market];
    if (const auto given = given_.extract(market)) {
        given.mapped()(past.marks);
        given.mapped()(past.index);
    }
    return past;
}

}  // namespace pitside::venue

#include "pitside/venue/market_data/market_data.hpp"

#include "pitside/venue/sequencer/mark_formulas.hpp"

namespace pitside::venue {

BookDepth ShardMarketData::depth(MarketId market, std::size_t levels) const {
    BookDepth book;
    shard_.core().visit_levels(market, Side::buy, levels, [&](const Level& level) { book.bids.push_back(level); });
    shard_.core().visit_levels(market, Side::sell, levels, [&](const Level& level) { book.asks.push_back(level); });
    return book;
}

TopOfBook ShardMarketData::top(MarketId market) const {
    TopOfBook best;
    shard_.core().visit_levels(market, Side::buy, 1, [&](const Level& level) { best.bid = level; });
    shard_.core().visit_levels(market, Side::sell, 1, [&](const Level& level) { best.ask = level; });
    return best;
}

Ticker ShardMarketData::ticker(MarketId market, Timestamp start, Timestamp end) {
    const CandleSeries& series = *candles_.whole(market);
    return {series.since(start), end, series.close_before(start), series.last().qty, top(market)};
}

MarkPrice ShardMarketData::mark(MarketId market, Timestamp now) const {
    const Core& core = shard_.core();
    const Market& settings = *core.catalog().market(market);
    MarkPrice shown = *core.perpetuals().mark(market);
    shown.funding_rate = marks_.fixed_funding_rate(market).value_or(expected_funding_rate(core, market));
    if (shown.index.mantissa == 0) shown.index = *Decimal::parse(to_string(shown.price.count, settings.tick));
    if (shown.next_funding == Timestamp{}) {
        const Duration interval = std::chrono::seconds{settings.funding_interval};
        shown.next_funding = now - now.time_since_epoch() % interval + interval;
    }
    return shown;
}

void ShardMarketData::follow_marks(const Effects& effects) {
    for (const Notice& notice : effects.notices()) {
        if (const auto* const changed = std::get_if<MarkChanged>(&notice))
            marks_.follow(changed->mark, *shard_.core().catalog().market(changed->mark.market));
    }
}

}  // namespace pitside::venue

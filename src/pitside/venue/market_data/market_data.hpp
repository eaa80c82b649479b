#pragma once

#include <deque>

#include "pitside/model/market_view.hpp"
#include "pitside/venue/market_data/candle_store.hpp"
#include "pitside/venue/market_data/mark_store.hpp"
#include "pitside/venue/shards/shards.hpp"

namespace pitside::venue {

/// A rolling window starts with the minute that its length reaches back to.
[[nodiscard]] inline Timestamp window_start(Duration length, Timestamp now) noexcept {
    return std::chrono::floor<std::chrono::minutes>(now - length);
}

/// The depth, candles and tickers of one shard's markets, as of the last command applied.
class ShardMarketData {
public:
    explicit ShardMarketData(const ServedShard& shard)
        : shard_{shard}, history_{shard.history()}, candles_{shard.sequencer(), history_} {}
    ShardMarketData(const ShardMarketData&) = delete;
    ShardMarketData& operator=(const ShardMarketData&) = delete;

    void on_applied(const Effects& effects) {
        for (const Execution& execution : effects.executions()) candles_.follow(execution, shard_.core().time());
        if (!effects.notices().empty()) follow_marks(effects);
        for (const Notice& notice : effects.notices()) {
            if (const auto* const busted = std::get_if<TradeBusted>(&notice)) candles_.on_bust(busted->trade.market);
        }
    }

    [[nodiscard]] BookDepth depth(MarketId market, std::size_t levels) const;
    [[nodiscard]] TopOfBook top(MarketId market) const;

    /// The market's candles must be whole: see `CandleStore::when_whole`.
    [[nodiscard]] Ticker ticker(MarketId market, Timestamp start, Timestamp end);

    [[nodiscard]] CandleStore& candles() noexcept { return candles_; }

    /// A perpetual's, with the rate and the time of the funding to come. Where it has no index, the mark stands in.
    [[nodiscard]] MarkPrice mark(MarketId market, Timestamp now) const;
    [[nodiscard]] MarkStore& marks() noexcept { return marks_; }

private:
    void follow_marks(const Effects& effects);

    const ServedShard& shard_;
    HistoryClient history_;
    CandleStore candles_;
    MarkStore marks_;
};

/// The market data of each shard that a node serves. It is kept once, for all gateways.
class MarketData {
public:
    explicit MarketData(const Shards& shards) {
        for (const ServedShard* const shard : shards) shards_.emplace_back(*shard);
    }

    [[nodiscard]] ShardMarketData& of(const ServedShard& shard) noexcept {
        return shards_[shards_.size() > 1 ? shard.number() : 0];
    }

private:
    std::deque<ShardMarketData> shards_;
};

}  // namespace pitside::venue

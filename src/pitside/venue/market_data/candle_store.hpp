#pragma once

#include <memory>
#include <vector>

#include "pitside/venue/history/client.hpp"
#include "pitside/venue/market_data/candle_series.hpp"

namespace pitside::venue {

/// Each market's candle series. A node that starts from a snapshot has not seen the trades before it, and reads them
/// back from history when a market's candle series is first wanted. Without a history, a candle series begins where the
/// node did.
class CandleStore {
public:
    CandleStore(const Sequencer& sequencer, HistoryClient& history) noexcept
        : sequencer_{sequencer}, history_{history} {}

    void follow(const Execution& trade, Timestamp time);

    // The market must exist.

    /// No candle can give a price back, so the market's past is read again.
    void on_bust(MarketId market);

    /// Null while its past is being read.
    [[nodiscard]] const CandleSeries* whole(MarketId market);

    /// Calls `ready`, at once if it can, when `whole` is no longer null or history has failed.
    void when_whole(MarketId market, std::function<void(const Status&)> ready);

    /// Gives a market a past that is in no journal, until the node ends. `add` is called when it is wanted.
    void give_past(MarketId market, std::function<void(CandleSeries&)> add) {
        current(market).add_past = std::move(add);
    }

private:
    struct Record {
        Valuation valuation;
        CandleSeries series;
        /// The trades from the first to this one are not in the candle series.
        std::uint64_t lacks = 0;
        bool is_reading = false;
        std::vector<std::function<void(const Status&)>> waiting;
        std::function<void(CandleSeries&)> add_past;
        bool has_given_past = false;
        /// How often its candle series was begun anew.
        std::uint64_t starts = 0;
    };

    /// The trades that a candle series lacked at one of its starts.
    struct Stretch {
        MarketId market{};
        std::uint64_t last_trade = 0;
        std::uint64_t start = 0;
    };
    using Found = std::function<void(const PastTrade&)>;

    /// With a new candle series if the one that it has does not end at `last_trade`.
    Record& record_of(MarketId market, std::uint64_t last_trade);
    Record& current(MarketId market) { return record_of(market, sequencer_.core().last_trade(market)); }

    void start_again(Record& record, std::uint64_t last_trade);
    void read_past(MarketId market, Record& record);
    // Each finds one trade, or else a blank one.
    void find_trade(history::Query query, Found found);
    /// The last that was not busted.
    void find_last_trade(const Stretch& stretch, Found found);
    void read_between(const PastTrade& first, const PastTrade& last, const Stretch& stretch);
    void finish(MarketId market, const Status& status);

    const Sequencer& sequencer_;
    HistoryClient& history_;
    std::vector<std::unique_ptr<Record>> records_;
};

}  // namespace pitside::venue

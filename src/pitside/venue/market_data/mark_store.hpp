#pragma once

#include <deque>
#include <functional>
#include <map>

#include "pitside/venue/core/core.hpp"
#include "pitside/venue/market_data/candle_series.hpp"

namespace pitside::venue {

/// Each perpetual's past marks, index prices and open interest. History has none of them, so they begin at the
/// snapshot that the node started from.
class MarkStore {
public:
    /// As of the first mark from `time` on.
    struct OpenInterest {
        Timestamp time{};
        Lots qty;
        Ticks mark;
    };

    /// A candle here counts marks as its trades, and has no volume.
    struct Past {
        CandleSeries marks{0};
        /// Rounded to the market's tick.
        CandleSeries index{0};
        std::deque<OpenInterest> open_interest;
    };

    static constexpr std::chrono::minutes open_interest_period{5};
    static constexpr std::chrono::days open_interest_kept{30};

    void follow(const MarkPrice& mark, const Market& market);

    [[nodiscard]] const Past& of(MarketId market);

    /// Gives a market's marks and index a past that is in no journal. `add` is called when it is first wanted.
    void give_past(MarketId market, std::function<void(CandleSeries&)> add) { given_[market] = std::move(add); }

    /// For a venue that settles funding at a rate of its own choice. While one is given, it is shown as the next.
    void fix_funding_rate(MarketId market, std::optional<FineRate> rate) { fixed_rates_[market] = rate; }

    [[nodiscard]] std::optional<FineRate> fixed_funding_rate(MarketId market) const noexcept {
        const auto found = fixed_rates_.find(market);
        return found == fixed_rates_.end() ? std::nullopt : found->second;
    }

private:
    std::map<MarketId, std::optional<FineRate>> fixed_rates_;
    std::map<MarketId, Past> pasts_;
    std::map<MarketId, std::function<void(CandleSeries&)>> given_;
};

}  // namespace pitside::venue

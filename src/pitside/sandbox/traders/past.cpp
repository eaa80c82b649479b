#include "pitside/sandbox/traders/past.hpp"

#include <random>

namespace pitside::sandbox {
namespace {

using namespace std::chrono_literals;

constexpr std::int64_t past_candles = 1000;

/// The past is made of slices, which are longer the older they are. Those of a tier reach back far enough for the
/// longest interval that the next tier's are too coarse for.
struct Tier {
    Duration slice;
    Duration longest_interval;
};
constexpr auto tiers = std::to_array<Tier>({{1s, 1s}, {1min, 5min}, {15min, 1h}, {2h, 12h}, {24h, 168h}});

Timestamp rounded_down(Timestamp time, Duration step) noexcept { return time - time.time_since_epoch() % step; }

class Slicer {
public:
    Slicer(const MarketModel& model, const Market& market, const Catalog& catalog)
        : model_{model},
          valuation_{market, catalog.base_of(market), *catalog.asset(market.quote)},
          random_{model.path.seed()} {}

    Candle slice(Timestamp start, Duration length) {
        const PricePath& path = model_.path;
        const double open = path.at(start);
        const double close = path.at(start + length);
        const double deviation = path.deviation(length);
        const auto wick = [&] { return 0.4 * deviation * std::abs(normal_(random_)); };

        // More is traded when the price moves more, and by those who move it.
        const double surprise = deviation > 0 ? (close - open) / deviation : 0;
        const double tide = std::sin(static_cast<double>(start.time_since_epoch() / 1s) / 37);
        const double busyness = (0.5 + 0.5 * std::abs(surprise)) * std::exp(0.3 * normal_(random_) + 0.4 * tide);
        const double trades = std::max(1.0, busyness * MarketModel::takers_a_second * static_cast<double>(length / 1s));
        const double lots = std::max(1.0, trades * model_.usual_lots);
        const Lots qty{std::llround(lots)};
        const Lots bought{std::llround(lots * std::clamp(0.5 + 0.15 * surprise, 0.0, 1.0))};
        const Ticks middle = ticks_at((open + close) / 2);
        return {.start = start,
                .market = model_.market,
                .open = ticks_at(open),
                .high = ticks_at(std::max(open, close) + wick()),
                .low = ticks_at(std::min(open, close) - wick()),
                .close = ticks_at(close),
                .volume = valuation_.base(qty),
                .quote_volume = valuation_.quote(middle, qty),
                .taker_buy_volume = valuation_.base(bought),
                .taker_buy_quote_volume = valuation_.quote(middle, bought),
                .trades = static_cast<std::uint64_t>(trades)};
    }

private:
    static Ticks ticks_at(double log_price) noexcept { return {std::max(std::llround(std::exp(log_price)), 1LL)}; }

    const MarketModel& model_;
    Valuation valuation_;
    std::mt19937_64 random_;
    std::normal_distribution<> normal_;
};

}  // namespace

void make_up_past(const MarketModel& model, const Catalog& catalog, Timestamp end, venue::CandleSeries& series) {
    Slicer slicer{model, *catalog.market(model.market), catalog};
    Timestamp until = rounded_down(end, 1s);
    for (std::size_t index = 0; index < tiers.size(); ++index) {
        const auto [length, longest_interval] = tiers[index];
        const Duration next_length = tiers[std::min(index + 1, tiers.size() - 1)].slice;
        const Timestamp from = rounded_down(end - longest_interval * (past_candles + 1), next_length);
        std::vector<Candle> slices;
        for (Timestamp time = from; time < until; time += length) slices.push_back(slicer.slice(time, length));
        // A series keeps nothing longer than a quarter of an hour, so a longer slice stands in its first one.
        series.seed(std::min<Duration>(length, 15min), slices);
        until = from;
    }
}

}  // namespace pitside::sandbox

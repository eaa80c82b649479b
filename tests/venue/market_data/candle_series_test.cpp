#include "pitside/venue/market_data/candle_series.hpp"

#include <gtest/gtest.h>

#include <random>

namespace pitside::venue {
namespace {

using namespace std::chrono_literals;
using std::chrono::days;

constexpr Market market_in_ones{.tick = {1}, .lot = {1}};
const Valuation in_ones{market_in_ones, {}, {}};
constexpr Timestamp opening{days{22'000}};

auto totals_of(const Candle& candle) {
    return std::tuple{candle.open.count,
                      candle.high.count,
                      candle.low.count,
                      candle.close.count,
                      candle.first_trade,
                      candle.trades,
                      static_cast<std::int64_t>(candle.quote_volume.count),
                      static_cast<std::int64_t>(candle.taker_buy_volume.count)};
}

/// About a month of them, so that the candle series has to let seconds and minutes go.
std::vector<PastTrade> random_trades() {
    std::mt19937_64 random{1};
    std::vector<PastTrade> trades;
    Timestamp time = opening;
    for (std::uint64_t number = 1; number <= 60'000; ++number) {
        time += std::array<Duration, 4>{0s, 700ms, 61s, 130s}[random() % 4];
        trades.push_back({.place = {time},
                          .taker_side = static_cast<Side>(random() % 2),
                          .number = number,
                          .price = {static_cast<std::int64_t>(1 + random() % 1000)},
                          .qty = {static_cast<std::int64_t>(1 + random() % 9)}});
    }
    return trades;
}

Candle piece_of(const PastTrade& trade) { return candle_of(trade, trade.place.time, in_ones); }

Candle plain_sum(std::span<const PastTrade> trades, Timestamp from, Timestamp to) {
    Candle total;
    for (const PastTrade& trade : trades) {
        if (trade.place.time < from) total.open = total.high = total.low = total.close = trade.price;
        if (trade.place.time >= from && trade.place.time < to) total.add(piece_of(trade));
    }
    return total;
}

TEST(CandleSeries, EqualsTheTradesWhereverItsNodeStartedOrSaysThatItDoesNotReachBack) {
    const std::vector<PastTrade> trades = random_trades();
    const Timestamp now = trades.back().place.time;
    for (const std::size_t unseen : {0, 5, 59'000, 60'000}) {
        CandleSeries series{unseen};
        CandleSeries past{0};
        for (const PastTrade& trade : trades) {
            trade.number <= unseen ? past.add_past(piece_of(trade)) : series.add(piece_of(trade), trade.qty);
        }
        if (unseen != 0) series.put_after(past, trades.front(), trades[unseen - 1]);
        EXPECT_EQ(series.first_time(), trades.front().place.time);
        EXPECT_EQ(series.last().qty, trades.back().qty);

        for (const Duration back : std::array<Duration, 4>{5min, 67min, days{1}, days{7}}) {
            const Timestamp from = std::chrono::floor<std::chrono::minutes>(now - back);
            EXPECT_EQ(totals_of(series.since(from)), totals_of(plain_sum(trades, from, Timestamp::max())));
        }
        for (const Duration grain : std::array<Duration, 3>{1s, 1min, 1h}) {
            const CandleWindow* const window = series.series(grain, Timestamp::max());
            const Timestamp from = std::max(window->whole_from(), opening);
            EXPECT_EQ(series.series(grain, opening) == nullptr, grain < 1h);
            EXPECT_EQ(totals_of(window->sum(from, from + 3 * grain)),
                      totals_of(plain_sum(trades, from, from + 3 * grain)));
        }
    }
}

TEST(CandleSeries, CountsNoSeededStretchTwice) {
    const auto flat = [](Duration length, int count) {
        std::vector<Candle> candles;
        for (int back = count; back > 0; --back) {
            candles.push_back(piece_of({.place = {opening - back * length}, .price = {7}, .qty = {length / 1s}}));
        }
        return candles;
    };
    CandleSeries series{0};
    series.add(piece_of({.place = {opening}, .number = 1, .price = {9}, .qty = {1}}), {1});
    series.seed(1s, flat(1s, 120));
    series.seed(1min, flat(1min, 60));
    EXPECT_EQ(series.first_time(), opening - 1h);
    EXPECT_EQ(static_cast<std::int64_t>(series.since(opening - days{1}).volume.count), 3601);
    EXPECT_EQ(series.since(opening - days{1}).close, Ticks{9});
}

}  // namespace
}  // namespace pitside::venue

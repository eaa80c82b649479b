#pragma once

#include <array>
#include <span>

#include "pitside/model/past.hpp"
#include "pitside/venue/market_data/candle_window.hpp"

namespace pitside::venue {

/// What one market's trades add up to: by the second for an hour or more, by the minute for two weeks or more, and by
/// the quarter of an hour for ever.
class CandleSeries {
public:
    struct LastTrade {
        std::uint64_t number = 0;
        Timestamp time{};
        Ticks price;
        Lots qty;
    };

    /// For a market that has already had this many trades, and as many candle series before this one.
    explicit CandleSeries(std::uint64_t trades, std::uint64_t earlier_series = 0)
        : last_{trades}, earlier_series_{earlier_series} {}

    void add(const Candle& trade, Lots qty);

    /// A stored minute or a trade, for a candle series of the past.
    void add_past(const Candle& piece);

    /// Takes the volumes and the count of its latest trades back out of a candle series of the past, as the series
    /// that it will be put before has them too. Their prices do no harm twice.
    void remove_past(Candle latest);

    [[nodiscard]] Candle minute(Timestamp start) const noexcept {
        return minutes().sum(start, start + minutes().length());
    }

    /// Takes in the candle series of all the trades before its own, from `first` to `last`.
    void put_after(CandleSeries past, const PastTrade& first, const PastTrade& last);

    /// Takes in trades that were made elsewhere, before all of its own.
    void put_after(CandleSeries past);

    /// Takes candles of a second, a minute or a quarter of an hour, oldest first, as far as they are older than what it
    /// has. So seed the shortest first.
    void seed(Duration length, std::span<const Candle> candles);

    /// The longest candles that `grain` is a multiple of, or null if they do not reach back to `from`.
    [[nodiscard]] const CandleWindow* series(Duration grain, Timestamp from) const noexcept;

    /// From a minute's start in the last week until now.
    [[nodiscard]] Candle since(Timestamp from) const noexcept;
    [[nodiscard]] Ticks close_before(Timestamp minute) const noexcept { return minutes().sum(minute, minute).close; }

    [[nodiscard]] const LastTrade& last() const noexcept { return last_; }
    /// Rises with each trade, and each bust.
    [[nodiscard]] std::uint64_t version() const noexcept { return last_.number + earlier_series_; }
    /// Of its first trade. With none, it is the end of time.
    [[nodiscard]] Timestamp first_time() const noexcept { return first_time_; }

private:
    [[nodiscard]] const CandleWindow& minutes() const noexcept { return series_[1]; }
    [[nodiscard]] const CandleWindow& quarters() const noexcept { return series_[2]; }

    std::array<CandleWindow, 3> series_{CandleWindow{std::chrono::seconds{1}, 4096},
                                        CandleWindow{std::chrono::minutes{1}, 20'480},
                                        CandleWindow{std::chrono::minutes{15}}};
    Timestamp first_time_ = Timestamp::max();
    LastTrade last_;
    std::uint64_t earlier_series_;
};

}  // namespace pitside::venue

#include "pitside/venue/market_data/candle_series.hpp"

namespace pitside::venue {

void CandleSeries::add(const Candle& trade, Lots qty) {
    for (CandleWindow& each : series_) each.add(trade);
    first_time_ = std::min(first_time_, trade.start);
    last_ = {trade.first_trade, trade.start, trade.close, qty};
}

void CandleSeries::add_past(const Candle& piece) {
    for (CandleWindow& each : std::span{series_}.subspan(1)) each.add(piece);
}

void CandleSeries::remove_past(Candle latest) {
    for (Units* const total :
         {&latest.volume, &latest.quote_volume, &latest.taker_buy_volume, &latest.taker_buy_quote_volume}) {
        *total = -*total;
    }
    latest.trades = -latest.trades;
    latest.busted = -latest.busted;
    add_past(latest);
}

void CandleSeries::put_after(CandleSeries past, const PastTrade& first, const PastTrade& last) {
    const Timestamp last_second = std::chrono::floor<std::chrono::seconds>(last.place.time);
    series_[0].forget_before(last_second + series_[0].length(), last.price);
    for (std::size_t index = 1; index < series_.size(); ++index)
        series_[index].put_after(std::move(past.series_[index]));
    first_time_ = std::min(first_time_, first.place.time);
    if (!last_.qty) last_ = {last_.number, last.place.time, last.price, last.qty};
}

void CandleSeries::put_after(CandleSeries past) {
    for (std::size_t index = 0; index < series_.size(); ++index)
        series_[index].put_after(std::move(past.series_[index]));
    first_time_ = std::min(first_time_, past.first_time_);
}

void CandleSeries::seed(Duration length, std::span<const Candle> candles) {
    for (CandleWindow& each : series_) {
        if (each.length() % length != Duration{}) continue;
        CandleWindow older = each.blank();
        for (const Candle& candle : candles) {
            if (candle.start + length <= each.first_time() && candle.trades != 0) older.add(candle);
        }
        first_time_ = std::min(first_time_, older.first_time());
        each.put_after(std::move(older));
    }
}

const CandleWindow* CandleSeries::series(Duration grain, Timestamp from) const noexcept {
    for (auto each = series_.rbegin(); each != series_.rend(); ++each) {
        if (grain % each->length() == Duration{}) return each->whole_from() <= from ? &*each : nullptr;
    }
    return nullptr;
}

Candle CandleSeries::since(Timestamp from) const noexcept {
    const Duration quarter = quarters().length();
    const Timestamp boundary = from + (quarter - from.time_since_epoch() % quarter) % quarter;
    Candle total = minutes().sum(from, boundary);
    total.add(quarters().sum(boundary));
    return total;
}

}  // namespace pitside::venue

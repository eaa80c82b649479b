#include "pitside/venue/history/recorder.hpp"

#include <algorithm>

#include "pitside/base/overloaded.hpp"

namespace pitside::venue::history {
namespace {

/// Room for more rows than this is given back once a burst is over.
constexpr std::size_t kept_capacity = 1 << 16;

/// A minute's volume stops here, beyond a million of the largest trades that there can be.
constexpr Units max_volume{Int128{1} << 122};

/// `a` times `b`, in units of `asset`. The core has made sure that it is whole and fits, but the mantissas' product
/// may not, so the tens are taken out first.
Int128 units_in(Decimal a, Decimal b, const Asset& asset) noexcept {
    int exponent = asset.decimals - a.scale - b.scale;
    for (; exponent < 0; ++exponent) {
        for (const int factor : {2, 5}) (a.mantissa % factor == 0 ? a : b).mantissa /= factor;
    }
    Int128 units = a.mantissa * b.mantissa;
    while (exponent-- > 0) units *= 10;
    return units;
}

ValuedTrade value_of(const PastTrade& trade, const Catalog& catalog) noexcept {
    const Market& market = *catalog.market(trade.market);
    const Int128 tick_lot = units_in(market.tick, market.lot, *catalog.asset(market.quote));
    return {trade, market.base, market.quote, {tick_lot * trade.price.count * trade.qty.count}};
}

void add_volume(Units& total, Units amount) noexcept { total = std::min(total + amount, max_volume); }

void clear_records(auto& records) {
    records.clear();
    if (records.capacity() > kept_capacity) records.shrink_to_fit();
}

}  // namespace

void Recorder::record(const Catalog& catalog, Sequence seq, std::span<const Event> events) {
    for_each_record(
        seq, events,
        Overloaded{
            [&](const PastOrder& order) { orders_.push_back(order); },
            [&](const PastTrade& trade) { add_to_candle(catalog, trades_.emplace_back(value_of(trade, catalog))); },
            [&](const Transfer& transfer) { transfers_.push_back(transfer); },
        });
}

void Recorder::reopen(const Candle& candle) { candles_[{candle.start, candle.market}] = {candle}; }

void Recorder::add_to_candle(const Catalog& catalog, const ValuedTrade& valued) {
    const PastTrade& trade = valued.trade;
    const Timestamp start = minute_of(trade.place.time);
    auto& [candle, changed] = candles_[{start, trade.market}];
    changed = true;
    if (candle.trades++ == 0) {
        candle.start = start;
        candle.market = trade.market;
        candle.first_trade = trade.number;
        candle.open = candle.low = trade.price;
    }
    candle.high = std::max(candle.high, trade.price);
    candle.low = std::min(candle.low, trade.price);
    candle.close = trade.price;

    const Units qty{units_in(catalog.market(trade.market)->lot, {1}, *catalog.asset(valued.base)) * trade.qty.count};
    add_volume(candle.volume, qty);
    add_volume(candle.quote_volume, valued.quote_qty);
    if (trade.taker_side != Side::buy) return;
    add_volume(candle.taker_buy_volume, qty);
    add_volume(candle.taker_buy_quote_volume, valued.quote_qty);
}

void Recorder::emit(const Catalog& catalog, RowSink sink, Timestamp candles_before) const {
    Row row;
    const auto emit_all = [&](Table table, const auto& records) {
        for (const auto& record : records) {
            encode(record, catalog, row);
            sink(table, row);
        }
    };
    emit_all(Table::orders, orders_);
    emit_all(Table::trades, trades_);
    emit_all(Table::transfers, transfers_);

    std::vector<Row> candles;
    for (const auto& [key, open] : candles_) {
        if (open.changed && key.first < candles_before) encode(open.candle, catalog, candles.emplace_back());
    }
    std::ranges::sort(candles);
    for (Row& candle : candles) sink(Table::candles, candle);
}

void Recorder::clear(Timestamp candles_before) {
    clear_records(orders_);
    clear_records(trades_);
    clear_records(transfers_);
    if (candles_.empty()) return;
    const Timestamp over_before = std::min(candles_before, candles_.rbegin()->first.first);
    candles_.erase(candles_.begin(), candles_.lower_bound({over_before, MarketId::none}));
    for (auto& [key, open] : candles_) open.changed = open.changed && key.first >= candles_before;
}

}  // namespace pitside::venue::history

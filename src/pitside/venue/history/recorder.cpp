#include "pitside/venue/history/recorder.hpp"

#include <algorithm>

#include "pitside/base/overloaded.hpp"
#include "pitside/venue/history/audit/operations.hpp"
#include "pitside/venue/history/backlog.hpp"

namespace pitside::venue::history {
namespace {

void emit_all(Table table, const auto& records, const Catalog& catalog, RowSink sink) {
    Row row;
    for (const auto& record : records) {
        encode(record, catalog, row);
        sink(table, row);
    }
}

}  // namespace

ValuedTrade Valuer::value(const Catalog& catalog, const PastTrade& trade) {
    const Terms& market = terms(catalog, trade.market);
    return {trade, market.base, market.quote, market.valuation.quote(trade.price, trade.qty)};
}

const Valuer::Terms& Valuer::terms(const Catalog& catalog, MarketId market) {
    const auto index = static_cast<std::size_t>(market);
    if (index >= markets_.size()) markets_.resize(index + 1);
    std::optional<Terms>& known = markets_[index];
    if (known) return *known;
    const Market& found = *catalog.market(market);
    return known.emplace(Terms{found.base, found.quote, {found, catalog.base_of(found), *catalog.asset(found.quote)}});
}

void Recorder::record(const Core& core, const Command& command, Outcome outcome, const Effects& effects) {
    for_each_record(core, command, outcome, effects, [&](const Storable auto& row) { add(core.catalog(), row); });
}

void Recorder::record(const Catalog& catalog, std::span<const Record> records) {
    const auto keep = [&](const Storable auto& row) { add(catalog, row); };
    for (const Record& each : records) std::visit(Overloaded{keep, Ignore<OrderUpdate>{}}, each);
}

void Recorder::add(const Catalog& catalog, const PastTrade& trade) {
    add_to_candle(catalog, trades_.emplace_back(valuer_.value(catalog, trade)));
}

void Recorder::reopen(const Candle& candle) { candles_[{candle.start, candle.market}] = {candle}; }

void Recorder::foresee_bust(const Row& bust) {
    foreseen_busts_.emplace(integer_of(bust[column_index(Table::busts, "number")]),
                            text_of(bust[column_index(Table::busts, "market")]));
}

void Recorder::add_to_candle(const Catalog& catalog, const ValuedTrade& valued) {
    const PastTrade& trade = valued.trade;
    if (!foreseen_busts_.empty() &&
        foreseen_busts_.contains({trade.number, std::string{catalog.market(trade.market)->name.view()}})) {
        return;
    }
    const Timestamp start = minute_of(trade.place.time);
    auto& [candle, changed] = candles_[{start, trade.market}];
    changed = true;
    candle.start = start;
    candle.add(candle_of(trade, start, valuer_.valuation(catalog, trade.market)));
}

void Recorder::emit(const Catalog& catalog, RowSink sink, Timestamp candles_before) const {
    emit_all(Table::orders, orders_, catalog, sink);
    emit_all(Table::trades, trades_, catalog, sink);
    emit_others(catalog, sink, candles_before);
}

void Recorder::emit_others(const Catalog& catalog, RowSink sink, Timestamp candles_before) const {
    emit_all(Table::transfers, transfers_, catalog, sink);
    emit_all(Table::postings, postings_, catalog, sink);
    emit_all(Table::liquidations, liquidations_, catalog, sink);
    emit_all(Table::fundings, fundings_, catalog, sink);
    emit_all(Table::busts, busts_, catalog, sink);
    emit_all(Table::operations, operations_, catalog, sink);
    std::vector<Row> candles;
    for (const auto& [key, open] : candles_) {
        if (open.changed && key.first < candles_before) encode(open.candle, catalog, candles.emplace_back());
    }
    std::ranges::sort(candles);
    for (Row& candle : candles) sink(Table::candles, candle);
}

void Recorder::clear(Timestamp candles_before) {
    const bool is_quiet = size() < quiet_batch;
    clear_after_burst(orders_, is_quiet);
    clear_after_burst(trades_, is_quiet);
    clear_after_burst(transfers_, is_quiet);
    clear_after_burst(postings_, is_quiet);
    clear_after_burst(liquidations_, is_quiet);
    clear_after_burst(fundings_, is_quiet);
    clear_after_burst(busts_, is_quiet);
    clear_after_burst(operations_, is_quiet);
    if (candles_.empty()) return;
    const Timestamp over_before = std::min(candles_before, candles_.rbegin()->first.first);
    candles_.erase(candles_.begin(), candles_.lower_bound({over_before, MarketId::none}));
    for (auto& [key, open] : candles_) open.changed = open.changed && key.first >= candles_before;
}

}  // namespace pitside::venue::history

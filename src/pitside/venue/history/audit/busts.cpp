#include "pitside/venue/history/audit/busts.hpp"

#include "pitside/venue/history/recorder.hpp"

namespace pitside::venue::history {

Result<std::set<std::uint64_t>> read_busted(ReadPage read, std::string_view market) {
    const auto page = read({.table = Table::busts, .market = std::string{market}, .limit = SIZE_MAX});
    if (!page) return page.error();
    const std::size_t number = column_index(Table::busts, "number");
    std::set<std::uint64_t> numbers;
    for (const Row& row : page->rows) numbers.insert(static_cast<std::uint64_t>(integer_of(row[number])));
    return numbers;
}

Result<std::vector<PastTrade>, Unanswered> search_standing_trades(Query query, const TailView<PastTrade>& tail,
                                                                  const StoredRows& stored) {
    const auto busted = read_busted(stored.read, stored.catalog.market(query.market)->name.view());
    if (!busted) return Unanswered{false, busted.error().message};
    const std::size_t limit = query.paging.limit == 0 ? Paging::max_limit : query.paging.limit;
    query.paging.limit = static_cast<std::uint32_t>(limit + busted->size());
    auto found = search(query, tail, stored);
    if (!found) return found;
    std::erase_if(*found, [&](const PastTrade& trade) { return busted->contains(trade.number); });
    found->resize(std::min(found->size(), limit));
    return found;
}

void foresee_busts(Store& store, Sequence up_to, Recorder& recorder) {
    for (Scan scan{store, {.table = Table::busts, .up_to_seq = up_to}}; scan.peek() != nullptr; scan.pop()) {
        recorder.foresee_bust(*scan.peek());
    }
}

Row candle_key_of(const Row& bust) {
    const Timestamp traded{Duration{integer_of(bust[column_index(Table::busts, "trade_time")])}};
    return {minute_of(traded).time_since_epoch().count(), bust[column_index(Table::busts, "market")]};
}

Result<std::optional<Candle>> remake_candle(ReadPage read, const Catalog& catalog, const Row& key) {
    const Timestamp start{Duration{integer_of(key[0])}};
    const auto selection_of = [&](Table table) {
        return Selection{.table = table,
                         .after = key_at(table, start),
                         .before = key_at(table, start + std::chrono::minutes{1}),
                         .market = std::string{text_of(key[1])},
                         .limit = 4096};
    };
    const auto stored = read(selection_of(Table::candles));
    if (!stored) return stored.error();
    if (stored->rows.empty()) return std::optional<Candle>{};
    Candle old;
    if (Status decoded = decode(stored->rows.front(), catalog, old); !decoded) return decoded.error();
    const auto busted = read_busted(read, text_of(key[1]));
    if (!busted) return busted.error();

    Valuer valuer;
    Candle candle{.start = start};
    std::uint64_t found = 0;
    for (Selection trades = selection_of(Table::trades);;) {
        const auto page = read(trades);
        if (!page) return page.error();
        if (page->rows.empty()) break;
        trades.after = key_of(Table::trades, page->rows.back());
        for (const Row& row : page->rows) {
            ValuedTrade valued;
            if (Status decoded = decode(row, catalog, {}, valued); !decoded) return decoded.error();
            const PastTrade& trade = valued.trade;
            found += trade.number >= old.first_trade && trade.number <= old.last_trade() ? 1 : 0;
            if (!busted->contains(trade.number))
                candle.add(candle_of(trade, start, valuer.valuation(catalog, trade.market)));
        }
    }
    return found == old.trades + old.busted ? std::optional{candle} : std::nullopt;
}

}  // namespace pitside::venue::history

#include "pitside/venue/history/audit/trade_lookup.hpp"

namespace pitside::venue::history {
namespace {

struct WantedTrade {
    std::uint64_t number = 0;
    /// Empty if it is not found.
    Row row;
};

Status read_trade(const StoredRows& stored, MarketId market, WantedTrade& wanted) {
    if (wanted.number == 0) return {};
    auto page = stored.read({.table = Table::trades,
                             .market = std::string{stored.catalog.market(market)->name.view()},
                             .from_number = wanted.number,
                             .limit = 1});
    if (!page) return page.error();
    if (page->rows.empty()) return {};
    Row& row = page->rows.front();
    // One that is about to be pruned could not be taken out of its candle.
    if (integer_of(row[column_index(Table::trades, "number")]) == static_cast<std::int64_t>(wanted.number) &&
        place_of(row).time >= page->kept_from) {
        wanted.row = std::move(row);
    }
    return {};
}

FoundBust bust_from(const Catalog& catalog, const WantedTrade& busted, const WantedTrade& previous) {
    if (busted.row.empty()) return std::optional<BustTrade>{};
    ValuedTrade trade;
    ValuedTrade before;
    Status decoded = decode_whole(busted.row, catalog, trade);
    if (decoded && !previous.row.empty()) decoded = decode_whole(previous.row, catalog, before);
    if (!decoded) return decoded.error();
    return std::optional{BustTrade{trade.trade, previous.number, before.trade.price}};
}

}  // namespace

void look_up_bust(HistoryClient& history, const Core& core, MarketId market, std::uint64_t number, Sequence as_of,
                  std::function<void(const FoundBust&)> found) {
    std::uint64_t previous = number - 1;
    while (previous != 0 && core.is_busted(market, previous)) --previous;
    const auto wanted =
        std::make_shared<std::pair<WantedTrade, WantedTrade>>(WantedTrade{number}, WantedTrade{previous});
    const auto read_both = [wanted, market](const StoredRows& stored) -> Result<bool> {
        Status read = read_trade(stored, market, wanted->first);
        if (read) read = read_trade(stored, market, wanted->second);
        return read ? Result<bool>{false} : read.error();
    };
    history.run(AccountId::fees, as_of, read_both, [wanted, &core, found = std::move(found)](const Status& status) {
        found(status ? bust_from(core.catalog(), wanted->first, wanted->second) : status.error());
    });
}

}  // namespace pitside::venue::history

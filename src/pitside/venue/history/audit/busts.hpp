#pragma once

#include <set>

#include "pitside/venue/history/search.hpp"

// What a bust does to the reading of trades and candles. The trade's own row stays.
namespace pitside::venue::history {

using ReadPage = FunctionRef<Result<Page>(const Selection&)>;

/// The numbers of a market's busted trades.
[[nodiscard]] Result<std::set<std::uint64_t>> read_busted(ReadPage read, std::string_view market);

/// As `search`, for one market, without its busted trades.
[[nodiscard]] Result<std::vector<PastTrade>, Unanswered> search_standing_trades(Query query,
                                                                                const TailView<PastTrade>& tail,
                                                                                const StoredRows& stored);

/// Tells the recorder of each stored bust up to that command. Throws if the store fails.
void foresee_busts(Store& store, Sequence up_to, Recorder& recorder);

/// The key of the candle that a row of `busts` changes.
[[nodiscard]] Row candle_key_of(const Row& bust);

/// The stored candle with this key, made again from the trades that stand: with none, it has no trades. Nothing if some
/// of that minute's trades have been pruned.
[[nodiscard]] Result<std::optional<Candle>> remake_candle(ReadPage read, const Catalog& catalog, const Row& key);

}  // namespace pitside::venue::history

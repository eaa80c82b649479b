#pragma once

#include "pitside/venue/history/client.hpp"

namespace pitside::venue::history {

/// Nothing if history does not have the trade.
using FoundBust = Result<std::optional<BustTrade>>;

/// Fills in the command that busts one of a market's trades, but for its `why`. The trade was made by command `as_of`.
/// `found` is called in a later turn.
void look_up_bust(HistoryClient& history, const Core& core, MarketId market, std::uint64_t number, Sequence as_of,
                  std::function<void(const FoundBust&)> found);

}  // namespace pitside::venue::history

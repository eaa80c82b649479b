#pragma once

#include "pitside/model/candle.hpp"
#include "pitside/venue/history/client.hpp"

namespace pitside::venue {

/// Reads a stretch of one market's trades back from history, a page at a time, so that other queries get their turn.
/// By the trades' numbers it knows where the stored minutes end and single trades must go on. Busted ones are left out.
struct CandleBackfill {
    MarketId market{};
    Valuation valuation;
    /// The stretch starts after this trade, and with the minute or second `from`.
    std::uint64_t after_trade = 0;
    Timestamp from{};
    /// It ends with this trade, or before `to` if that is sooner.
    std::uint64_t last_trade = 0;
    Timestamp to = Timestamp::max();
    /// Whether whole minutes may stand for their trades.
    bool by_minutes = true;

    /// For a stored minute that goes on beyond `last_trade`. It may return a later trade for the stretch to end with,
    /// which spares reading that minute trade by trade.
    std::function<std::optional<std::uint64_t>(const Candle& minute)> extend;

    /// Is given each piece, oldest first. It returns false to hear no more, and then `done` is not called.
    std::function<bool(const Candle&)> take;
    std::function<void(const Status&)> done;

    void start(HistoryClient& history) &&;
};

}  // namespace pitside::venue

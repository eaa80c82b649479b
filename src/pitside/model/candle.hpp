#pragma once

#include <algorithm>

#include "pitside/base/time.hpp"
#include "pitside/model/valuation.hpp"

namespace pitside {

/// The trades of one market in a stretch of time.
struct Candle {
    /// A volume stops here, beyond a million of the largest trades that there can be.
    static constexpr Units max_volume{Int128{1} << 122};

    Timestamp start{};
    MarketId market{};
    Ticks open;
    Ticks high;
    Ticks low;
    Ticks close;
    Units volume;
    Units quote_volume;
    Units taker_buy_volume;
    Units taker_buy_quote_volume;
    std::uint64_t first_trade = 0;
    std::uint64_t trades = 0;
    /// The trades between its first and its last that it leaves out.
    std::uint64_t busted = 0;

    [[nodiscard]] std::uint64_t last_trade() const noexcept { return first_trade + trades + busted - 1; }

    /// Takes in trades that came after its own. It keeps its `start`.
    void add(const Candle& later) noexcept {
        if (later.trades == 0) return;
        if (trades == 0) {
            market = later.market;
            first_trade = later.first_trade;
            open = high = low = later.open;
        } else if (first_trade != 0 && later.first_trade > last_trade()) {
            busted += later.first_trade - last_trade() - 1;
        }
        high = std::max(high, later.high);
        low = std::min(low, later.low);
        close = later.close;
        const auto sum = [](Units a, Units b) { return a + b < max_volume ? a + b : max_volume; };
        volume = sum(volume, later.volume);
        quote_volume = sum(quote_volume, later.quote_volume);
        taker_buy_volume = sum(taker_buy_volume, later.taker_buy_volume);
        taker_buy_quote_volume = sum(taker_buy_quote_volume, later.taker_buy_quote_volume);
        trades += later.trades;
        busted += later.busted;
    }
};

/// Of one `Trade` or `PastTrade`, which happened at `time`.
[[nodiscard]] Candle candle_of(const auto& trade, Timestamp time, const Valuation& valuation) noexcept {
    const Units base = valuation.base(trade.qty);
    const Units quote = valuation.quote(trade.price, trade.qty);
    const bool buys = trade.taker_side == Side::buy;
    return {.start = time,
            .market = trade.market,
            .open = trade.price,
            .high = trade.price,
            .low = trade.price,
            .close = trade.price,
            .volume = base,
            .quote_volume = quote,
            .taker_buy_volume = buys ? base : Units{},
            .taker_buy_quote_volume = buys ? quote : Units{},
            .first_trade = trade.number,
            .trades = 1};
}

}  // namespace pitside

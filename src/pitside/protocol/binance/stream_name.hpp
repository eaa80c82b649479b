#pragma once

#include <string>

#include "pitside/protocol/binance/interval.hpp"

namespace pitside::binance {

/// What a name such as `btcusd@depth5@100ms` asks for.
struct StreamName {
    enum class Kind : std::uint8_t {
        trade,
        aggregate,
        top,
        diff_depth,
        partial_depth,
        kline,
        ticker,
        mini_ticker,
        rolling_ticker,
        average_price
    };

    [[nodiscard]] static std::optional<StreamName> parse(std::string_view name);

    Kind kind{};
    /// In lower case. It is empty for the tickers of all markets.
    std::string symbol;
    /// Every 100 ms, and not every second.
    bool is_fast = false;
    std::size_t levels = 0;
    Interval interval;
    Duration window = std::chrono::hours{24};
};

/// A symbol as streams spell it.
[[nodiscard]] std::string stream_symbol(std::string_view symbol);

}  // namespace pitside::binance

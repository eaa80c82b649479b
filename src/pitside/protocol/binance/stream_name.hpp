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
        liquidations,
        diff_depth,
        partial_depth,
        kline,
        ticker,
        mini_ticker,
        rolling_ticker,
        average_price,
        mark
    };

    [[nodiscard]] static std::optional<StreamName> parse(std::string_view name, bool is_futures = false);

    /// The first part of the path at which USD-M serves it.
    [[nodiscard]] std::string_view futures_path() const noexcept;

    Kind kind{};
    /// In lower case. It is empty for a stream of all markets.
    std::string symbol;
    /// Between two messages of a periodic stream.
    Duration period = std::chrono::seconds{1};
    std::size_t levels = 0;
    Interval interval;
    Duration window = std::chrono::hours{24};
};

/// A symbol as streams spell it.
[[nodiscard]] std::string stream_symbol(std::string_view symbol);

}  // namespace pitside::binance

#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "pitside/base/time.hpp"

namespace pitside::binance {

/// How time is cut into klines, which are numbered from the one that began with 1970. A week starts on Monday.
struct Interval {
    std::string_view name;
    /// Zero for a calendar month.
    Duration length{};
    /// How far ahead of UTC the days begin.
    Duration zone{};

    /// "1s", "15m", "1M" and so on.
    [[nodiscard]] static std::optional<Interval> parse(std::string_view name) noexcept;

    [[nodiscard]] std::int64_t index_of(Timestamp time) const noexcept;
    [[nodiscard]] Timestamp start_of(std::int64_t index) const noexcept;

    /// The longest step that every kline's start is a multiple of.
    [[nodiscard]] Duration grain() const noexcept;
};

/// "8", "-1:00" or "+05:45", from -12:00 to +14:00.
[[nodiscard]] std::optional<Duration> parse_zone(std::string_view text) noexcept;

/// A rolling ticker's window: 1m to 59m, 1h to 23h, or 1d to 7d.
[[nodiscard]] std::optional<Duration> parse_window(std::string_view text) noexcept;

}  // namespace pitside::binance

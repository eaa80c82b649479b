#pragma once

#include <cstdint>

#include "pitside/base/time.hpp"

namespace pitside::binance {

[[nodiscard]] constexpr std::int64_t milliseconds_of(Timestamp time) noexcept {
    return std::chrono::floor<std::chrono::milliseconds>(time).time_since_epoch().count();
}

/// How the API is spoken with one client.
struct Dialect {
    bool in_microseconds = false;
    /// It takes only what Binance takes, and does not make a client's life easier than Binance does.
    bool is_strict = false;
    /// It is USD-M's API, for the perpetual markets, and not spot's.
    bool is_futures = false;

    /// Since 1970, in the client's unit.
    [[nodiscard]] constexpr std::int64_t count(Timestamp time) const noexcept {
        if (!in_microseconds) return milliseconds_of(time);
        return std::chrono::floor<std::chrono::microseconds>(time).time_since_epoch().count();
    }

    friend bool operator==(const Dialect&, const Dialect&) = default;
};

}  // namespace pitside::binance

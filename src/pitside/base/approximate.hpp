#pragma once

#include <cmath>

#include "pitside/base/decimal.hpp"
#include "pitside/base/time.hpp"

// Floating point, for what is shown or modelled. Money that moves is never a double.
namespace pitside {

[[nodiscard]] constexpr double in_seconds(Duration duration) noexcept {
    return std::chrono::duration<double>{duration}.count();
}

[[nodiscard]] constexpr double in_microseconds(Duration duration) noexcept {
    return std::chrono::duration<double, std::micro>{duration}.count();
}

/// To the nearest nanosecond. It must be within 292 years.
[[nodiscard]] inline Duration from_seconds(double seconds) noexcept { return Duration{std::llround(seconds * 1e9)}; }

/// The value, counted in units of 10^-decimals.
[[nodiscard]] inline double approximately(Decimal value, int decimals = 0) noexcept {
    // A positive power of ten is exact, and a negative one is not.
    const auto mantissa = static_cast<double>(value.mantissa);
    const double power = std::pow(10.0, std::abs(decimals - value.scale));
    return decimals < value.scale ? mantissa / power : mantissa * power;
}

}  // namespace pitside

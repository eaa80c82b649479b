#pragma once

#include <array>
#include <optional>
#include <string>

#include "pitside/model/amounts.hpp"

// A feed's numbers are exact and need no knowledge of a market's tick or lot: each counts units of 10^-18.
namespace pitside::feed {

using Price = Amount<struct PriceUnit, Int128>;
using Quantity = Amount<struct QuantityUnit, Int128>;

template <class T>
concept Exact = std::same_as<T, Price> || std::same_as<T, Quantity>;

inline constexpr std::uint8_t decimals = 18;
inline constexpr std::int64_t units_in_one = 1'000'000'000'000'000'000;

inline constexpr auto powers_of_ten = [] {
    std::array<std::uint64_t, decimals + 1> powers{1};
    for (std::size_t exponent = 1; exponent <= decimals; ++exponent) powers[exponent] = 10 * powers[exponent - 1];
    return powers;
}();

/// Of the number that is written as `whole`, a point, and `fraction` in so many digits.
[[nodiscard]] constexpr Int128 units_of(std::uint64_t whole, std::uint64_t fraction, std::size_t digits) noexcept {
    return static_cast<Int128>(Uint128{whole} * units_in_one + fraction * powers_of_ten[decimals - digits]);
}

/// Reads what `Decimal::parse` does, within the bounds of `exactly`.
[[nodiscard]] std::optional<Int128> parse_units(std::string_view text) noexcept;

/// Nothing if it has more than 18 decimals, or is 10^19 or more in size.
template <Exact T>
[[nodiscard]] std::optional<T> exactly(Decimal value) noexcept {
    constexpr Int128 bound = Int128{units_in_one} * units_in_one * 10;
    const auto units = count_steps(value, {1, decimals});
    return units && *units < bound && *units > -bound ? std::optional{T{*units}} : std::nullopt;
}

[[nodiscard]] constexpr Decimal to_decimal(Exact auto value) noexcept { return {value.count, decimals}; }

[[nodiscard]] constexpr double to_double(Exact auto value) noexcept {
    return static_cast<double>(value.count) / static_cast<double>(units_in_one);
}

/// Plain notation with no trailing zeros.
[[nodiscard]] std::string to_string(Exact auto value) { return pitside::to_string(to_decimal(value)); }

}  // namespace pitside::feed

#pragma once

#include <fmt/format.h>

#include "pitside/base/approximate.hpp"
#include "pitside/base/measure.hpp"
#include "pitside/base/text.hpp"

// Each checks the value of one flag, and throws a `BadInput` that names the flag.
namespace pitside::cli {

template <class Value>
[[nodiscard]] Value of_flag(std::string_view flag, Result<Value> parsed) {
    if (!parsed) throw BadInput{fmt::format("{}: {}", flag, parsed.error().message)};
    return *std::move(parsed);
}

template <class Number>
Number within(std::string_view flag, Number value, std::type_identity_t<Number> least,
              std::type_identity_t<Number> most) {
    if (value >= least && value <= most) return value;
    throw BadInput{fmt::format("{} is {}, but must be from {} to {}", flag, value, least, most)};
}

/// With a unit, or a bare "0".
[[nodiscard]] inline Duration read_duration(std::string_view flag, std::string_view text) {
    return text == "0" ? Duration{} : of_flag(flag, parse_duration(text));
}

inline constexpr double most_seconds = 1e9;

[[nodiscard]] inline Duration read_seconds(std::string_view flag, double seconds) {
    return from_seconds(within(flag, seconds, 0.001, most_seconds));
}

[[nodiscard]] inline std::optional<Decimal> read_decimal(std::string_view flag,
                                                         const std::optional<std::string>& text) {
    if (!text) return std::nullopt;
    if (const auto number = Decimal::parse(*text)) return number;
    throw BadInput{fmt::format("{} {} is not a decimal", flag, quote(*text))};
}

}  // namespace pitside::cli

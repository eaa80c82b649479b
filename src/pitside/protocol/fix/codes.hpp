#pragma once

#include <string_view>

#include "pitside/model/terms.hpp"

// The character by which FIX names each value of the model's enums.
namespace pitside::fix {

constexpr std::string_view codes_of(Side) { return "12"; }
constexpr std::string_view codes_of(TimeInForce) { return "1346"; }
constexpr std::string_view codes_of(SelfTradeMode) { return "213DN"; }
constexpr std::string_view codes_of(Trigger) { return "?UD"; }
constexpr std::string_view codes_of(PositionSide) { return "BLS"; }
constexpr std::string_view codes_of(TriggerBy) { return "LM"; }

/// `?` for a value that has none.
template <class Enum>
[[nodiscard]] constexpr char code_of(Enum value) noexcept {
    const auto index = static_cast<std::size_t>(value);
    return index < codes_of(value).size() ? codes_of(value)[index] : '?';
}

/// The default for a field that is not given.
template <class Enum>
[[nodiscard]] constexpr Enum read_code(std::string_view field) noexcept {
    constexpr std::string_view codes = codes_of(Enum{});
    for (std::size_t index = 1; index < codes.size() && !field.empty(); ++index) {
        if (field.front() == codes[index]) return static_cast<Enum>(index);
    }
    return {};
}

}  // namespace pitside::fix

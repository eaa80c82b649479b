#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "pitside/base/result.hpp"

namespace pitside {

__extension__ using Int128 = __int128;
__extension__ using Uint128 = unsigned __int128;

/// An exact decimal number: mantissa / 10^scale.
struct Decimal {
    static constexpr int max_digits = 38;

    Int128 mantissa = 0;
    std::uint8_t scale = 0;

    /// Reads "12.5", "-3", ".5" or "1e-8", and drops trailing zeros. A number of more than `max_digits` digits
    /// saturates, at the largest decimal if it is whole and else at the finest, so that `count_steps` refuses it for
    /// the right reason.
    [[nodiscard]] static std::optional<Decimal> parse(std::string_view text) noexcept;

    /// Compares the representation: 1.0 differs from 1.
    friend bool operator==(const Decimal&, const Decimal&) = default;
};

enum class StepFault : std::uint8_t { not_whole, too_large };

/// `value / step`, if that is a whole number that fits. Nothing is a multiple of a step that is not positive.
[[nodiscard]] Result<Int128, StepFault> count_steps(Decimal value, Decimal step) noexcept;

/// Plain notation with no trailing zeros.
[[nodiscard]] std::string to_string(Decimal value);

/// `count` times `step` in the same notation. It is exact even where the product needs more than 128 bits.
[[nodiscard]] std::string to_string(std::int64_t count, Decimal step);

}  // namespace pitside

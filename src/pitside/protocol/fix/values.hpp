#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "pitside/base/time.hpp"

// The text of FIX's data types.
namespace pitside::fix {

[[nodiscard]] constexpr bool is_digit(char character) noexcept {
    return static_cast<unsigned char>(character - '0') < 10;
}

/// From 1 to 18 digits.
[[nodiscard]] inline std::optional<std::uint64_t> read_unsigned(std::string_view text) noexcept {
    if (text.empty() || text.size() > 18) return std::nullopt;
    std::uint64_t value = 0;
    for (const char digit : text) {
        if (!is_digit(digit)) return std::nullopt;
        value = 10 * value + static_cast<std::uint64_t>(digit - '0');
    }
    return value;
}

/// Digits with at most one point, and perhaps a minus before them.
[[nodiscard]] bool is_decimal(std::string_view text) noexcept;

/// `YYYYMMDD-HH:MM:SS`, perhaps with a point and up to 12 digits.
[[nodiscard]] bool is_timestamp(std::string_view text) noexcept;

/// Nothing also for a day that its month lacks, or a year outside 1970 to 2261.
[[nodiscard]] std::optional<Timestamp> read_timestamp(std::string_view text) noexcept;

/// A time as FIX 4.4 writes it, to the millisecond.
class TimeText {
public:
    explicit TimeText(Timestamp time = {}) noexcept { write(time); }

    /// It costs little while the millisecond stays.
    void set(Timestamp time) noexcept {
        if (time < from_ || time - from_ >= std::chrono::milliseconds{1}) write(time);
    }

    [[nodiscard]] std::string_view view() const noexcept { return {text_.data(), text_.size()}; }
    [[nodiscard]] std::string_view date() const noexcept { return view().substr(0, 8); }
    [[nodiscard]] std::string_view time_of_day() const noexcept { return view().substr(9); }

private:
    void write(Timestamp time) noexcept;

    std::array<char, 21> text_{};
    Timestamp from_;
};

}  // namespace pitside::fix

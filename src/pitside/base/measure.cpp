#include "pitside/base/measure.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "pitside/base/decimal.hpp"
#include "pitside/base/text.hpp"

namespace pitside {
namespace {

struct Unit {
    std::string_view name;
    std::int64_t size;
};

constexpr std::int64_t second = 1'000'000'000;
constexpr std::int64_t day = 86'400 * second;
constexpr std::int64_t century = 36'525 * day;

constexpr auto no_units = std::to_array<Unit>({{"", 1}});
constexpr auto size_units = std::to_array<Unit>({{"", 1},
                                                 {"B", 1},
                                                 {"KiB", 1LL << 10},
                                                 {"MiB", 1LL << 20},
                                                 {"GiB", 1LL << 30},
                                                 {"TiB", 1LL << 40},
                                                 {"kB", 1'000},
                                                 {"MB", 1'000'000},
                                                 {"GB", 1'000'000'000},
                                                 {"TB", 1'000'000'000'000}});
constexpr auto time_units = std::to_array<Unit>({{"ns", 1},
                                                 {"us", 1'000},
                                                 {"ms", 1'000'000},
                                                 {"s", second},
                                                 {"m", 60 * second},
                                                 {"min", 60 * second},
                                                 {"h", 3'600 * second},
                                                 {"d", day}});

Result<std::uint64_t> parse(std::string_view text, std::span<const Unit> units, std::int64_t most,
                            std::string_view kind) {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789."));
    const std::string_view name = text.substr(std::min(text.find_first_not_of(' ', digits.size()), text.size()));
    const auto unit =
        std::ranges::find_if(units, [&](const Unit& known) { return equal_ignoring_case(known.name, name); });
    const auto number = Decimal::parse(digits);
    const Error malformed{fmt::format("{} is not {}", quote(text), kind)};
    const Error too_large{fmt::format("{} is too large", quote(text))};
    if (!number || unit == units.end()) return malformed;

    Decimal product = *number;
    if (__builtin_mul_overflow(number->mantissa, unit->size, &product.mantissa)) return too_large;
    const auto count = count_steps(product, Decimal{1, 0});
    if (!count) return count.error() == StepFault::too_large ? too_large : malformed;
    if (*count > most) return too_large;
    return static_cast<std::uint64_t>(*count);
}

}  // namespace

Result<std::uint64_t> parse_count(std::string_view text) {
    return parse(text, no_units, INT64_MAX, "a whole number, 0 or more");
}

Result<std::uint64_t> parse_size(std::string_view text) {
    return parse(text, size_units, INT64_MAX, "a size such as 4096, 64KiB or 2GiB");
}

Result<Duration> parse_duration(std::string_view text) {
    const auto count = parse(text, time_units, century, "a duration such as 250ms, 5s, 1h or 30d");
    if (!count) return count.error();
    return Duration{*count};
}

}  // namespace pitside

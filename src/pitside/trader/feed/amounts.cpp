#include "pitside/trader/feed/amounts.hpp"

namespace pitside::feed {

std::optional<Int128> parse_units(std::string_view text) noexcept {
    // Nearly every number is a few digits, a point and a few more.
    const char* at = text.begin();
    const auto take_digits = [&](std::uint64_t& value) {
        const char* const first = at;
        for (; at != text.end() && *at >= '0' && *at <= '9'; ++at) value = 10 * value + (*at - '0');
        return static_cast<std::size_t>(at - first);
    };
    std::uint64_t whole = 0;
    std::uint64_t fraction = 0;
    const std::size_t whole_digits = take_digits(whole);
    if (at != text.end() && *at == '.') ++at;
    const std::size_t fraction_digits = take_digits(fraction);
    if (at == text.end() && whole_digits > 0 && whole_digits <= decimals && fraction_digits <= decimals) {
        return units_of(whole, fraction, fraction_digits);
    }

    const auto decimal = Decimal::parse(text);
    const auto amount = decimal ? exactly<Price>(*decimal) : std::nullopt;
    return amount ? std::optional{amount->count} : std::nullopt;
}

}  // namespace pitside::feed

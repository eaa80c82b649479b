#pragma once

#include <bit>
#include <string_view>

#include "pitside/base/bytes.hpp"
#include "pitside/trader/feed/amounts.hpp"

namespace pitside::feed {

/// Reads a message whose shape is known to the byte, eight bytes at a time, and never beyond its end. Each step returns
/// false on any surprise, after which the message is for `JsonParser`. What it takes is always valid JSON.
class Cursor {
public:
    /// The text must have at least eight bytes.
    explicit Cursor(std::string_view text) noexcept : at_{text.begin()}, end_{text.end()} {}

    [[nodiscard]] bool finished() const noexcept { return at_ == end_; }

    template <std::size_t Size>
    [[gnu::always_inline]] bool skip(const char (&literal)[Size]) noexcept {
        if (left() < Size - 1 || std::memcmp(at_, literal, Size - 1) != 0) return false;
        at_ += Size - 1;
        return true;
    }

    /// Up to the first byte that cannot stand unescaped in an ASCII string, which in a sound message is its quote.
    [[gnu::always_inline]] std::string_view word() noexcept {
        const char* const first = at_;
        for (std::size_t size = 8; size == 8; at_ += size) {
            const std::uint64_t bytes = peek();
            size = bytes_before(bytes | (bytes - each('#')) | ((bytes ^ each('\\')) - each(1)));
        }
        return {first, at_};
    }

    /// Up to 16 digits, with no leading zero.
    [[gnu::always_inline]] bool count(std::uint64_t& value) noexcept {
        const char* const first = at_;
        const std::size_t size = digits(value);
        return size == 1 || (size > 1 && *first != '0');
    }

    /// Up to 16 digits on either side of the point, for inside a string.
    [[gnu::always_inline]] bool amount(Exact auto& value) noexcept {
        std::uint64_t whole = 0;
        std::uint64_t fraction = 0;
        if (digits(whole) == 0) return false;
        const std::size_t fraction_digits = skip(".") ? digits(fraction) : 0;
        value.count = units_of(whole, fraction, fraction_digits);
        return true;
    }

private:
    static constexpr std::uint64_t each(std::uint8_t byte) noexcept { return 0x01'01'01'01'01'01'01'01U * byte; }

    /// How many bytes come before the first whose top bit is set.
    static std::size_t bytes_before(std::uint64_t marks) noexcept { return std::countr_zero(marks & each(0x80)) / 8; }

    [[nodiscard]] std::size_t left() const noexcept { return end_ - at_; }

    /// The next eight bytes, with zeros for those past the end.
    [[nodiscard, gnu::always_inline]] std::uint64_t peek() const noexcept {
        if (left() >= 8) [[likely]]
            return load<std::uint64_t>(at_);
        return finished() ? 0 : load<std::uint64_t>(end_ - 8) >> 8 * (8 - left());
    }

    [[gnu::always_inline]] std::size_t up_to_eight_digits(std::uint64_t& value) noexcept {
        const std::uint64_t bytes = peek() ^ each('0');
        const std::size_t size = bytes_before(bytes | (bytes + each(0x80 - 10)));
        if (size == 0) return 0;
        // Neighbouring digits are joined into pairs, the pairs into fours, and the fours into eight.
        value = bytes << 8 * (8 - size);
        value = (value * (10 << 8 | 1)) >> 8 & 0x00ff'00ff'00ff'00ff;
        value = (value * (100 << 16 | 1)) >> 16 & 0x0000'ffff'0000'ffff;
        value = (value * (10'000ULL << 32 | 1)) >> 32;
        at_ += size;
        return size;
    }

    [[gnu::always_inline]] std::size_t digits(std::uint64_t& value) noexcept {
        const std::size_t size = up_to_eight_digits(value);
        if (size < 8 || finished() || *at_ < '0' || *at_ > '9') return size;
        std::uint64_t rest = 0;
        const std::size_t more = up_to_eight_digits(rest);
        value = value * powers_of_ten[more] + rest;
        return size + more;
    }

    const char* at_;
    const char* end_;
};

}  // namespace pitside::feed

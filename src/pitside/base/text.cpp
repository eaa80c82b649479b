#include "pitside/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace pitside {
namespace {

constexpr std::size_t longest_quote = 80;

char lower(char c) noexcept { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t i = 1; i < row.size(); ++i) {
            const std::size_t replaced = diagonal + (lower(letter) == lower(b[i - 1]) ? 0 : 1);
            diagonal = std::exchange(row[i], std::min({replaced, row[i] + 1, row[i - 1] + 1}));
        }
    }
    return row.back();
}

}  // namespace

bool equal_ignoring_case(std::string_view a, std::string_view b) noexcept {
    return std::ranges::equal(a, b, {}, lower, lower);
}

std::string printable(std::string_view text) {
    std::string shown;
    for (const char c : text) {
        const auto byte = static_cast<unsigned char>(c);
        if (byte < 0x20 || byte == 0x7f) {
            shown += fmt::format("\\x{:02x}", byte);
        } else {
            shown += c;
        }
    }
    return shown;
}

std::string quote(std::string_view text) {
    if (text.size() <= longest_quote) return '"' + printable(text) + '"';
    std::size_t cut = longest_quote;
    while (cut > 0 && (text[cut] & 0xc0) == 0x80) --cut;  // not inside a UTF-8 character
    return '"' + printable(text.substr(0, cut)) + "...\"";
}

std::string suggestion(std::string_view word, std::span<const std::string_view> known) {
    if (known.empty() || word.size() > longest_quote) return {};
    const auto distance = [&](std::string_view other) { return edit_distance(word, other); };
    const std::string_view nearest = *std::ranges::min_element(known, {}, distance);
    if (distance(nearest) > std::min<std::size_t>(2, word.size() / 2)) return {};
    return fmt::format("; did you mean \"{}\"?", nearest);
}

}  // namespace pitside

#include "pitside/base/csv.hpp"

#include <algorithm>
#include <array>

namespace pitside {
namespace {

/// Some spreadsheets skip leading spaces, and some take the full-width signs too. A leading apostrophe is doubled, so
/// that taking one off always gives the text back.
bool needs_apostrophe(std::string_view text) noexcept {
    constexpr std::array<std::string_view, 11> starts{"=", "+", "-", "@", "\t", "\r", "'", "＝", "＋", "－", "＠"};
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

}  // namespace

void append_csv_text(std::string& line, std::string_view text) {
    // In some countries a spreadsheet splits at semicolons.
    const bool quoted = text.find_first_of(",;\"\t\r\n") != std::string_view::npos;
    if (quoted) line += '"';
    if (needs_apostrophe(text)) line += '\'';
    for (const char character : text) line.append(character == '"' ? 2 : 1, character);
    if (quoted) line += '"';
}

}  // namespace pitside

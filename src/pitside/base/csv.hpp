#pragma once

#include <string>
#include <string_view>

namespace pitside {

/// Appends a user's text as one cell, which no spreadsheet will split or run: it is quoted where that is needed, and
/// gets an apostrophe before it if it begins as a formula does.
void append_csv_text(std::string& line, std::string_view text);

}  // namespace pitside

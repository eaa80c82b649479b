#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "pitside/base/result.hpp"

namespace pitside::protocol {

/// One value as text, so that a file and a flag are read by the same code.
struct SettingText {
    /// A list of strings has commas between. What is neither, such as a date, has no text.
    enum class Shape : std::uint8_t { single, list, other };

    /// With its tables before it, as in "journal.durability".
    std::string key;
    std::string value;
    /// For an error: "pitside.toml:14", or the flag.
    std::string origin;
    Shape shape{};

    [[nodiscard]] Error error(std::string_view cause) const { return {origin + ": " + std::string{cause}}; }
};

/// The TOML parser recurses once for each part of a dotted key, with no limit of its own. This must come before it.
[[nodiscard]] Status check_nesting(std::string_view toml, std::string_view file_name);

/// Every value of a TOML file of version 1, which is that of a file with no `version`. A value may be written with or
/// without quotes. An error names `file_name` and the line.
[[nodiscard]] Result<std::vector<SettingText>> read_settings(std::string_view toml, std::string_view file_name);

}  // namespace pitside::protocol

#pragma once

#include <cstdint>
#include <string_view>

#include "pitside/base/result.hpp"
#include "pitside/base/time.hpp"

// Numbers as people write them in settings and flags.
namespace pitside {

/// A whole number, 0 or more.
[[nodiscard]] Result<std::uint64_t> parse_count(std::string_view text);

/// Bytes: "4096", "64KiB", "1.5 GiB", "2GB".
[[nodiscard]] Result<std::uint64_t> parse_size(std::string_view text);

/// "250ms", "1.5s", "30d". The unit is needed, and the longest is 100 years.
[[nodiscard]] Result<Duration> parse_duration(std::string_view text);

}  // namespace pitside

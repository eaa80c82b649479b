#pragma once

#include <cstdlib>
#include <optional>
#include <string>

namespace pitside::cli {

/// From the environment. An empty one counts as unset, as a container's cannot be unset.
[[nodiscard]] inline std::optional<std::string> variable(const char* name) {
    const char* const value = std::getenv(name);
    if (value == nullptr || *value == '\0') return std::nullopt;
    return value;
}

}  // namespace pitside::cli

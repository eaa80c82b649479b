#pragma once

#include <filesystem>
#include <vector>

#include "pitside/host/finding.hpp"

namespace pitside::host {

/// Reads the kernel's settings that bear on latency, from `proc` and `sys` under `root`. It writes nothing.
[[nodiscard]] std::vector<Finding> read_settings(const std::filesystem::path& root = "/");

}  // namespace pitside::host

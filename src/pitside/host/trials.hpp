#pragma once

#include <filesystem>

#include "pitside/base/time.hpp"
#include "pitside/host/finding.hpp"

// What can only be found by trying. None leaves a trace.
namespace pitside::host {

[[nodiscard]] Finding try_io_uring();

/// Spins on the clock for that long, and sees how long the thread is kept from it.
[[nodiscard]] Finding measure_jitter(Duration length);

/// Times synced writes to a file with no name, in the directory or else the nearest above it that exists.
[[nodiscard]] Finding measure_sync(const std::filesystem::path& directory, Duration length);

}  // namespace pitside::host

#pragma once

#include <filesystem>

#include "pitside/base/histogram.hpp"

namespace pitside::bench {

/// The least that a durable answer can cost here. A client sends 64 bytes over loopback, on schedule, and spins; a
/// server that sleeps in `read` overwrites 4 KiB of a file, synced, and replies. Timed from the scheduled send.
[[nodiscard]] Histogram measure_floor(const std::filesystem::path& file, double rate, Duration length);

/// The least that any answer can cost here: how late a loop that only reads the clock sees each moment of a schedule.
[[nodiscard]] Histogram measure_jitter(Duration interval, Duration length);

}  // namespace pitside::bench

#pragma once

#include <chrono>

namespace pitside {

using Duration = std::chrono::nanoseconds;

/// Wall time: nanoseconds since 1970. It may jump.
using Timestamp = std::chrono::time_point<std::chrono::system_clock, Duration>;

/// Monotonic time, for deadlines and intervals.
using Instant = std::chrono::time_point<std::chrono::steady_clock, Duration>;

}  // namespace pitside

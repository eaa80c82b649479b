#pragma once

#include "pitside/base/time.hpp"
#include "pitside/host/finding.hpp"

namespace pitside::host {

/// What the daemon that steers the clock, such as chronyd, has told the kernel.
struct ClockState {
    bool synchronised = false;
    /// A bound on how far the clock may be off. It grows by half a millisecond a second between corrections.
    Duration max_error{};
    Duration estimated_error{};
};

[[nodiscard]] Finding judge_clock(const ClockState& state);

/// It asks the kernel, and no time server.
[[nodiscard]] Finding check_clock();

}  // namespace pitside::host

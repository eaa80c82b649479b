#include "pitside/host/clock.hpp"

#include <fmt/core.h>
#include <sys/timex.h>

#include <cerrno>
#include <system_error>

namespace pitside::host {
namespace {

Finding clock_finding() {
    return {"clock_sync",
            "A feed's delay is measured by this clock: 2 s ahead makes books stale, and behind hides lag.",
            "sudo apt install chrony && sudo chronyc makestep  # in a container, on its host"};
}

}  // namespace

Finding judge_clock(const ClockState& state) {
    using Milliseconds = std::chrono::duration<double, std::milli>;
    // A healthy daemon that polls every 34 minutes lets the bound grow by a second.
    constexpr Duration tolerable_bound = std::chrono::milliseconds{1500};
    constexpr Duration tolerable_error = std::chrono::milliseconds{100};
    if (!state.synchronised)
        return clock_finding().judged(false, "nothing tells the kernel that the clock is synchronised");
    return clock_finding().judged(
        state.max_error <= tolerable_bound && state.estimated_error <= tolerable_error,
        fmt::format("synchronised to about {:.1f} ms, and within {:.1f} ms",
                    Milliseconds{state.estimated_error}.count(), Milliseconds{state.max_error}.count()));
}

Finding check_clock() {
    timex reading{};
    const int state = ::adjtimex(&reading);
    if (state < 0) return clock_finding().unknown("adjtimex: " + std::generic_category().message(errno));
    return judge_clock({state != TIME_ERROR, std::chrono::microseconds{reading.maxerror},
                        std::chrono::microseconds{reading.esterror}});
}

}  // namespace pitside::host

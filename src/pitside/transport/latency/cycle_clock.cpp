#include "pitside/transport/latency/cycle_clock.hpp"

#ifdef __x86_64__
#include <cpuid.h>
#endif

#include <limits>
#include <thread>

namespace pitside::transport {
namespace {

bool has_invariant_counter() noexcept {
#ifdef __x86_64__
    constexpr unsigned power_management_leaf = 0x8000'0007;
    constexpr unsigned invariant_tsc = 1U << 8;
    unsigned unused = 0;
    unsigned features = 0;
    return __get_cpuid(power_management_leaf, &unused, &unused, &unused, &features) && (features & invariant_tsc);
#else
    return false;
#endif
}

struct Reading {
    CycleClock::Cycles cycles = 0;
    CycleClock::Cycles nanoseconds = 0;
};

/// Both clocks at one moment: the tightest of several tries, as any one of them may be interrupted.
Reading read_together(const CycleClock& counter) noexcept {
    Reading best;
    auto tightest = std::numeric_limits<CycleClock::Cycles>::max();
    for (int attempt = 0; attempt < 16; ++attempt) {
        const auto before = counter.now();
        const auto nanoseconds = CycleClock::portable().now();
        const auto width = counter.now() - before;
        if (width >= tightest) continue;
        tightest = width;
        best = {before + width / 2, nanoseconds};
    }
    return best;
}

}  // namespace

CycleClock CycleClock::calibrated() noexcept {
    static const CycleClock clock = [] {
        if (!has_invariant_counter()) return portable();
        const CycleClock counter{true, 1};
        const Reading start = read_together(counter);
        std::this_thread::sleep_for(std::chrono::milliseconds{2});
        const Reading end = read_together(counter);
        if (end.cycles <= start.cycles) return portable();
        return CycleClock{true, static_cast<double>(end.nanoseconds - start.nanoseconds) /
                                    static_cast<double>(end.cycles - start.cycles)};
    }();
    return clock;
}

}  // namespace pitside::transport

#pragma once

#include <chrono>
#include <cstdint>

#include "pitside/base/time.hpp"

namespace pitside::transport {

/// A clock that is cheap to read, for short intervals on one thread.
class CycleClock {
public:
    /// A reading, or the difference of two.
    using Cycles = std::int64_t;

    /// The CPU's time-stamp counter where its rate is constant, and else `portable()`.
    /// The first call in a process takes two milliseconds to measure that rate.
    [[nodiscard]] static CycleClock calibrated() noexcept;

    /// Counts the nanoseconds of `steady_clock`.
    [[nodiscard]] static constexpr CycleClock portable() noexcept { return {false, 1}; }

    [[nodiscard]] Cycles now() const noexcept {
#ifdef __x86_64__
        if (counts_cycles_) return static_cast<Cycles>(__builtin_ia32_rdtsc());
#endif
        return Instant{std::chrono::steady_clock::now()}.time_since_epoch().count();
    }

    [[nodiscard]] Duration to_duration(Cycles cycles) const noexcept {
        return Duration{static_cast<std::int64_t>(static_cast<double>(cycles) * nanoseconds_per_cycle_)};
    }

    [[nodiscard]] bool counts_cycles() const noexcept { return counts_cycles_; }

private:
    constexpr CycleClock(bool counts_cycles, double nanoseconds_per_cycle) noexcept
        : counts_cycles_{counts_cycles}, nanoseconds_per_cycle_{nanoseconds_per_cycle} {}

    bool counts_cycles_;
    double nanoseconds_per_cycle_;
};

}  // namespace pitside::transport

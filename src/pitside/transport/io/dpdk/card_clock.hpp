#pragma once

#include <cstdint>

#include "pitside/base/time.hpp"

namespace pitside::transport::dpdk {

/// Turns a network card's timestamps, whose unit and origin are its own, into the time of day.
class CardClock {
public:
    /// All three clocks at one moment. The rate comes from the steady one, as the time of day may be stepped.
    struct Reading {
        std::uint64_t ticks = 0;
        Instant steady;
        Timestamp wall;
    };

    explicit CardClock(const Reading& first) noexcept : last_{first} {}

    void adjust(const Reading& reading) noexcept {
        if (reading.ticks > last_.ticks) {
            tick_ = (reading.steady - last_.steady) / static_cast<double>(reading.ticks - last_.ticks);
        }
        last_ = reading;
    }

    /// Only after an `adjust`. The ticks may be from before it.
    [[nodiscard]] Timestamp time_of(std::uint64_t ticks) const noexcept {
        return last_.wall + std::chrono::round<Duration>(tick_ * static_cast<std::int64_t>(ticks - last_.ticks));
    }

private:
    Reading last_;
    std::chrono::duration<double, std::nano> tick_{};
};

}  // namespace pitside::transport::dpdk

#pragma once

#include <algorithm>

#include "pitside/base/time.hpp"

namespace pitside::feed {

/// One every `interval`, of which `burst` can be saved up. An interval of zero is no limit.
struct Allowance {
    Duration interval{};
    int burst = 1;
};

/// Keeps within an allowance.
class Pace {
public:
    explicit Pace(Allowance allowance) noexcept : allowance_{allowance} {}

    /// Counts `cost` if it is allowed now. One above the burst is allowed when all is saved up.
    [[nodiscard]] bool take(Instant now, int cost = 1) noexcept {
        const Instant from = std::max(paid_until_, now);
        if (from - now > std::max(allowance_.burst - cost, 0) * allowance_.interval) return false;
        paid_until_ = from + cost * allowance_.interval;
        return true;
    }

private:
    Allowance allowance_;
    Instant paid_until_;
};

}  // namespace pitside::feed

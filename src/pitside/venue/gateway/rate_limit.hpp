#pragma once

#include <algorithm>
#include <cstdint>

#include "pitside/base/time.hpp"

namespace pitside::venue {

/// Lets through so many requests a second, and up to a second's worth at once.
class RateLimit {
public:
    /// Zero is no limit.
    explicit RateLimit(std::uint64_t per_second = 0) noexcept
        : interval_{per_second == 0 ? Duration{} : Duration{burst} / static_cast<Duration::rep>(per_second)} {}

    /// The earliest time for the next request.
    [[nodiscard]] Instant next_allowed() const noexcept { return paid_until_ + interval_ - burst; }

    void count(Instant now, std::size_t requests = 1) noexcept {
        paid_until_ = std::max(paid_until_, now) + interval_ * static_cast<Duration::rep>(requests);
    }

private:
    static constexpr std::chrono::seconds burst{1};

    Duration interval_;
    Instant paid_until_{};
};

}  // namespace pitside::venue

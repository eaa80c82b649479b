#include "pitside/transport/websocket/backoff.hpp"

#include <algorithm>

namespace pitside::transport {

Duration Backoff::next(Duration lasted, Duration retry_after, std::uint64_t random) noexcept {
    if (lasted > Duration::zero() && lasted >= options_.stable_after) ceiling_ = options_.first;
    // A ceiling of zero would never grow.
    const Duration ceiling = std::max<Duration>(std::min(ceiling_, options_.longest), std::chrono::milliseconds{1});
    ceiling_ = ceiling < options_.longest / 2 ? 2 * ceiling : options_.longest;
    const Duration half = ceiling / 2;
    return retry_after + half + Duration{random % static_cast<std::uint64_t>(half.count() + 1)};
}

}  // namespace pitside::transport

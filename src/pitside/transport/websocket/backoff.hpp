#pragma once

#include <cstdint>

#include "pitside/base/time.hpp"

namespace pitside::transport {

struct BackoffOptions {
    /// The ceiling of the first wait. It doubles with each failure, up to `longest`.
    Duration first = std::chrono::milliseconds{100};
    Duration longest = std::chrono::seconds{30};
    /// Only a connection that lasted this long brings the ceiling back to `first`.
    Duration stable_after = std::chrono::seconds{30};
};

/// How long to wait before trying again.
class Backoff {
public:
    explicit Backoff(const BackoffOptions& options) noexcept : options_{options}, ceiling_{options.first} {}

    /// A wait in the upper half of the ceiling, placed by `random`, on top of any `retry_after` that the server asked
    /// for. `lasted` is how long the connection was open: zero if it never was.
    [[nodiscard]] Duration next(Duration lasted, Duration retry_after, std::uint64_t random) noexcept;

private:
    BackoffOptions options_;
    Duration ceiling_;
};

}  // namespace pitside::transport

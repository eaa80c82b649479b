#pragma once

#include <sys/types.h>

#include "pitside/base/time.hpp"

#include "tests/support/environment.hpp"

namespace pitside::bench {

/// Eclipse iceoryx, with a daemon of its own for as long as this lives.
class Iceoryx {
public:
    /// Throws if it is not installed, or if another daemon runs.
    Iceoryx();
    Iceoryx(const Iceoryx&) = delete;
    Iceoryx& operator=(const Iceoryx&) = delete;
    ~Iceoryx();

    /// Of a `QuoteSized`, between publishers and subscribers that poll.
    [[nodiscard]] static double round_trip_ns(Duration length);

private:
    test::TemporaryDirectory home_;
    pid_t daemon_ = 0;
};

}  // namespace pitside::bench

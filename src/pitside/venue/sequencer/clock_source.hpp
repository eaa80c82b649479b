#pragma once

#include "pitside/base/time.hpp"

namespace pitside::venue {

/// Gives a node of its own another time than the real one. Commands and market data then follow it, while tokens, rate
/// limits and the age of a request stay on real time. Its owner sends a `Tick` when an expiry falls due, and makes
/// the marks and fundings.
class ClockSource {
public:
    /// The venue's time at a real one.
    [[nodiscard]] virtual Timestamp at(Timestamp real) noexcept = 0;

    /// How far ahead the time is that clients are told, and checked by.
    [[nodiscard]] virtual Duration skew() const noexcept = 0;

    /// For a request whose timestamp is `lead` ahead of real time: how much of that is due to the clock that its
    /// sender goes by, which may be the real one or the venue's.
    [[nodiscard]] virtual Duration senders_offset(Duration lead) const noexcept = 0;

protected:
    ~ClockSource() = default;
};

}  // namespace pitside::venue

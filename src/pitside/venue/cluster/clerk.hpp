#pragma once

#include <functional>
#include <optional>

#include "pitside/transport/io/loop.hpp"
#include "pitside/venue/core/core.hpp"

namespace pitside::venue {

/// The duties of whoever orders commands: it gives each its time, and adds checkpoints, and ticks for expiries.
class Clerk {
public:
    /// Appends a command with no origin and returns its number, or nothing if there is no room.
    using Append = std::function<std::optional<Sequence>(const Action&)>;

    /// `time` is that of the last command in the journal.
    Clerk(transport::Loop& loop, const Core& core, Timestamp time, Append append);

    /// The time for command `seq`. All that a turn submits had arrived when it began, and so shares one time.
    [[nodiscard]] Timestamp stamp(Sequence seq) noexcept {
        if (!clock_read_) read_clock();
        last_stamped_ = seq;
        return time_;
    }

    /// After commands were applied, and once no earlier primary's are still to be.
    void review();

private:
    void read_clock() noexcept;
    void watch_expiry();
    void on_expiry_timer();

    transport::Loop& loop_;
    const Core& core_;
    Append append_;
    Timestamp time_;
    bool clock_read_ = false;
    Sequence last_stamped_ = 0;
    Sequence next_checkpoint_ = 0;
    Timestamp watched_expiry_{};
    transport::TurnEnd turn_end_;
    transport::Timer expiry_timer_;
};

}  // namespace pitside::venue

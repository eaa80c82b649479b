#pragma once

#include <functional>
#include <optional>

#include "pitside/venue/sequencer/replica.hpp"

namespace pitside::venue {

/// The duties of whoever orders commands: it gives each its time, adds checkpoints, and ticks for expiries and
/// mass cancels, makes marks and fundings, retires an old master secret, and raises the rules.
class Timestamper {
public:
    /// Appends a command with no origin and returns its number, or nothing if there is no room.
    using Append = std::function<std::optional<Sequence>(const Action&)>;

    /// `time` and `rules` are those at the end of the journal.
    Timestamper(const Replica& replica, Timestamp time, std::uint32_t rules, Append append);

    /// The time for command `seq`. All that a turn submits had arrived when it began, and so shares one time.
    [[nodiscard]] Timestamp stamp(Sequence seq) noexcept {
        if (!clock_read_) read_clock();
        last_stamped_ = seq;
        return time_;
    }

    /// After commands were applied, and once no earlier primary's are still to be.
    void review();

    /// Appends the command for it, unless the journal has that version already. Every node must have it.
    void raise_rules(std::uint32_t version);
    /// What a node must have to read the journal to its end.
    [[nodiscard]] std::uint32_t rules() const noexcept { return rules_; }

private:
    [[nodiscard]] Timestamp time_at(const VenueClock::Reading& clock) const noexcept;
    void read_clock() noexcept;
    void append_duty();
    void append_marks();
    void watch_overlap();
    void watch_expiry();
    void on_expiry_timer();

    const VenueClock& clock_;
    const Core& core_;
    std::uint64_t memory_;
    Append append_;
    std::uint32_t rules_;
    Timestamp time_;
    /// The uptime at which it was `time_`.
    Duration time_read_at_;
    bool clock_read_ = false;
    Sequence last_stamped_ = 0;
    /// One slice is on its way at a time, so that a batch holds no more than one.
    Sequence last_duty_ = 0;
    /// Each round of marks is made from what the one before has left.
    Sequence last_mark_ = 0;
    Sequence last_retirement_ = 0;
    Sequence next_checkpoint_ = 0;
    Timestamp watched_expiry_{};
    transport::TurnEnd turn_end_;
    transport::Timer expiry_timer_;
    transport::Timer pause_timer_;
    transport::Timer mark_timer_;
    transport::Timer overlap_timer_;
};

}  // namespace pitside::venue

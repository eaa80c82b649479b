#pragma once

#include <optional>

#include "pitside/base/result.hpp"
#include "pitside/venue/sequencer/clock_source.hpp"

namespace pitside::sandbox {

/// A clock that starts at any time, runs at any speed, and can be stepped. It waits for whatever falls due, which thus
/// happens at exactly its time however busy the machine is. Only while it is plain real time does it wait for nothing.
class PracticeClock final : public venue::ClockSource {
public:
    static constexpr double greatest_speed = 10'000;
    static constexpr Timestamp earliest{std::chrono::sys_days{std::chrono::year{1990} / 1 / 1}};
    static constexpr Timestamp latest{std::chrono::sys_days{std::chrono::year{2200} / 1 / 1}};

    struct Options {
        /// By default, now.
        std::optional<Timestamp> start;
        double speed = 1;
    };

    /// With `waits`, it does so even on real time. Throws `BadInput` if the options are out of range.
    PracticeClock(const Options& options, bool waits, Timestamp real);

    /// Goes back to its start, which on real time is the present, and returns that.
    Timestamp restart(Timestamp real) noexcept;

    /// Goes on from a time that is later than its start.
    void resume_at(Timestamp time) noexcept;

    /// It goes no further than this until it is given another limit. It never goes back.
    void hold_at(Timestamp limit) noexcept { limit_ = limit; }

    /// It will run this much further as fast as its limits let it.
    void step(Duration by) noexcept;

    /// The real time that it needs to reach a later time. Nothing if it stands still.
    [[nodiscard]] std::optional<Duration> time_until(Timestamp time, Timestamp real) const noexcept;

    [[nodiscard]] double speed() const noexcept { return speed_; }
    /// It has never been set, stepped or sped up, so nothing that happens by it is meant to repeat.
    [[nodiscard]] bool is_real_time() const noexcept { return !waits_; }
    void set_skew(Duration skew) noexcept { skew_ = skew; }

    [[nodiscard]] Timestamp at(Timestamp real) noexcept override;
    [[nodiscard]] Duration skew() const noexcept override { return skew_; }
    [[nodiscard]] Duration senders_offset(Duration lead) const noexcept override;

private:
    /// Where it would be if it never waited.
    [[nodiscard]] Timestamp goal_at(Timestamp real) const noexcept;

    std::optional<Timestamp> start_;
    double speed_;
    bool always_waits_;
    bool waits_ = false;
    /// The goal was `anchor_` at the real time `anchored_at_`.
    Timestamp anchor_;
    Timestamp anchored_at_;
    Timestamp limit_;
    Timestamp reached_;
    Duration skew_{};

    /// How far it is ahead of real time, and the least and the most that it has ever been.
    Duration offset_{};
    Duration least_offset_ = Duration::max();
    Duration most_offset_ = Duration::min();
};

}  // namespace pitside::sandbox

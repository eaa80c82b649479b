#include "pitside/venue/cluster/clerk.hpp"

#include <algorithm>

#include "pitside/venue/journal/aligned_buffer.hpp"

namespace pitside::venue {
namespace {

/// A checkpoint is journalled once in this many commands.
constexpr Sequence checkpoint_interval = 1 << 16;

/// Expiries go by the wall clock, which may jump while a timer runs.
constexpr Duration longest_expiry_wait = std::chrono::seconds{1};

}  // namespace

Clerk::Clerk(transport::Loop& loop, const Core& core, Timestamp time, Append append)
    : loop_{loop},
      core_{core},
      append_{std::move(append)},
      time_{time},
      turn_end_{loop, [this] { clock_read_ = false; }},
      expiry_timer_{loop, [this] { on_expiry_timer(); }} {}

void Clerk::review() {
    watch_expiry();
    if (next_checkpoint_ == 0) next_checkpoint_ = round_up(core_.seq() + 1, checkpoint_interval);
    // Only one may be on its way, as each names the one before.
    if (core_.seq() < next_checkpoint_) return;
    if (const auto seq = append_(core_.next_checkpoint())) next_checkpoint_ = round_up(*seq, checkpoint_interval);
}

void Clerk::read_clock() noexcept {
    time_ = std::max(time_, loop_.wall_time());
    clock_read_ = true;
    turn_end_.request();
}

void Clerk::watch_expiry() {
    const std::optional<Timestamp> due = core_.next_expiry();
    if (!due || (expiry_timer_.running() && *due >= watched_expiry_)) return;
    watched_expiry_ = *due;
    // A command that is on its way with a late enough time will do the work of a tick.
    if (*due <= time_ && last_stamped_ > core_.seq()) return;
    expiry_timer_.start_after(std::clamp(*due - loop_.wall_time(), Duration{}, longest_expiry_wait));
}

void Clerk::on_expiry_timer() {
    const std::optional<Timestamp> due = core_.next_expiry();
    if (!due) return;
    if (*due > loop_.wall_time()) return watch_expiry();
    clock_read_ = false;
    if (!append_(Tick{})) expiry_timer_.start_after(longest_expiry_wait);
}

}  // namespace pitside::venue

#include "pitside/venue/sequencer/timestamper.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pitside/base/log.hpp"
#include "pitside/venue/core/rules.hpp"
#include "pitside/venue/journal/segments/aligned_buffer.hpp"
#include "pitside/venue/sequencer/default_capacity.hpp"
#include "pitside/venue/sequencer/mark_formulas.hpp"

namespace pitside::venue {
namespace {

/// A checkpoint is journalled once in this many commands.
constexpr Sequence checkpoint_interval = 1 << 16;

/// Expiries go by the venue's clock, which may be set while a timer runs.
constexpr Duration longest_expiry_wait = std::chrono::seconds{1};

/// The pace of a mass cancel. At full speed the core, its follower and history would each take a processor.
constexpr Duration time_for_a_cancel = std::chrono::microseconds{3};

constexpr Duration mark_period = std::chrono::seconds{1};

}  // namespace

Timestamper::Timestamper(const Replica& replica, Timestamp time, std::uint32_t rules, Append append)
    : clock_{replica.clock},
      core_{replica.core},
      memory_{replica.options.memory},
      append_{std::move(append)},
      rules_{rules},
      time_{time},
      time_read_at_{clock_.read().uptime},
      turn_end_{replica.loop, [this] { clock_read_ = false; }},
      expiry_timer_{replica.loop, [this] { on_expiry_timer(); }},
      pause_timer_{replica.loop, [this] { review(); }},
      mark_timer_{replica.loop, [this] { review(); }},
      overlap_timer_{replica.loop, [this] { review(); }} {}

void Timestamper::review() {
    watch_expiry();
    if (core_.seq() >= last_duty_ && !pause_timer_.running()) append_duty();
    const bool makes_marks = core_.perpetuals().has_markets() && !clock_.has_source();
    if (makes_marks && core_.seq() >= last_mark_ && !mark_timer_.running()) append_marks();
    if (!overlap_timer_.running() && core_.secret().previous) watch_overlap();
    if (next_checkpoint_ == 0) next_checkpoint_ = round_up(core_.seq() + 1, checkpoint_interval);
    // Only one may be on its way, as each names the one before.
    if (core_.seq() < next_checkpoint_) return;
    if (const auto seq = append_(core_.next_checkpoint())) next_checkpoint_ = round_up(*seq, checkpoint_interval);
}

void Timestamper::append_duty() {
    const bool lacks_shares = core_.rules_version() >= rules_of_shares && !core_.capacity().has_shares();
    if (!core_.is_closing_orders() && !lacks_shares) return;
    const auto seq = append_(core_.is_closing_orders() ? Action{Tick{}} : Action{default_capacity(core_, memory_)});
    last_duty_ = seq.value_or(0);
    pause_timer_.start_after(seq ? core_.capacity().cancel_slice.value_or(0) * time_for_a_cancel : longest_expiry_wait);
}

void Timestamper::append_marks() {
    mark_timer_.start_after(mark_period);
    read_clock();
    core_.perpetuals().visit_marks([this, now = time_](const MarkPrice& mark) {
        if (const auto command = next_mark_command(core_, mark.market, now))
            last_mark_ = append_(*command).value_or(last_mark_);
    });
}

void Timestamper::watch_overlap() {
    overlap_timer_.start_after(longest_expiry_wait);
    const SecretState secret = core_.secret();
    if (core_.seq() < last_retirement_ || time_at(clock_.read()) < secret.previous_until) return;
    last_retirement_ = append_(RetireSecret{secret.generation, Why{"its overlap has ended"}}).value_or(0);
}

void Timestamper::raise_rules(std::uint32_t version) {
    if (version <= rules_ || !append_(RaiseRules{version})) return;
    log::info(fmt::format("the rules rise from version {} to {}", rules_, version));
    rules_ = version;
}

/// Time never goes back. Where it is ahead of the clock it runs at half speed, so that it neither stands still nor
/// stays ahead.
Timestamp Timestamper::time_at(const VenueClock::Reading& clock) const noexcept {
    if (clock_.has_source()) return std::max(clock_.now(), time_);
    return std::max(clock.venue, time_ + (clock.uptime - time_read_at_) / 2);
}

void Timestamper::read_clock() noexcept {
    const VenueClock::Reading clock = clock_.read();
    time_ = time_at(clock);
    time_read_at_ = clock.uptime;
    clock_read_ = !clock_.has_source();  // which may step within a turn
    turn_end_.request();
}

void Timestamper::watch_expiry() {
    const std::optional<Timestamp> due = core_.next_expiry();
    if (!due || *due <= core_.time() || (expiry_timer_.running() && *due >= watched_expiry_)) return;
    watched_expiry_ = *due;
    // A command that is on its way with a late enough time will do the work of a tick.
    if (*due <= time_ && last_stamped_ > core_.seq()) return;
    if (clock_.has_source()) return expiry_timer_.start_after(longest_expiry_wait);
    expiry_timer_.start_after(std::clamp(*due - time_at(clock_.read()), Duration{}, longest_expiry_wait));
}

void Timestamper::on_expiry_timer() {
    if (core_.is_closing_orders()) return review();
    const std::optional<Timestamp> due = core_.next_expiry();
    if (!due) return;
    if (*due > time_at(clock_.read())) return watch_expiry();
    clock_read_ = false;
    if (!append_(Tick{})) expiry_timer_.start_after(longest_expiry_wait);
}

}  // namespace pitside::venue

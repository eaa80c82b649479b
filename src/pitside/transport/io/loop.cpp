#include "pitside/transport/io/loop.hpp"

#include <algorithm>
#include <tuple>

#include "pitside/base/metrics.hpp"

namespace pitside::transport {
namespace {

Instant deadline_after(const Loop& loop, Duration delay) {
    if (delay == Duration::max()) return Instant::max();
    const Instant now = loop.now();
    return delay < Instant::max() - now ? now + delay : Instant::max();
}

}  // namespace

bool Loop::poll(Wait wait, Duration timeout) {
    if (wait == Wait::none) return turn(Instant::min());
    const Instant deadline = deadline_after(*this, timeout);
    if (wait == Wait::block) return turn(deadline);
    while (!turn(Instant::min())) {
        if (deadline != Instant::max() && now() >= deadline) return false;
    }
    return true;
}

void Loop::run(Wait wait) {
    run_until([this] { return stopping_; }, Duration::max(), wait);
    stopping_ = false;
}

bool Loop::run_until(FunctionRef<bool()> done, Duration timeout, Wait wait) {
    const Instant deadline = deadline_after(*this, timeout);
    bool finished = done();
    while (!finished && (deadline == Instant::max() || now() < deadline)) {
        turn(wait == Wait::block ? deadline : Instant::min());
        finished = done();
    }
    flush();
    return finished;
}

bool Loop::turn(Instant deadline) {
    PITSIDE_INVARIANT(!in_turn_);
    in_turn_ = true;
    ++counters_.turns;
    bool happened = exchange(std::min(deadline, next_deadline()));
    happened |= run_timers();
    happened |= run_turn_ends();
    in_turn_ = false;
    return happened;
}

Instant Loop::next_deadline() const noexcept {
    if (!turn_ends_.empty()) return Instant::min();
    return timers_.empty() ? Instant::max() : timers_.front()->due_;
}

bool Loop::run_timers() {
    if (timers_.empty()) return false;
    timers_ran_at_ = now();
    // A timer that starts itself again in the past must not keep the turn for ever.
    const std::uint64_t started_before = timers_started_;
    bool fired = false;
    while (!timers_.empty() && timers_.front()->due_ <= timers_ran_at_ && timers_.front()->order_ < started_before) {
        Timer& timer = *timers_.front();
        remove_timer(timer);
        timer.callback_();
        fired = true;
    }
    return fired;
}

bool Loop::run_turn_ends() {
    if (turn_ends_.empty()) return false;
    std::size_t kept = 0;
    for (std::size_t index = 0; index < turn_ends_.size(); ++index) {
        TurnEnd* const task = std::exchange(turn_ends_[index], nullptr);
        if (!task) continue;
        if (task->last_turn_ == counters_.turns) {
            task->position_ = kept;
            turn_ends_[kept++] = task;
        } else {
            task->requested_ = false;
            task->last_turn_ = counters_.turns;
            task->callback_();
        }
    }
    turn_ends_.resize(kept);
    return true;
}

void Loop::add_timer(Timer& timer) {
    // However far in the past its deadline is, it goes behind those that are due already.
    timer.due_ = std::max(timer.deadline_, timers_ran_at_);
    timer.order_ = timers_started_++;
    if (!timer.running()) {
        timer.position_ = timers_.size();
        timers_.push_back(&timer);
    }
    settle_timer(timer, timer.position_);
}

void Loop::remove_timer(Timer& timer) noexcept {
    const std::size_t gap = std::exchange(timer.position_, Timer::idle);
    Timer& last = *timers_.back();
    timers_.pop_back();
    if (&last != &timer) settle_timer(last, gap);
}

/// Puts `timer` into the gap at `position`, moving the gap up or down the heap to where it belongs.
void Loop::settle_timer(Timer& timer, std::size_t position) noexcept {
    const auto earlier = [](const Timer* a, const Timer* b) {
        return std::tie(a->due_, a->order_) < std::tie(b->due_, b->order_);
    };
    const auto fill_gap_from = [&](std::size_t other) {
        timers_[position] = timers_[other];
        timers_[position]->position_ = position;
        position = other;
    };
    while (position > 0 && earlier(&timer, timers_[(position - 1) / 2])) fill_gap_from((position - 1) / 2);
    for (std::size_t child = 2 * position + 1; child < timers_.size(); child = 2 * position + 1) {
        if (child + 1 < timers_.size() && earlier(timers_[child + 1], timers_[child])) ++child;
        if (!earlier(timers_[child], &timer)) break;
        fill_gap_from(child);
    }
    timers_[position] = &timer;
    timer.position_ = position;
}

void Loop::send(SocketId socket, Bytes bytes) {
    const MutableBytes space = append(socket, bytes.size());
    if (!space.empty()) std::memcpy(space.data(), bytes.data(), bytes.size());
}

void Loop::report(MetricsPage& page) const {
    page.gauge("pitside_loop_info", "The loop's back end.", 1, {{"backend", backend_name()}});
    page.counter("pitside_loop_turns_total", "Turns of the loop.", counters_.turns);
    page.counter("pitside_loop_completions_total", "Completions or readiness events handled.", counters_.completions);
    page.counter("pitside_loop_received_bytes_total", "Bytes received from sockets.", counters_.bytes_received);
    page.counter("pitside_loop_sent_bytes_total", "Bytes sent to sockets.", counters_.bytes_sent);
    page.counter("pitside_loop_rearms_total", "Receives that were submitted again.", counters_.rearms);
    page.counter("pitside_loop_buffer_exhaustions_total", "Receives that found no free buffer.",
                 counters_.buffer_exhaustions);
    page.counter("pitside_loop_accept_failures_total", "Failures to accept, mostly for want of descriptors.",
                 counters_.accept_failures);
}

void Timer::start_at(Instant deadline) {
    deadline_ = deadline;
    loop_.add_timer(*this);
}

void Timer::start_after(Duration delay) { start_at(deadline_after(loop_, delay)); }

void Timer::cancel() noexcept {
    if (running()) loop_.remove_timer(*this);
}

void TurnEnd::enlist() {
    position_ = loop_.turn_ends_.size();
    loop_.turn_ends_.push_back(this);
    requested_ = true;
}

void TurnEnd::cancel() noexcept {
    if (std::exchange(requested_, false)) loop_.turn_ends_[position_] = nullptr;
}

}  // namespace pitside::transport

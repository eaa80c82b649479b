#include "pitside/trader/connector/link/selector.hpp"

#include <algorithm>

namespace pitside::trader {
namespace {

/// An exponential moving average over about so many samples, which begins at the first.
void add_sample(Duration& average, Duration sample, int samples) noexcept {
    sample = std::max(sample, Duration{1});
    average = average == Duration{} ? sample : average + (sample - average) / samples;
}

}  // namespace

bool ConnectionSelector::any_up() const noexcept { return std::ranges::any_of(connections_, &ConnectionStatus::up); }

void ConnectionSelector::set_up(std::size_t connection, std::string address, Instant now) {
    connections_[connection] = {std::move(address), true, {}, connections_[connection].requests};
    times_[connection] = {now, now};
}

bool ConnectionSelector::set_down(std::size_t connection) noexcept {
    return std::exchange(connections_[connection].up, false);
}

bool ConnectionSelector::is_covered(std::size_t connection) const noexcept {
    for (std::size_t other = 0; other < connections_.size(); ++other) {
        if (connections_[other].up && times_[other].opened <= times_[connection].heard) return true;
    }
    return false;
}

/// Up to twice the usual time is the venue's own jitter, which says nothing of the connection.
Duration ConnectionSelector::lateness(std::size_t connection, Duration waited) const noexcept {
    return std::max(waited - 2 * std::max(usual_answer_, connections_[connection].round_trip), Duration{});
}

std::size_t ConnectionSelector::fastest(Instant now) const noexcept {
    // One that has just opened must first show what it can do.
    constexpr Duration unmeasured = std::chrono::seconds{1};
    std::size_t best = 0;
    Duration least = Duration::max();
    for (std::size_t connection = 0; connection < connections_.size(); ++connection) {
        const ConnectionStatus& status = connections_[connection];
        if (!status.up) continue;
        Duration expected = status.round_trip == Duration{} ? unmeasured : status.round_trip;
        if (const Instant since = times_[connection].waiting_since; since < now)
            expected += lateness(connection, now - since);
        if (expected >= least) continue;
        least = expected;
        best = connection;
    }
    return best;
}

std::size_t ConnectionSelector::choose_among_several(const Request& request, Instant now) const noexcept {
    if (request.kind == Request::Kind::cancel && request.number == OrderNumber::none) {
        const std::size_t earlier = placed_by_[slot_of(request.order)];
        if (connections_[earlier].up) return earlier;
    }
    return fastest(now);
}

void ConnectionSelector::note_answer(std::size_t connection, Instant sent, Instant now) noexcept {
    if (!has_choice()) return;
    times_[connection].waiting_since = times_[connection].pinged;
    const Duration late = usual_answer_ == Duration{} ? Duration{} : lateness(connection, now - sent);
    Duration& round_trip = connections_[connection].round_trip;
    if (late > Duration{}) add_sample(round_trip, round_trip + late, 4);
    add_sample(usual_answer_, now - sent - late, 16);
}

bool ConnectionSelector::note_ping(std::size_t connection, Instant now) noexcept {
    if (!connections_[connection].up || times_[connection].pinged != Instant::max()) return false;
    times_[connection].pinged = now;
    begin_wait(connection, now);
    return true;
}

void ConnectionSelector::note_pong(std::size_t connection, Instant now) noexcept {
    if (times_[connection].pinged == Instant::max()) return;
    add_sample(connections_[connection].round_trip, now - times_[connection].pinged, 4);
    times_[connection] = {times_[connection].opened, now};
}

}  // namespace pitside::trader

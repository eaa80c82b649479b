#pragma once

#include <vector>

#include "bench/failover/served_cluster.hpp"

namespace pitside::bench {

/// What befalls the primary.
enum class Fault : std::uint8_t { sigterm, kill, sigstop, partition };

/// Orders a second. Every other one trades with the one before.
constexpr double trial_rate = 10'000;

/// Brings the primary down and back, once a round, while a client trades through the follower. Returns the longest
/// that any order of each round waited for its answer, from when it was due.
///
/// Throws if that client sees anything but a pause, if a trade is lost or doubled, if market data has a gap, if the
/// old primary answers from its old state, or if it does not get back in sync by itself.
[[nodiscard]] std::vector<Duration> run_trials(transport::Loop& loop, ServedCluster& cluster, Fault fault, int count);

}  // namespace pitside::bench

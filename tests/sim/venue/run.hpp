#pragma once

#include <cstdio>

#include "tests/sim/venue/plan.hpp"
#include "tests/sim/venue/verdict.hpp"

namespace pitside::sim {

/// Trades on one node through a storm of faults, lets it recover, and judges what happened. The same seed always gives
/// the same run. With a `diary`, the run is told there.
[[nodiscard]] Verdict run_seed(std::uint64_t seed, Shape shape = Shape::single, Plant plant = Plant::none,
                               std::FILE* diary = nullptr);

}  // namespace pitside::sim

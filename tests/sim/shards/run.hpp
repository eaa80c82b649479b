#pragma once

#include <cstdio>

#include "tests/sim/venue/plan.hpp"
#include "tests/sim/venue/verdict.hpp"

namespace pitside::sim::shards {

/// As `sim::run_seed`, for two shards behind one or two fronts, with funds moving between them.
[[nodiscard]] Verdict run_seed(std::uint64_t seed, Plant plant = Plant::none, std::FILE* diary = nullptr);

}  // namespace pitside::sim::shards

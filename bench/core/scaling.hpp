#pragma once

#include "bench/support/report.hpp"

namespace pitside::bench {

/// Resident memory for each resting order and each empty market. Call it first, before freed memory can hide any.
void measure_memory(Report& report);

/// The cases that make a careless core quadratic, each at two sizes: the time for a unit of work should hardly differ.
void measure_scaling(Report& report);

}  // namespace pitside::bench

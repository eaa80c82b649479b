#pragma once

#include "tests/sim/venue/crowd.hpp"

namespace pitside::sim {

/// Draws its victim, and how long it lasts. Each heals by itself within seconds.
void strike(Stage& stage, Fleet& fleet, Crowd& crowd, Fault fault);

}  // namespace pitside::sim

#pragma once

#include <vector>

#include "pitside/venue/core/core.hpp"

namespace pitside::fuzz {

/// It has two markets, and orders of every kind.
[[nodiscard]] venue::Core busy_core();

/// Sound commands that could follow.
[[nodiscard]] std::span<const Command> later_commands();

/// It must be able to restore what it saves, which checks its books against its balances.
void check_state(const venue::Core& core);

}  // namespace pitside::fuzz

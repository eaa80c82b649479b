#pragma once

#include <vector>

#include "pitside/model/command.hpp"
#include "pitside/model/event.hpp"

namespace pitside::test {

/// A random script of spot, or for each fourth seed of perpetuals, with an operator at work among its commands:
/// auctions, busts, adjustments, steps, fees, closed accounts, secrets and delistings. Each second one goes in slices.
[[nodiscard]] std::vector<Command> operators_day(std::uint64_t seed, int length);

/// As history would give it.
[[nodiscard]] PastTrade past_of(const Trade& trade) noexcept;

}  // namespace pitside::test

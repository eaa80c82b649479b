#pragma once

#include "pitside/venue/core/shard.hpp"

namespace pitside::venue::core {

/// Trades the orders that reach the auction's price with each other, by price and then time. Each order that closes
/// takes one from `room`. False if that ran out first.
[[nodiscard]] bool uncross(Shard& shard, MarketRecord& market, std::size_t& room);

}  // namespace pitside::venue::core

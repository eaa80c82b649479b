#pragma once

#include "pitside/venue/core/shard.hpp"

namespace pitside::venue::core {

/// After a mark or a funding: liquidates the due pools that have a position in the market. The stops that this triggers
/// are left in the queue.
void liquidate_due_pools(Shard& shard, PerpetualMarket& market);

/// Closes the positions of a market that has no orders against each other, at its mark. Each pair takes one from
/// `room`. False if that ran out first.
[[nodiscard]] bool settle_positions(Shard& shard, PerpetualMarket& market, std::size_t& room);

}  // namespace pitside::venue::core

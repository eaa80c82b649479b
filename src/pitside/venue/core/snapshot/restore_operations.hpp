#pragma once

#include "pitside/venue/core/shard.hpp"
#include "pitside/venue/core/snapshot/saved_state.hpp"

// The saved records of auctions, busts, fee rules and secrets. Each `restore` is false for one that no core could have
// written.

namespace pitside::venue::core {

[[nodiscard]] bool restore(Shard& shard, const saved::AuctionEntry& entry);
[[nodiscard]] bool restore(Shard& shard, const saved::Deferred& entry);
[[nodiscard]] bool restore(Shard& shard, const saved::RecentPrice& entry);
[[nodiscard]] bool restore(Shard& shard, const saved::Busted& entry);
[[nodiscard]] bool restore(Shard& shard, const saved::CancelingMarket& entry);
[[nodiscard]] bool restore(Shard& shard, const FeeRule& rule);
[[nodiscard]] bool restore(Shard& shard, const SecretState& secret);

/// After the last record.
[[nodiscard]] bool are_calls_whole(const Shard& shard);

}  // namespace pitside::venue::core

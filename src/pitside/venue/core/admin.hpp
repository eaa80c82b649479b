#pragma once

#include "pitside/venue/core/shard.hpp"

// The commands of an operator and of the node itself. Each returns why it was rejected, or `none`.
namespace pitside::venue::core {

[[nodiscard]] Reason carry_out(Shard& shard, const AddAsset& command);
[[nodiscard]] Reason carry_out(Shard& shard, const AddMarket& command);
[[nodiscard]] Reason carry_out(Shard& shard, const SetMarket& command);
[[nodiscard]] Reason carry_out(Shard& shard, const SetAccount& command);
[[nodiscard]] Reason carry_out(Shard& shard, const SetCapacity& command);
[[nodiscard]] Reason carry_out(Shard& shard, const Deposit& command);
[[nodiscard]] Reason carry_out(Shard& shard, const Withdraw& command);
[[nodiscard]] Reason carry_out(Shard& shard, const AddKey& command);
[[nodiscard]] Reason carry_out(Shard& shard, const RevokeKey& command);
[[nodiscard]] Reason carry_out(Shard& shard, const RaiseRules& command);
[[nodiscard]] Reason carry_out(Shard& shard, const Checkpoint& command);

}  // namespace pitside::venue::core

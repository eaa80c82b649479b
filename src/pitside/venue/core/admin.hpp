#pragma once

#include "pitside/venue/core/shard.hpp"

// The commands of an operator and of the node itself. Each returns why it was rejected, or `none`.
namespace pitside::venue::core {

[[nodiscard]] Reason carry_out(Shard& shard, const AddAsset& command);
[[nodiscard]] Reason carry_out(Shard& shard, const AddMarket& command);
[[nodiscard]] Reason carry_out(Shard& shard, const SetMarket& command);
[[nodiscard]] Reason carry_out(Shard& shard, const SetFilters& command);
Reason carry_out(Shard& shard, const SetAccount& command);
[[nodiscard]] Reason carry_out(Shard& shard, const SetCapacity& command);
[[nodiscard]] Reason carry_out(Shard& shard, const Deposit& command);
[[nodiscard]] Reason carry_out(Shard& shard, const Withdraw& command);
[[nodiscard]] Reason carry_out(Shard& shard, const AddKey& command);
[[nodiscard]] Reason carry_out(Shard& shard, const RevokeKey& command);
[[nodiscard]] Reason carry_out(Shard& shard, const SetFees& command);
[[nodiscard]] Reason carry_out(Shard& shard, const CancelMarket& command);
[[nodiscard]] Reason carry_out(Shard& shard, const Delist& command);
[[nodiscard]] Reason carry_out(Shard& shard, const Adjust& command);
[[nodiscard]] Reason carry_out(Shard& shard, const BustTrade& command);
[[nodiscard]] Reason carry_out(Shard& shard, const ChangeSecret& command);
Reason carry_out(Shard& shard, const RetireSecret& command);
[[nodiscard]] Reason carry_out(Shard& shard, const RaiseRules& command);
[[nodiscard]] Reason carry_out(Shard& shard, const Checkpoint& command);

// Null if there is none. A name that is not valid is never looked at, as its length cannot be trusted.
[[nodiscard]] const Asset* find_asset(const Shard& shard, const Symbol& name) noexcept;
[[nodiscard]] MarketRecord* find_market(const Shard& shard, const Symbol& name) noexcept;
[[nodiscard]] AccountRecord* find_account(const Shard& shard, const Name& name) noexcept;

/// Null if it is new and there is no room for it.
[[nodiscard]] AccountRecord* find_or_open_account(Shard& shard, const Name& name);

/// Brings free funds into the shard, or with a negative amount takes them out.
void move_funds(Shard& shard, AccountRecord& account, AssetId asset, Units amount, const Name& reference,
                FundsCause cause = FundsCause::external);

/// It names a tier, or an account and a market that exist.
[[nodiscard]] Reason put_fee_rule(Shard& shard, const FeeRule& rule);

void revoke_keys(Shard& shard, FunctionRef<bool(const Key&)> is_meant);

}  // namespace pitside::venue::core

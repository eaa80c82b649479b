#pragma once

#include <cstdint>

#include "pitside/base/inline_string.hpp"

namespace pitside {

/// A shard's number. A venue that is not divided is shard 0.
using ShardId = std::uint8_t;

// A core numbers assets, markets and accounts from 1, in the order in which they were added. Across shards, only their
// names agree.
enum class AssetId : std::uint32_t { none };
enum class MarketId : std::uint32_t { none };
enum class AccountId : std::uint32_t { none, fees };

/// The sequence number of the command that opened the session, and so never reused.
enum class SessionId : std::uint64_t { none };

/// Chosen at random by the gateway, so that no key of one venue fits another. `root` is the node's own admin key, which
/// is in no journal.
enum class KeyId : std::uint64_t { none, root };

/// The venue's rising number for an order: the shard in bits 45 to 52, above a count from 1. A JavaScript number
/// holds it exactly.
enum class OrderNumber : std::uint64_t { none };

constexpr int order_count_bits = 45;

[[nodiscard]] constexpr ShardId shard_of(OrderNumber number) noexcept {
    return static_cast<ShardId>(static_cast<std::uint64_t>(number) >> order_count_bits);
}

/// A command's place in the journal, from 1.
using Sequence = std::uint64_t;

/// The client's own name for an order: 1 to 36 of `A-Z a-z 0-9 . _ : / -`.
using ClientId = InlineString<36>;

/// The name of an asset or a market: UTF-8 with no control characters or spaces.
using Symbol = InlineString<31>;

/// The name of an account, or a deposit's reference: UTF-8 with no control characters.
using Name = InlineString<63>;

/// Why an operator gave a command, for history: UTF-8 with no control characters.
using Why = InlineString<160>;
/// The 32 bytes of an Ed25519 public key. Empty for an API key that signs with a secret.
using PublicKey = InlineString<32>;

}  // namespace pitside

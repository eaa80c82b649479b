#pragma once

#include <optional>

#include "pitside/venue/core/core.hpp"

// How a node makes a perpetual's marks and funding rates from its index prices and its book. The results are
// journalled, so these formulas are no part of the rules. docs/perpetuals.md gives them.

namespace pitside::venue {

/// The command that the market needs now: its funding, a mark, or the flag that its mark is stale. A market that has
/// never had an index price needs none.
[[nodiscard]] std::optional<Action> next_mark_command(const Core& core, MarketId market, Timestamp now);

/// The same for a perpetual, as if this index price had just been posted.
[[nodiscard]] std::optional<Action> next_mark_command(const Core& core, MarketId market, Timestamp now, Decimal index);

/// What the market would be funded at if its interval ended now, or while that has no sample what it last was.
[[nodiscard]] FineRate expected_funding_rate(const Core& core, MarketId market);

/// The most that a node funds at, either way.
[[nodiscard]] FineRate funding_cap(const MarginTier& first_tier) noexcept;

}  // namespace pitside::venue

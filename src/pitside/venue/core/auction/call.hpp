#pragma once

#include "pitside/venue/core/shard.hpp"

// Call auctions, for spot. docs/auctions.md has the rules.

namespace pitside::venue::core {

/// Gives a market new settings, and begins, suspends or ends its call as their state says. A call whose book takes more
/// than one slice to uncross leaves the market in `auction` until ticks have finished it.
void change_market(Shard& shard, MarketRecord& market, Market settings);

/// In place of a trade that would move the price too far.
void interrupt_trading(Shard& shard, MarketRecord& market);

/// Rests an admitted order whatever its price, unless it would meet one of its own account's.
void join_call(Shard& shard, OrderRef ref);

/// Renews the market's entry among the timers.
void schedule_auction(Shard& shard, MarketRecord& market);

/// What a tick does: it publishes the indications that are due, and goes on with the calls that have ended.
void advance_auctions(Shard& shard);

}  // namespace pitside::venue::core

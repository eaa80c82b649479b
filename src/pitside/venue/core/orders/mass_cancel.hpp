#pragma once

#include <optional>

#include "pitside/venue/core/shard.hpp"

// Closing many orders at once. A command closes at most `Capacity::cancel_slice`, and leaves the rest to ticks, so that
// other commands get their turn in between.
namespace pitside::venue::core {

/// Whether a mass cancel takes the orders in halted markets.
enum class Halted : bool { not_those, too };

// The first slice is the oldest orders.
void cancel_orders(Shard& shard, AccountRecord& account, Halted halted);
void cancel_orders(Shard& shard, AccountMarketRef owner);

/// In a delisted perpetual, it goes on to settle the positions.
void cancel_orders(Shard& shard, MarketRecord& market);
/// `room` is what is left of the command's slice.
void cancel_orders(Shard& shard, SessionRecord& session, std::size_t& room);

/// Before a command, if any order is due. `before` is the time of the command before.
void expire_orders(Shard& shard, Timestamp before);

/// What a tick does.
void close_next_slice(Shard& shard);

[[nodiscard]] bool is_canceling(const Shard& shard, AccountId account) noexcept;

/// Whether the time of the order, or of its other leg, has come. It then trades no more, though it may still be open.
[[nodiscard]] bool is_overdue(const Shard& shard, const OrderRecord& order) noexcept;

/// What a later slice will close the order as. Such an order may not enter again, which would let it escape.
[[nodiscard]] std::optional<CloseReason> pending_close_of(const Shard& shard, OrderRef ref) noexcept;

[[nodiscard]] inline bool is_closing_orders(const Shard& shard) noexcept {
    return !shard.pending_cancels.empty() || shard.orders.expiries.due(shard.now) != OrderRef::none;
}

[[nodiscard]] inline bool is_being_closed(const Shard& shard, OrderRef ref) noexcept {
    return is_closing_orders(shard) && pending_close_of(shard, ref);
}

}  // namespace pitside::venue::core

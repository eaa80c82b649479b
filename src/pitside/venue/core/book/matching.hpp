#pragma once

#include "pitside/venue/core/clearing/perpetual/orders.hpp"
#include "pitside/venue/core/orders/lifecycle.hpp"

namespace pitside::venue::core {

/// Trades an admitted order with the book, and then rests or closes it. The stops that its trades meet enter next, and
/// those that their trades meet, until there are none. `tag` is that of its id.
void sweep(Shard& shard, OrderRef ref, Tag tag);

/// The same for a liquidation's order, but the stops that it meets are left in the queue.
void sweep_alone(const PerpetualOrder& order);

/// Queues the stops that a new mark meets.
void trigger_mark_stops(Shard& shard, PerpetualMarket& market);

/// Makes a price the last, and queues the stops that it meets.
void follow_spot_price(Shard& shard, MarketRecord& market, Ticks price);

// Each enters the queued stops, and those that their trades meet. A market in a call keeps them for its end.
void enter_spot_stops(Shard& shard);
void enter_perpetual_stops(Shard& shard);

template <class Handle>
void enter(const Handle& order, Tag tag) {
    if constexpr (Handle::has_positions && !Handle::is_plain) fit_to_position(order);
    if (order.can_rest() && order.market.state != MarketState::auction &&
        !order.market.book.would_take(order.side, order->price)) [[likely]]
        return rest(order);
    sweep(order.shard, order.ref, tag);
}

}  // namespace pitside::venue::core

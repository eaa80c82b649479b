#pragma once

#include <compare>

#include "pitside/model/order.hpp"

// What a venue remembers of orders that have closed, and of trades.
namespace pitside {

/// Where an event stands in the venue's history. Time never goes back, so places sort as the journal does, and a place
/// with only a time lies just before all that happened at that time.
struct Place {
    Timestamp time{};
    Sequence seq = 0;
    /// Counts the command's events from 0.
    std::uint32_t event = 0;

    friend constexpr auto operator<=>(const Place&, const Place&) = default;

    PITSIDE_FIELDS(time, seq, event)
};

/// Which stretch of history is wanted. To go on, put the last row's place in `after`, or in `before` if newest first.
struct Paging {
    static constexpr std::uint32_t max_limit = 1000;

    Place after;
    /// Zero is no bound.
    Place before;
    bool newest_first = false;
    /// Zero is `max_limit`.
    std::uint32_t limit = 0;

    PITSIDE_FIELDS(after, before, newest_first, limit)
};

struct PastOrder {
    Place place;
    CloseReason reason{};
    Order order;

    PITSIDE_FIELDS(place, reason, order)
};

/// One side of a past trade.
struct Party {
    AccountId account{};
    AssetId fee_asset{};
    OrderNumber order{};
    ClientId id;
    /// Negative for a rebate.
    Units fee;

    PITSIDE_FIELDS(account, order, id, fee_asset, fee)
};

struct PastTrade {
    Place place;
    MarketId market{};
    Side taker_side{};
    std::uint64_t number = 0;
    Ticks price;
    Lots qty;
    Party maker;
    Party taker;

    PITSIDE_FIELDS(place, market, number, taker_side, price, qty, maker, taker)
};

}  // namespace pitside

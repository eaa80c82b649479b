#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "pitside/base/time.hpp"
#include "pitside/model/market.hpp"
#include "pitside/venue/core/book/ladder.hpp"

namespace pitside::venue::core {

enum class AccountMarketRef : std::uint32_t;

/// A market's call, from its start until its book is uncrossed. It outlasts a halt, as the book stays crossed.
struct Auction {
    /// A resting order, unless it has closed or entered again since.
    struct Quote {
        Rank rank = 0;
        OrderRef ref{};
        std::uint64_t arrival = 0;
    };

    Indication published;
    Timestamp publishes_at{};
    /// It takes no more orders. One whose set time has come takes none either.
    bool has_ended = false;
    /// Zero until it has been found.
    Ticks price;
    /// The stops that have been triggered, in the order in which they will enter. Some may have closed.
    std::vector<OrderNumber> deferred;

    // The rest follows from other state.
    /// Its key among the `AuctionTimers`.
    std::optional<Timestamp> due;
    /// For the accounts that have entered an order in the call: a heap for each side, with the best price on top.
    std::map<std::pair<AccountMarketRef, Side>, std::vector<Quote>> quotes;
};

/// When each call next needs a tick.
using AuctionTimers = std::set<std::pair<Timestamp, MarketId>>;

}  // namespace pitside::venue::core

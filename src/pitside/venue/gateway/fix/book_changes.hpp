#pragma once

#include <unordered_map>
#include <vector>

#include "pitside/venue/core/core.hpp"

namespace pitside::venue {

/// A change of one entry of a book: a price level, or with a number an order.
struct BookChange {
    /// The values of `MDUpdateAction`.
    enum class Kind : char { added = '0', changed = '1', removed = '2' };

    Kind kind{};
    Level entry;
    OrderNumber order{};
};

/// What a command did to the resting orders of one market, as anyone may see it. An order that is added joins the back
/// of its price's queue, so one that loses its place is removed and added again.
class OrderChanges {
public:
    /// `core` has just applied the command. The changes last until the next call.
    [[nodiscard]] std::span<const BookChange> of(const Core& core, const Effects& effects, MarketId market);

private:
    struct Touched {
        OrderRef order{};
        bool was_resting = false;
        /// Counts the command's `OrderQueued` effects up to its last. Zero if it has none.
        std::size_t queued = 0;
    };

    std::vector<Touched> touched_;
    std::unordered_map<OrderRef, std::size_t> places_;
    std::vector<BookChange> changes_;
};

/// What turns one list of levels into another. In each, the bids come first, and each side's best first.
void append_differences(std::span<const Level> from, std::span<const Level> to, std::vector<BookChange>& changes);

}  // namespace pitside::venue

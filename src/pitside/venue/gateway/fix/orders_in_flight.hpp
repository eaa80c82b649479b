#pragma once

#include <algorithm>
#include <functional>
#include <optional>

#include "pitside/base/recycler.hpp"
#include "pitside/model/command.hpp"
#include "pitside/model/order.hpp"

namespace pitside::venue {

/// The terms of the orders that a session has sent and the core has yet to see, so that a replace need not wait for its
/// order.
class OrdersInFlight {
public:
    struct Terms {
        /// Whether the rest is all that there is to know of it, besides its price and quantity.
        bool is_whole = false;
        Side side{};
        TimeInForce tif{};
        SelfTradeMode stp{};
        bool post_only = false;

        /// Of a `PlaceOrder` or an `Order`.
        [[nodiscard]] static Terms of(const auto& order) noexcept {
            const bool is_whole = order.type == OrderType::limit && order.tif != TimeInForce::gtd &&
                                  !order.display_qty && !order.stop_price && !order.trailing_delta &&
                                  !order.reduce_only && order.position_side == PositionSide{};
            return {is_whole, order.side, order.tif, order.stp, order.post_only};
        }

        [[nodiscard]] Order to_order() const noexcept {
            return {.side = side, .tif = tif, .stp = stp, .post_only = post_only};
        }
    };

    /// The session's request of that number gives an order this id.
    void add(std::uint64_t request, const ClientId& id, Terms terms) {
        entries_.push_back({hash_of(id), request, terms});
    }

    /// The requests up to this one have been applied.
    void forget_through(std::uint64_t request) noexcept {
        while (!entries_.empty() && entries_.front().request <= request) entries_.pop_front();
    }

    /// Of the latest order with that id.
    [[nodiscard]] std::optional<Terms> find(const ClientId& id) const noexcept {
        const auto found = std::ranges::find(entries_.rbegin(), entries_.rend(), hash_of(id), &Entry::hash);
        return found == entries_.rend() ? std::nullopt : std::optional{found->terms};
    }

private:
    struct Entry {
        std::size_t hash = 0;
        std::uint64_t request = 0;
        Terms terms;
    };

    [[nodiscard]] static std::size_t hash_of(const ClientId& id) noexcept {
        return std::hash<std::string_view>{}(id.view());
    }

    RecycledDeque<Entry> entries_;
};

}  // namespace pitside::venue

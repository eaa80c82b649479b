#pragma once

#include <functional>
#include <map>
#include <vector>

#include "pitside/transport/io/loop.hpp"
#include "pitside/venue/gateway/binance/vocabulary.hpp"
#include "pitside/venue/shards/shards.hpp"

namespace pitside::venue::binance_gateway::futures {

/// Cancels these orders a few at a time, as the core's `CancelAll` would take an account's stops with its other orders.
/// One that has closed meanwhile is no failure. If the node goes out of sync first, `done` is not called.
void cancel_each(const ServedShard& shard, KeyId key, std::vector<CancelOrder> orders,
                 std::function<void(const std::optional<Failure>&)> done);

[[nodiscard]] inline CancelOrder cancel_of(const Order& order) noexcept {
    return {order.account, order.id, {order.number, order.market}};
}

/// The timers of `countdownCancelAll`. They are this node's own, and end with it.
class Countdowns {
public:
    /// An account's orders in one market.
    struct Orders {
        const ServedShard* shard = nullptr;
        AccountId account{};
        MarketId market{};

        friend auto operator<=>(const Orders&, const Orders&) = default;
    };

    Countdowns(transport::Loop& loop, const Shards& shards)
        : loop_{loop}, shards_{shards}, timer_{loop, [this] { expire(); }} {}

    /// Starts the countdown anew, or with zero stops it. The cancels will be this key's.
    void set(const Orders& orders, KeyId key, Duration left);

    /// For a clock that is stepped.
    void pass(Duration time);

private:
    struct Countdown {
        KeyId key{};
        Instant end;
    };

    void expire();
    void cancel(const Orders& orders, KeyId key);

    transport::Loop& loop_;
    const Shards& shards_;
    std::map<Orders, Countdown> running_;
    /// No countdown ends sooner.
    Instant next_end_ = Instant::max();
    transport::Timer timer_;
};

}  // namespace pitside::venue::binance_gateway::futures

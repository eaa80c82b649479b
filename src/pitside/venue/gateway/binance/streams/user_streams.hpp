#pragma once

#include <vector>

#include "pitside/protocol/binance/order_reports.hpp"
#include "pitside/venue/gateway/binance/streams/subscribers.hpp"

namespace pitside::venue::binance_gateway {

/// Tells each account's subscribers of its spot orders and balances.
class UserStreams {
public:
    UserStreams(const Shards& shards, Subscribers& subscribers) noexcept : shards_{shards}, subscribers_{subscribers} {}

    /// Of the command that the shard has just applied.
    void publish(const ServedShard& shard, const Effects& effects);

private:
    using Touched = std::pair<AccountId, AssetId>;
    class Publication;

    const Shards& shards_;
    Subscribers& subscribers_;
    /// The balances to report after one command: those that it changed, and both of each reported order's market.
    std::vector<Touched> touched_;
};

}  // namespace pitside::venue::binance_gateway

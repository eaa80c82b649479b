#include "pitside/venue/gateway/binance/shard_states.hpp"

namespace pitside::venue::binance_gateway {

ShardStates::ShardStates(transport::Loop& loop, const Shards& shards, MarketData& market_data)
    : served{shards}, turn_end_{loop, [this] { turn_time_.reset(); }} {
    for (const ServedShard* const shard : shards) states_.emplace_back(loop, *shard, market_data.of(*shard));
}

ShardState& ShardStates::of(std::string_view symbol) noexcept {
    const ServedShard* const shard = served.are_several() ? served.with_market(symbol) : nullptr;
    return shard == nullptr ? home() : of(*shard);
}

ShardState& ShardStates::of_perpetuals() noexcept {
    const auto found =
        std::ranges::find_if(states_, [](const ShardState& each) { return each.core().perpetuals().has_markets(); });
    return found == states_.end() ? home() : *found;
}

ShardState& ShardStates::of(OrderNumber order) noexcept {
    const ServedShard* const shard = served.find(shard_of(order));
    return shard == nullptr ? home() : of(*shard);
}

}  // namespace pitside::venue::binance_gateway

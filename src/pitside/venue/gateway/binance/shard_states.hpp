#pragma once

#include <deque>
#include <map>
#include <memory>

#include "pitside/venue/gateway/binance/last_changes.hpp"
#include "pitside/venue/gateway/binance/recent_details.hpp"
#include "pitside/venue/gateway/binance/streams/market_streams.hpp"

namespace pitside::venue::binance_gateway {

class Call;

/// New orders that have passed the filters. They count against them until their call has had its answer.
struct OrdersInFlight {
    std::weak_ptr<const Call> call;
    std::vector<PlaceOrder> orders;
};

/// What the gateway keeps for one shard.
struct ShardState {
    ShardState(transport::Loop& loop, const ServedShard& served, ShardMarketData& data)
        : shard{served},
          history{served.history()},
          market_data{data},
          market_streams{loop, served, data, false},
          futures_streams{loop, served, data, true} {}

    [[nodiscard]] MarketStreams& streams_for(Dialect dialect) noexcept {
        return dialect.is_futures ? futures_streams : market_streams;
    }

    [[nodiscard]] const Core& core() const noexcept { return shard.core(); }

    /// The answer to a request that needs the shard while it is not up.
    [[nodiscard]] Failure outage() const {
        return failures::unavailable("shard " + std::to_string(shard.number()) + " is out of reach");
    }

    const ServedShard& shard;
    HistoryClient history;
    ShardMarketData& market_data;
    MarketStreams market_streams;
    MarketStreams futures_streams;
    RecentDetails recent;
    std::map<AccountId, std::vector<OrdersInFlight>> in_flight;
    Sequence last_applied = 0;
    LastChanges last_changes;
};

/// A market of any shard.
struct PlacedMarket {
    ShardState* shard_state = nullptr;
    MarketId id{};

    [[nodiscard]] const Core& core() const noexcept { return shard_state->core(); }
    [[nodiscard]] ShardMarketData& data() const noexcept { return shard_state->market_data; }
    [[nodiscard]] const CandleSeries* series() const { return data().candles().whole(id); }

    /// It counts as halted while its shard is not up.
    [[nodiscard]] Listing listing() const noexcept {
        Listing listing = Listing::of(core().catalog(), id);
        if (!shard_state->shard.is_up()) listing.market.state = MarketState::halted;
        return listing;
    }
};

/// The state of each shard that the node serves, in the order of `Shards`.
class ShardStates {
public:
    ShardStates(transport::Loop& loop, const Shards& shards, MarketData& market_data);

    [[nodiscard]] auto begin() noexcept { return states_.begin(); }
    [[nodiscard]] auto end() noexcept { return states_.end(); }

    [[nodiscard]] ShardState& home() noexcept { return states_.front(); }
    [[nodiscard]] ShardState& of(const ServedShard& shard) noexcept {
        return states_[served.are_several() ? shard.number() : 0];
    }
    // Where no shard has the market or the order, these give the home shard's.
    [[nodiscard]] ShardState& of(std::string_view symbol) noexcept;
    [[nodiscard]] ShardState& of(OrderNumber order) noexcept;

    /// The first that has a perpetual. USD-M's API has one wallet for an asset, so it serves no other shard's.
    [[nodiscard]] ShardState& of_perpetuals() noexcept;

    [[nodiscard]] Listing listing_of(const Order& order) noexcept {
        return Listing::of(of(order.number).core().catalog(), order.market);
    }

    /// Real time, read once a turn. It is for rate limits and for the age of a request.
    [[nodiscard]] Timestamp turn_time() {
        if (!turn_time_) {
            turn_time_ = served.real_now();
            turn_end_.request();
        }
        return *turn_time_;
    }

    const Shards& served;

    /// Calls that wait for the cluster or for a candle series, also those that have been given up on.
    std::size_t awaiting_cluster = 0;
    std::size_t awaiting_candles = 0;

private:
    std::deque<ShardState> states_;
    std::optional<Timestamp> turn_time_;
    transport::TurnEnd turn_end_;
};

}  // namespace pitside::venue::binance_gateway

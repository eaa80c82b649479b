#include "pitside/venue/core/snapshot/restore_operations.hpp"

#include <algorithm>

#include "pitside/venue/core/admin.hpp"
#include "pitside/venue/core/auction/call.hpp"
#include "pitside/venue/core/orders/lifecycle.hpp"

namespace pitside::venue::core {

bool restore(Shard& shard, const saved::AuctionEntry& entry) {
    MarketRecord* const market = shard.markets.find(entry.published.market);
    if (market == nullptr || market->perpetual != nullptr || market->auction != nullptr ||
        market->state == MarketState::trading || !Range<Ticks>{{}, max_ticks}.contains(entry.price) ||
        (entry.price && !entry.has_ended)) {
        return false;
    }
    if (entry.has_ended && (market->state != MarketState::auction || market->settings.auction_ends_at > shard.now))
        return false;
    market->auction =
        std::make_unique<Auction>(Auction{entry.published, entry.publishes_at, entry.has_ended, entry.price});
    schedule_auction(shard, *market);
    return true;
}

bool restore(Shard& shard, const saved::Deferred& entry) {
    const OrderRef ref = shard.orders.find(entry.order);
    if (ref == OrderRef::none) return false;
    const OrderHandle<SpotClearing> order{shard, ref};
    if (order.market.auction == nullptr || !order.is_waiting() || order->stage == Stage::triggered) return false;
    withdraw(order);
    order->stage = Stage::triggered;
    order.market.auction->deferred.push_back(entry.order);
    return true;
}

bool restore(Shard& shard, const saved::RecentPrice& entry) {
    MarketRecord* const market = shard.markets.find(entry.market);
    if (market == nullptr || !is_known(entry.side) || !Range<Ticks>{{1}, max_ticks}.contains(entry.price)) return false;
    market->recent_prices[entry.side].add({entry.second, entry.price});
    return true;
}

bool restore(Shard& shard, const saved::Busted& entry) {
    MarketRecord* const market = shard.markets.find(entry.market);
    return market != nullptr && Range<std::uint64_t>{1, market->last_trade}.contains(entry.trade) &&
           market->busted.insert(entry.trade).second;
}

bool restore(Shard& shard, const saved::CancelingMarket& entry) {
    const MarketRecord* const market = shard.markets.find(entry.market);
    if (market == nullptr || entry.next_account == AccountId::none) return false;
    return shard.pending_cancels.of_markets.emplace(entry.market, MarketCancel{entry.last, entry.next_account}).second;
}

bool restore(Shard& shard, const FeeRule& rule) {
    const bool has_market = shard.markets.find(rule.market) != nullptr;
    const bool is_sound = rule.account == AccountId::none
                              ? has_market || rule.market == MarketId::none
                              : has_market && rule.tier.empty() && shard.ledger.accounts.find(rule.account) != nullptr;
    return is_sound && put_fee_rule(shard, rule) == Reason::none;
}

bool restore(Shard& shard, const SecretState& secret) {
    shard.secret = secret;
    return secret.generation > secret.previous.value_or(0);
}

bool are_calls_whole(const Shard& shard) {
    return std::ranges::none_of(shard.markets, [](const auto& market) {
        return market->state == MarketState::auction && market->auction == nullptr;
    });
}

}  // namespace pitside::venue::core

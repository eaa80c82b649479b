#include "pitside/venue/core/auction/call.hpp"

#include <algorithm>

#include "pitside/venue/core/auction/price.hpp"
#include "pitside/venue/core/auction/uncross.hpp"
#include "pitside/venue/core/book/matching.hpp"

namespace pitside::venue::core {
namespace {

constexpr std::uint32_t seconds_between_indications = 1;

using SpotOrder = OrderHandle<SpotClearing>;

/// The best rank of the account's resting orders on one side, or `no_rank`.
Rank best_own_rank(const SpotOrder& order, Side side) {
    const OrderStore& orders = order.shard.orders;
    auto [entry, is_new] = order.market.auction->quotes.try_emplace({order->owner, side});
    std::vector<Auction::Quote>& heap = entry->second;
    if (is_new) {
        for (OrderRef ref = order.owner.orders.first; ref != OrderRef::none; ref = orders[ref].in_owner.next) {
            if (orders[ref].stage != Stage::resting || orders[ref].side != side) continue;
            heap.push_back({rank_of(side, orders[ref].price), ref, orders.arrival(ref)});
        }
        std::ranges::make_heap(heap, std::greater{}, &Auction::Quote::rank);
    }
    while (!heap.empty() && !orders.is_still(heap.front().ref, heap.front().arrival)) {
        std::ranges::pop_heap(heap, std::greater{}, &Auction::Quote::rank);
        heap.pop_back();
    }
    return heap.empty() ? no_rank : heap.front().rank;
}

/// A heap that is mostly of orders that have gone is dropped, and made again when it is next needed.
void add_own_quote(const SpotOrder& order) {
    auto& quotes = order.market.auction->quotes;
    const auto entry = quotes.find({order->owner, order.side});
    if (entry == quotes.end()) return;
    std::vector<Auction::Quote>& heap = entry->second;
    heap.push_back({order.place().rank(), order.ref, order.shard.orders.arrival(order.ref)});
    std::ranges::push_heap(heap, std::greater{}, &Auction::Quote::rank);
    if (heap.size() > 2 * std::size_t{order.owner.open_order_count()}) quotes.erase(entry);
}

void publish(Shard& shard, MarketRecord& market) {
    const Indication indication = indicate(market);
    market.auction->publishes_at = seconds_after(shard.now, seconds_between_indications);
    if (std::exchange(market.auction->published, indication) != indication)
        shard.log.emit(IndicationChanged{indication, shard.now});
}

void announce(Shard& shard, MarketRecord& market, const Market& settings) {
    market.configure(settings);
    shard.catalog.put(settings);
    shard.log.emit(MarketChanged{settings});
}

/// The stops that were triggered before the end go first, and then those that the auction's price meets.
void resume_trading(Shard& shard, MarketRecord& market) {
    const std::unique_ptr<Auction> auction = std::move(market.auction);
    if (auction->due) shard.auction_timers.erase({*auction->due, market.id});
    Market settings = market.settings;
    settings.state = MarketState::trading;
    settings.auction_ends_at = {};
    announce(shard, market, settings);

    for (const OrderNumber number : auction->deferred) {
        const OrderRef ref = shard.orders.find(number);
        if (ref != OrderRef::none) shard.orders.triggered.push_back({.ref = ref});
    }
    if (auction->price) follow_spot_price(shard, market, auction->price);
    market.forget_recent_prices();
    enter_spot_stops(shard);
}

void go_on_ending(Shard& shard, MarketRecord& market, std::size_t& room) {
    Auction& auction = *market.auction;
    auction.has_ended = true;
    if (!auction.price) {
        // An order whose time had come by the end has no part in the price.
        if (shard.orders.expiries.due(market.settings.auction_ends_at) != OrderRef::none) return;
        const Indication indication = indicate(market);
        auction.published = indication;
        shard.log.emit(IndicationChanged{indication, shard.now});
        auction.price = indication.price;
    }
    if (!auction.price || uncross(shard, market, room)) resume_trading(shard, market);
}

}  // namespace

void change_market(Shard& shard, MarketRecord& market, Market settings) {
    if (market.auction != nullptr && settings.state == MarketState::trading) {
        settings.state = MarketState::auction;
        settings.auction_ends_at = shard.now;
        market.configure(settings);
        std::size_t room = shard.capacity.orders_in_a_slice();
        go_on_ending(shard, market, room);
        if (market.auction == nullptr) return;
    } else if (market.auction == nullptr && settings.state == MarketState::auction) {
        market.auction = std::make_unique<Auction>(
            Auction{.published = {market.id}, .publishes_at = seconds_after(shard.now, seconds_between_indications)});
    }
    announce(shard, market, settings);
    schedule_auction(shard, market);
}

void interrupt_trading(Shard& shard, MarketRecord& market) {
    Market settings = market.settings;
    settings.state = MarketState::auction;
    settings.auction_ends_at = seconds_after(shard.now, settings.volatility_call);
    change_market(shard, market, settings);
}

void join_call(Shard& shard, OrderRef ref) {
    const SpotOrder order{shard, ref};
    if (best_own_rank(order, opposite(order.side)) <= Book::reach(order.side, order->price))
        return retire(order, CloseReason::self_trade);
    rest(order);
    add_own_quote(order);
}

void schedule_auction(Shard& shard, MarketRecord& market) {
    Auction* const auction = market.auction.get();
    if (auction == nullptr) return;
    if (const auto due = std::exchange(auction->due, {})) shard.auction_timers.erase({*due, market.id});
    if (market.state != MarketState::auction) return;

    const Timestamp end = market.settings.auction_ends_at;
    const bool ends_first = auction->has_ended || (end != Timestamp{} && end < auction->publishes_at);
    auction->due = ends_first ? end : auction->publishes_at;
    shard.auction_timers.emplace(*auction->due, market.id);
}

void advance_auctions(Shard& shard) {
    std::size_t room = shard.capacity.orders_in_a_slice();
    AuctionTimers& timers = shard.auction_timers;
    for (auto at = timers.begin(); at != timers.end() && at->first <= shard.now && room != 0;) {
        const auto timer = *at;
        MarketRecord& market = *shard.markets.find(timer.second);
        if (market.is_uncrossing(shard.now)) {
            go_on_ending(shard, market, room);
        } else {
            publish(shard, market);
            --room;
        }
        schedule_auction(shard, market);
        at = timers.upper_bound(timer);
    }
}

}  // namespace pitside::venue::core

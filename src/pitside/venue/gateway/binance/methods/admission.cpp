#include "pitside/venue/gateway/binance/methods/admission.hpp"

#include <algorithm>
#include <set>

#include "pitside/protocol/binance/filters.hpp"
#include "pitside/protocol/binance/market_reports.hpp"

namespace pitside::venue::binance_gateway {
namespace {

using binance::OrderTally;

/// While the market's candles are being read back from history, the last price stands in.
Decimal average_price_of(const Call& call, const Listing& listing, std::uint32_t minutes) {
    const MarketId market = listing.market.id;
    const CandleSeries* const series = minutes == 0 ? nullptr : call.shard_state().market_data.candles().whole(market);
    if (series == nullptr) return listing.decimal(call.core().last_price(market));
    const Timestamp start = window_start(std::chrono::minutes{minutes}, call.shards.served.market_time());
    return binance::average_of(series->since(start), listing);
}

/// A call is there to find a new price, so it has no band.
binance::AveragePrices averages_of(const Call& call, const Listing& listing, const Filters& filters) {
    const bool has_band = listing.market.state != MarketState::auction;
    return {has_band ? average_price_of(call, listing, filters.band_minutes) : Decimal{},
            average_price_of(call, listing, filters.notional_minutes)};
}

/// What the caller has open or in flight, in one market or with `none` in all.
class OpenTally {
public:
    /// Unless it is `whole`, no open order is looked at, and only the number of orders is right.
    OpenTally(const Call& call, MarketId market, bool whole) {
        if (whole) {
            call.core().visit_orders(call.account(), market, [this](const Order& order) { add_open(order); });
            counts.lists = lists_.size();
        } else {
            counts.orders = call.core().open_order_count(call.account(), market);
        }
        for (const OrdersInFlight& sent : call.shard_state().in_flight[call.account()]) {
            if (market != MarketId::none && market != sent.orders.front().market) continue;
            counts.lists += sent.orders.size() > 1 ? 1 : 0;
            for (const PlaceOrder& order : sent.orders) add(order, order.qty);
        }
    }

    void add(const auto& order, Lots left) noexcept {
        counts.add(order);
        if (order.side == Side::buy) buying += left.count;
    }

    OrderTally counts;
    /// In lots.
    Int128 buying = 0;

private:
    void add_open(const Order& order) {
        add(order, order.left);
        if (binance::is_in_list(order)) lists_.insert(binance::list_id_of(order));
    }

    std::set<std::int64_t> lists_;
};

bool exceeds_position(const Call& call, const Listing& listing, Int128 buying, Decimal most) {
    const Balance held = call.core().balance(call.account(), listing.base.id);
    Int128 units = 0;
    return __builtin_mul_overflow(buying, listing.valuation().lot().count, &units) ||
           __builtin_add_overflow(units, (held.free + held.locked).count, &units) ||
           binance::is_less(most, {units, listing.base.decimals});
}

std::optional<Failure> check_counts(const Call& call, const Listing& listing, std::span<const PlaceOrder> orders,
                                    const Filters* of_market, const Filters* of_venue) {
    OrderTally added{.lists = orders.size() > 1 ? 1U : 0U};
    for (const PlaceOrder& order : orders) added.add(order);
    if (of_market != nullptr) {
        const bool adds_to_position =
            of_market->max_position.mantissa != 0 && std::ranges::count(orders, Side::buy, &PlaceOrder::side) != 0;
        OpenTally open{call, listing.market.id, adds_to_position || binance::needs_whole_tally(added, *of_market)};
        if (auto fault = binance::check_tally(open.counts, added, *of_market, "")) return fault;
        for (const PlaceOrder& order : orders) open.add(order, order.qty);
        if (adds_to_position && exceeds_position(call, listing, open.buying, of_market->max_position)) {
            return failures::filter("MAX_POSITION");
        }
    }
    if (of_venue == nullptr) return std::nullopt;
    const OpenTally open{call, MarketId::none, binance::needs_whole_tally(added, *of_venue)};
    return binance::check_tally(open.counts, added, *of_venue, "EXCHANGE_");
}

/// What the core would take, and Binance does not.
std::optional<Failure> check_strictly(const Call& call, const PlaceOrder& order, const ClientId& list_id) {
    if (order.quote_qty) {
        const TopOfBook top = call.shard_state().market_data.top(order.market);
        if (!(order.side == Side::buy ? top.ask : top.bid).qty) {
            return Failure{-2010, "Order book liquidity is less than symbol minimum quantity."};
        }
    }
    bool is_taken = false;
    if (!list_id.empty()) {
        call.core().visit_orders(call.account(), order.market,
                                 [&](const Order& open) { is_taken = is_taken || open.pair_id == list_id; });
    }
    if (is_taken) return binance::failure_of(Reason::duplicate_id, binance::Attempt::place);
    return std::nullopt;
}

std::optional<Failure> check_new(Call& call, const Listing& listing, std::span<const PlaceOrder> orders,
                                 const ClientId& list_id) {
    const Filters* const of_market = call.core().filters(listing.market.id);
    for (const PlaceOrder& order : orders) {
        if (of_market != nullptr &&
            (listing.market.state == MarketState::trading || listing.market.state == MarketState::auction)) {
            auto fault = binance::check_terms(order, listing, *of_market, averages_of(call, listing, *of_market));
            if (fault) return fault;
        }
        const Reason reason = call.core().check(order);
        if (reason != Reason::none) return binance::failure_of(reason, binance::Attempt::place);
    }
    if (auto fault = call.dialect().is_strict ? check_strictly(call, orders.front(), list_id) : std::nullopt) {
        return fault;
    }
    return check_open_counts(call, listing, orders);
}

}  // namespace

std::optional<Failure> check_open_counts(Call& call, const Listing& listing, std::span<const PlaceOrder> orders) {
    const Filters* const of_market = call.core().filters(listing.market.id);
    const Filters* const of_venue = call.shards.home().core().filters(MarketId::none);
    if (of_market == nullptr && of_venue == nullptr) return std::nullopt;

    std::vector<OrdersInFlight>& in_flight = call.shard_state().in_flight[call.account()];
    std::erase_if(in_flight, [](const OrdersInFlight& sent) {
        const auto sender = sent.call.lock();
        return !sender || sender->is_answered();
    });
    auto fault = check_counts(call, listing, orders, of_market, of_venue);
    if (!fault) in_flight.push_back({call.weak_from_this(), {orders.begin(), orders.end()}});
    return fault;
}

bool passes_filters(Call& call, const Listing& listing, std::span<const PlaceOrder> orders, const ClientId& list_id) {
    const auto fault = check_new(call, listing, orders, list_id);
    if (fault) call.fail(*fault);
    return !fault;
}

bool amend_passes_filters(Call& call, const Listing& listing, const Order& order, const PlaceOrder& amended,
                          bool keeps_priority) {
    const Filters* const filters = call.core().filters(listing.market.id);
    if (filters == nullptr) return true;
    binance::AveragePrices averages = averages_of(call, listing, *filters);
    if (amended.price == order.price) averages.for_band = {};
    auto fault = binance::check_terms(amended, listing, *filters, averages);
    if (!fault && keeps_priority && filters->max_amends != 0 &&
        call.shard_state().recent.amendments(order.account, order.number, order.created).size() >=
            filters->max_amends) {
        fault = Failure{static_cast<int>(binance::Attempt::amend), "Filter failure: MAX_NUM_ORDER_AMENDS"};
    }
    if (fault) call.fail(*fault);
    return !fault;
}

}  // namespace pitside::venue::binance_gateway

#include <algorithm>
#include <tuple>

#include "tests/venue/core/reference.hpp"

// The reference's matching, funds and queries.
namespace pitside::test {
namespace {

constexpr Int128 million = 1'000'000;

Units fee_on(Units received, Rate rate) { return {(received.count * rate.count + million - 1) / million}; }

}  // namespace

Reference::Open* Reference::find(AccountId account, const ClientId& id) {
    for (Open& order : open_) {
        if (order.account == account && order.id == id) return &order;
    }
    return nullptr;
}

Reference::Open* Reference::find(OrderNumber number) {
    for (Open& order : open_) {
        if (order.number == number) return &order;
    }
    return nullptr;
}

Units Reference::value(MarketId market, Ticks price, Lots qty) const {
    return {markets_.at(market).tick.mantissa * markets_.at(market).lot.mantissa * price.count * qty.count};
}

AssetId Reference::pays(const Order& order) const {
    return order.side == Side::buy ? markets_.at(order.market).quote : markets_.at(order.market).base;
}

/// Of a pair, only the leg with the higher price ties anything up.
bool Reference::counts(const Open& order) const {
    const auto size = [](const Open& leg) { return std::pair{leg.price ? leg.price : leg.basis, leg.number}; };
    return std::ranges::none_of(
        open_, [&](const Open& other) { return other.number == order.other_leg && size(other) > size(order); });
}

Units Reference::locked(AccountId account, AssetId asset) const {
    Units sum;
    for (const Open& order : open_) {
        if (order.account != account || pays(order) != asset || !counts(order)) continue;
        sum += order.side == Side::buy ? value(order.market, order.price ? order.price : order.basis, order.left)
                                       : Units{markets_.at(order.market).lot.mantissa * order.left.count};
    }
    return sum;
}

Units Reference::free(AccountId account, AssetId asset) const {
    const auto& funds = accounts_.at(account).funds;
    return (funds.contains(asset) ? funds.at(asset) : Units{}) - locked(account, asset);
}

Units Reference::open_notional(AccountId account, AssetId asset) const {
    Units sum;
    for (const Open& order : open_) {
        if (order.account != account || markets_.at(order.market).quote != asset || !counts(order)) continue;
        sum += value(order.market, order.price ? order.price : order.basis, order.left);
    }
    return sum;
}

/// With a side, only the edge that its sweep moves toward counts.
bool Reference::in_band(MarketId market, Ticks price, std::optional<Side> side) const {
    const Book& book = markets_.at(market);
    if (!book.price_band || !book.last) return true;
    return (side == Side::sell || price.count * million <= book.last.count * (million + book.price_band.count)) &&
           (side == Side::buy || price.count * million >= book.last.count * (million - book.price_band.count));
}

std::optional<Reference::Open> Reference::best_against(const Order& order) const {
    const auto priority = [](const Open& maker) {
        return std::pair{maker.side == Side::sell ? maker.price : -maker.price, maker.place};
    };
    std::optional<Open> best;
    for (const Open& maker : open_) {
        if (!maker.resting || maker.market != order.market || maker.side == order.side) continue;
        if (order.price && (order.side == Side::buy ? maker.price > order.price : maker.price < order.price)) continue;
        if (!best || priority(maker) < priority(*best)) best = maker;
    }
    return best;
}

void Reference::make_youngest(OrderNumber number) {
    sort_by(open_, [&](const Open& order) { return order.number == number; });
}

void Reference::enter(OrderNumber number) {
    if (find(number)->waiting) return;
    if (find(number)->tif == TimeInForce::fok && !fills(number)) return close(number, CloseReason::expired);
    sweep(number);
}

Reference Reference::swept(OrderNumber number) const {
    Reference copy = *this;
    copy.sweep(number);
    return copy;
}

bool Reference::fills(OrderNumber number) const {
    const Closed end = std::get<Closed>(swept(number).events_.back());
    return end.reason == CloseReason::filled && end.order.filled >= end.order.qty;
}

void Reference::sweep(OrderNumber number) {
    const Reference at_entry = *this;
    while (const Open* const taker = find(number)) {
        const auto maker = best_against(*taker);
        const Book& market = markets_.at(taker->market);
        const Units amount_left = taker->quote_qty - taker->quote_filled;
        if (!maker || (!taker->price && !at_entry.in_band(taker->market, maker->price, taker->side))) {
            return finish(number, amount_left < value(taker->market, Ticks{1}, Lots{1}));
        }
        Lots wanted = taker->left;
        if (taker->quote_qty) {
            wanted.count =
                static_cast<std::int64_t>(amount_left.count / value(taker->market, maker->price, Lots{1}).count);
            if (!wanted) return finish(number, true);
            if (market.max_qty) wanted = std::min(wanted, market.max_qty - taker->filled);
        }
        if (!wanted) return finish(number, false);
        if (maker->account == taker->account && taker->stp != SelfTradeMode::none) {
            meet_own(number, maker->number);
        } else {
            trade(number, maker->number, std::min(wanted, maker->slice));
        }
    }
}

void Reference::finish(OrderNumber number, bool amount_stopped_it) {
    Open& order = *find(number);
    if (order.quote_qty ? order.filled && amount_stopped_it : !order.left) return close(number, CloseReason::filled);
    if (order.type == OrderType::market || order.tif == TimeInForce::ioc || order.tif == TimeInForce::fok) {
        return close(number, CloseReason::expired);
    }
    order.resting = true;
    order.slice = order.display_qty ? std::min(order.display_qty, order.left) : order.left;
    order.place = ++places_;
}

void Reference::meet_own(OrderNumber taker, OrderNumber maker) {
    const SelfTradeMode mode = find(taker)->stp;
    if (mode != SelfTradeMode::expire_taker) expire_other_leg(maker);
    if (mode == SelfTradeMode::expire_maker || mode == SelfTradeMode::expire_both)
        close(maker, CloseReason::self_trade);
    if (mode == SelfTradeMode::expire_taker || mode == SelfTradeMode::expire_both)
        close(taker, CloseReason::self_trade);
    if (mode != SelfTradeMode::decrement) return;
    const Lots lost = std::min(find(taker)->left, find(maker)->left);
    for (const OrderNumber number : {maker, taker}) {
        Open& order = *find(number);
        order.left -= lost;
        order.slice = std::min(order.slice, order.left);
        order.left ? tell<Decremented>(number) : close(number, CloseReason::self_trade);
    }
}

void Reference::trade(OrderNumber taker_number, OrderNumber maker_number, Lots qty) {
    expire_other_leg(maker_number);
    Open& taker = *find(taker_number);
    Open& maker = *find(maker_number);
    Book& market = markets_.at(maker.market);
    const Ticks price = maker.price;
    const Units quote = value(market.id, price, qty);
    const auto paid_by = [&](const Open& order) {
        return order.side == Side::buy ? quote : Units{market.lot.mantissa * qty.count};
    };
    const auto fill = [&](Open& order, const Open& other, AssetId fee_asset, Units fee) {
        Holder& account = accounts_.at(order.account);
        account.funds[pays(order)] -= paid_by(order);
        account.funds[pays(other)] += paid_by(other);
        account.funds[fee_asset] -= fee;
        accounts_.at(AccountId::fees).funds[fee_asset] += fee;
        if (!order.quote_qty) order.left -= qty;
        order.filled += qty;
        order.quote_filled += quote;
        order.updated = command_.time;
        return Fill{++account.events, order.account, fee_asset,          order.number, order.id,
                    order.left,       order.filled,  order.quote_filled, fee};
    };
    const Rate maker_rate = accounts_.at(maker.account).maker_fee.value_or(market.maker_fee);
    const Units taker_fee = fee_on(paid_by(maker), accounts_.at(taker.account).taker_fee.value_or(market.taker_fee));
    const Units rebate = std::max(Units{paid_by(maker).count * maker_rate.count / million}, -taker_fee);
    events_.emplace_back(Trade{market.id, taker.side, ++market.trades, price, qty, command_.time,
                               maker_rate < Rate{}
                                   ? fill(maker, taker, pays(maker), rebate)
                                   : fill(maker, taker, pays(taker), fee_on(paid_by(taker), maker_rate)),
                               fill(taker, maker, pays(maker), taker_fee)});
    maker.slice -= qty;
    if (!maker.slice) {
        maker.slice = std::min(maker.display_qty, maker.left);
        maker.place = ++places_;
    }
    if (!maker.left) close(maker_number, CloseReason::filled);
    follow_trade(market.id, price);
}

void Reference::follow_trade(MarketId market, Ticks price) {
    markets_.at(market).last = price;
    for (Open& stop : open_) {
        if (stop.market != market || !stop.waiting || stop.triggered) continue;
        const bool met = stop.trigger == Trigger::at_or_above ? price >= stop.stop_price : price <= stop.stop_price;
        if (stop.trailing) {
            const bool sells = stop.side == Side::sell;
            if (!stop.best_seen || (sells ? price > stop.best_seen : price < stop.best_seen)) stop.best_seen = price;
            const Ticks setback = sells ? stop.best_seen - price : price - stop.best_seen;
            stop.triggered = setback.count * million >= stop.best_seen.count * stop.trailing_delta.count;
        } else if (met) {
            stop.trailing = static_cast<bool>(stop.trailing_delta);
            stop.best_seen = price;
            stop.triggered = !stop.trailing;
        }
        if (stop.triggered) triggered_.push_back(stop.number);
    }
}

void Reference::enter_triggered() {
    while (!triggered_.empty()) {
        const OrderNumber number = triggered_.front();
        triggered_.erase(triggered_.begin());
        if (find(number) == nullptr) continue;
        expire_other_leg(number);
        make_youngest(number);
        Open& order = *find(number);
        order.waiting = false;
        order.basis = {};
        tell<Triggered>(number);
        check(order, *this, false) == Reason::none ? enter(number) : close(number, CloseReason::expired);
    }
}

void Reference::close(OrderNumber number, CloseReason reason) {
    Open* const order = find(number);
    if (order == nullptr) return;
    order->updated = command_.time;
    events_.emplace_back(Closed{++accounts_.at(order->account).events, reason, *order});
    open_.erase(open_.begin() + (order - open_.data()));
}

void Reference::close_with_other_leg(OrderNumber number, CloseReason reason) {
    if (find(number) == nullptr) return;
    const OrderNumber other = find(number)->other_leg;
    close(number, reason);
    close(other, reason);
}

void Reference::expire_other_leg(OrderNumber number) { close(find(number)->other_leg, CloseReason::expired); }

std::vector<Order> Reference::orders(AccountId account) const {
    std::vector<Order> found;
    std::ranges::copy_if(open_, std::back_inserter(found), [&](const Open& order) { return order.account == account; });
    return found;
}

std::vector<Order> Reference::orders(MarketId market) const {
    std::vector<Open> found = open_;
    std::erase_if(found, [&](const Open& order) { return order.market != market; });
    sort_by(found, [](const Open& order) {
        if (order.waiting) return std::tuple{2, Ticks{}, std::uint64_t{0}};
        return order.side == Side::buy ? std::tuple{0, -order.price, order.place}
                                       : std::tuple{1, order.price, order.place};
    });
    return {found.begin(), found.end()};
}

std::vector<Balance> Reference::balances(AccountId account) const {
    std::vector<Balance> found;
    auto caps = accounts_.at(account).notional_caps;
    for (std::size_t index = 1; index <= assets_.size(); ++index) {
        const auto asset = static_cast<AssetId>(index);
        const Balance balance{account, asset, free(account, asset), locked(account, asset), caps[asset]};
        if (balance.free || balance.locked || balance.max_open_notional) found.push_back(balance);
    }
    return found;
}

std::map<std::pair<Side, Ticks>, Lots> Reference::shown(MarketId market) const {
    std::map<std::pair<Side, Ticks>, Lots> levels;
    for (const Open& order : open_) {
        if (order.market == market && order.resting) levels[{order.side, order.price}] += order.slice;
    }
    return levels;
}

}  // namespace pitside::test

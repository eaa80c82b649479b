#include "pitside/sandbox/replay/book_mirror.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "pitside/sandbox/perpetuals/contracts.hpp"

namespace pitside::sandbox {
namespace {

/// Of an asset's units: what each account is given, and the most that one order moves.
constexpr int funded_digits = 27;
constexpr double most_units = 1e24;

/// Toward a trailing stop, whose price the core does not show, it goes a basis point at a time, or in this many steps.
constexpr std::int64_t most_trailing_steps = 200;

constexpr ClientId trade_id{"trade"};

bool is_before(const Level& a, const Level& b) noexcept {
    return std::tie(a.side, a.price, a.qty) < std::tie(b.side, b.price, b.qty);
}

std::vector<Level> those_only_in(const std::vector<Level>& some, const std::vector<Level>& others) {
    std::vector<Level> found;
    std::ranges::set_difference(some, others, std::back_inserter(found), is_before);
    return found;
}

}  // namespace

void BookMirror::fund(Desk& desk, const Asset& asset) {
    Decimal plenty{1};
    for (int digits = asset.decimals; digits < funded_digits; ++digits) plenty.mantissa *= 10;
    for (const Name& account : {replay_maker, replay_taker}) {
        desk.send(Deposit{account, asset.name, plenty, Name{fmt::format("{} {}", account.view(), asset.name.view())}});
    }
}

BookMirror::BookMirror(Desk& desk, const Market& market, double deep)
    : desk_{desk},
      market_{market},
      valuation_{market, desk.catalog().base_of(market), *desk.catalog().asset(market.quote)},
      deep_{deep},
      maker_{desk.account(replay_maker)},
      taker_{desk.account(replay_taker)} {
    if (!market.is_perpetual()) return;
    for (const AccountId account : {maker_, taker_}) {
        desk.send(SetMargin{account, market.id, std::nullopt, 1});
        if (futures_equity(desk.core(), account, market.quote)) continue;
        const Units share{desk.core().balance(account, market.quote).free.count / 100};
        desk.send(TransferFunds{account, market.quote, share, Wallet::spot, Wallet::futures});
    }
}

void BookMirror::show(std::vector<Level> levels, Side first) {
    quoted_bid_.reset();
    std::erase_if(levels, [](const Level& level) { return !level.price; });
    for (Level& level : levels) level.qty = within_limits(level.qty, level.price);
    std::ranges::sort(levels, is_before);
    for (const Level& level : those_only_in(shown_, levels)) desk_.send(CancelOrder{maker_, id_of(level)});
    const std::vector<Level> added = those_only_in(levels, shown_);
    for (const Side side : {first, opposite(first)}) {
        for (const Level& level : added) {
            if (level.side == side) place(maker_, id_of(level), level);
        }
    }
    shown_ = std::move(levels);
}

void BookMirror::trade_in_book(Timestamp time, Side taker, Ticks price, Lots qty) {
    const Lots size = size_for(time, price, qty);
    if (!size) return;
    std::erase_if(shown_, [&](Level& level) {
        if (level.price == price && level.side != taker) {
            level.qty = {};
            return false;
        }
        const bool is_gone = level.side == Side::buy ? level.price >= price : level.price <= price;
        if (is_gone) desk_.send(CancelOrder{maker_, id_of(level)});
        return is_gone;
    });
    // The taker meets whatever is first at that price, and this order makes sure that there is enough.
    place(maker_, trade_id, {opposite(taker), price, size});
    place(taker_, trade_id, {taker, price, size}, TimeInForce::ioc);
    desk_.send(CancelOrder{maker_, trade_id});
}

void BookMirror::quote(Side taker, Ticks price) {
    const Ticks bid = taker == Side::sell ? price : price - Ticks{1};
    if (quoted_bid_ == bid) return;
    const double lots = deep_ / static_cast<double>(valuation_.quote(price, Lots{1}).count);
    const Lots size = within_limits({std::llround(std::min(lots, 1e17))}, price + Ticks{1});
    for (Level& level : shown_) level.qty = {};
    // A stop that the other quote triggers, by filling a client's order, then finds this one.
    show({{Side::buy, bid, size}, {Side::sell, bid + Ticks{1}, size}}, opposite(taker));
    quoted_bid_ = bid;
    quoted_room_ = {size.count / 2};
}

void BookMirror::trade_at_quote(Timestamp time, Side taker, Ticks price, Lots qty) {
    if (qty >= quoted_room_ || time >= minute_ + std::chrono::minutes{1}) quoted_bid_.reset();
    quote(taker, price);
    if (qty >= quoted_room_) {
        quoted_bid_.reset();
        return trade_in_book(time, taker, price, qty);
    }
    const Lots size = size_for(time, price, qty);
    quoted_room_ -= size;
    if (size) place(taker_, trade_id, {taker, price, size}, TimeInForce::ioc);
}

void BookMirror::pass_stops(Timestamp time, Ticks price) {
    const Ticks from = last_price_;
    if (!from || from == price) return;
    const bool rises = price > from;
    const std::int64_t distance = std::abs((price - from).count);
    std::set<std::int64_t> distances;
    bool has_trailing = false;
    desk_.core().visit_orders(market_.id, [&](const Order& order) {
        if (!order.waiting) return;
        has_trailing = has_trailing || order.trailing_delta;
        if (rises == (order.trigger == Trigger::at_or_above))
            distances.insert((rises ? order.stop_price - from : from - order.stop_price).count);
    });
    const std::int64_t step = std::max({from.count / 10'000, distance / most_trailing_steps, std::int64_t{1}});
    for (std::int64_t gone = step; has_trailing && gone < distance; gone += step) distances.insert(gone);
    for (const std::int64_t gone : distances) {
        if (gone > 0 && gone < distance)
            trade_at_quote(time, rises ? Side::buy : Side::sell, from + Ticks{rises ? gone : -gone}, {});
    }
}

Lots BookMirror::within_limits(Lots qty, Ticks price) const noexcept {
    const Int128 value = valuation_.quote(price, Lots{1}).count;
    Int128 most = static_cast<Int128>(most_units) / std::max(value, valuation_.lot().count);
    // The largest price in ticks is also the largest position in lots, with its orders.
    if (market_.is_perpetual())
        most = std::min<Int128>(most, desk_.core().perpetuals().largest_price(market_.id).count / 8);
    if (market_.max_qty) most = std::min<Int128>(most, market_.max_qty.count);
    if (market_.max_notional) most = std::min(most, market_.max_notional.count / value);
    const Int128 least = std::max<Int128>({1, market_.min_qty.count, (market_.min_notional.count + value - 1) / value});
    return {static_cast<std::int64_t>(std::max(least, std::min<Int128>(qty.count, most)))};
}

/// Zero for a trade that is too small for the market and changes no price. A later one makes up for it.
Lots BookMirror::size_for(Timestamp time, Ticks price, Lots qty) noexcept {
    const Timestamp minute = std::chrono::floor<std::chrono::minutes>(time);
    const bool opens_minute = std::exchange(minute_, minute) != minute;
    owed_ = opens_minute ? qty : owed_ + qty;
    const Lots size = within_limits(owed_, price);
    if (std::exchange(last_price_, price) == price && size > owed_ && !opens_minute) return {};
    owed_ = std::min(owed_ - size, size);
    return size;
}

ClientId BookMirror::id_of(const Level& level) const {
    return ClientId{fmt::format("{}.{}.{}", static_cast<std::uint32_t>(market_.id), pitside::to_string(level.side),
                                level.price.count)};
}

void BookMirror::place(AccountId account, const ClientId& id, const Level& level, TimeInForce tif) {
    desk_.send(PlaceOrder{.account = account,
                          .market = market_.id,
                          .id = id,
                          .side = level.side,
                          .tif = tif,
                          .price = level.price,
                          .qty = level.qty});
}

}  // namespace pitside::sandbox

#include "pitside/venue/core/orders/mass_cancel.hpp"

#include "pitside/venue/core/clearing/perpetual/liquidation.hpp"
#include "pitside/venue/core/orders/lifecycle.hpp"

namespace pitside::venue::core {
namespace {

/// A look at this many accounts takes as long as a cancel.
constexpr std::uint32_t accounts_for_a_cancel = 8;

/// The orders that were in a call at its end stay until the book is uncrossed, so that one price does that.
bool is_held_by_auction(const Shard& shard, const OrderRecord& order) noexcept {
    const MarketRecord& market = *shard.owner_of(order).market;
    if (!market.is_uncrossing(shard.now)) return false;
    const RareTerms& rare = shard.orders.rare_of(order);
    return !rare.expires() || rare.expires_at > market.settings.auction_ends_at;
}

/// Closes `next()` until that is `none`, and returns false if it had to stop before.
bool close_each(Shard& shard, std::size_t& room, CloseReason reason, auto next) {
    for (OrderRef ref{}; (ref = next()) != OrderRef::none; --room) {
        if (room == 0 || is_held_by_auction(shard, shard.orders[ref])) return false;
        close(shard, ref, reason);
    }
    return true;
}

bool expire_due(Shard& shard, std::size_t& room) {
    return close_each(shard, room, CloseReason::expired, [&] { return shard.orders.expiries.due(shard.now); });
}

bool cancel_placed(Shard& shard, std::size_t& room, const ConnectionOrders& placed) {
    return close_each(shard, room, CloseReason::canceled, [&] { return placed.orders.first; });
}

bool cancel_up_to(Shard& shard, std::size_t& room, const OrderList& orders, std::uint64_t last_arrival) {
    return close_each(shard, room, CloseReason::canceled, [&] {
        return orders.empty() || shard.orders.arrival(orders.first) > last_arrival ? OrderRef::none : orders.first;
    });
}

bool go_on_canceling(Shard& shard, std::size_t& room, MarketRecord& market, MarketCancel& cancel) {
    while (market.open_orders != 0 && shard.ledger.accounts.find(cancel.next_account) != nullptr) {
        const OrderList& orders = shard.ledger[shard.ledger.find(cancel.next_account, market.id)].orders;
        const auto next = [&] {
            return orders.empty() || shard.orders[orders.first].number > cancel.last ? OrderRef::none : orders.first;
        };
        if (room == 0 || !close_each(shard, room, CloseReason::canceled, next)) return false;
        const auto account = static_cast<std::uint32_t>(cancel.next_account);
        if (account % accounts_for_a_cancel == 0 && room != 0) --room;
        cancel.next_account = AccountId{account + 1};
    }
    const bool has_positions_to_settle = market.state == MarketState::delisted && market.perpetual != nullptr;
    return !has_positions_to_settle || settle_positions(shard, *market.perpetual, room);
}

void cancel_later(Shard& shard, const AccountMarket& owner) {
    if (owner.orders.empty()) return;
    shard.pending_cancels.of_accounts[{owner.account_id, owner.market_id}] = shard.orders.arrival(owner.orders.last);
}

void add_to_walk(Shard& shard, AccountMarketRef ref) {
    const AccountMarket& owner = shard.ledger[ref];
    if (!owner.orders.empty() && owner.market->is_uncrossing(shard.now)) return cancel_later(shard, owner);
    shard.walk.add(shard.orders, shard.ledger, ref);
}

/// Cancels the orders of `shard.walk`. An account has one slice at a time, however many commands it sends.
void cancel_walk(Shard& shard, AccountId account) {
    ByArrival& walk = shard.walk;
    std::size_t room = shard.pending_cancels.has(account) ? 0 : shard.capacity.orders_in_a_slice();
    while (room != 0 && !walk.is_done()) {
        const OrderRef ref = walk.step(shard.orders, shard.ledger);
        if (ref == OrderRef::none) continue;
        close(shard, ref, CloseReason::canceled);
        --room;
    }
    walk.visit_unfinished([&](AccountMarketRef ref) { cancel_later(shard, shard.ledger[ref]); });
    walk.clear();
}

}  // namespace

void cancel_orders(Shard& shard, AccountRecord& account, Halted halted) {
    shard.ledger.shorten_chain(account);
    shard.ledger.visit_markets(account, [&](AccountMarketRef owner) {
        if (halted == Halted::not_those && shard.ledger[owner].market->state == MarketState::halted) return;
        add_to_walk(shard, owner);
    });
    cancel_walk(shard, account.settings.id);
}

void cancel_orders(Shard& shard, AccountMarketRef owner) {
    add_to_walk(shard, owner);
    cancel_walk(shard, shard.ledger[owner].account_id);
}

void cancel_orders(Shard& shard, SessionRecord& session, std::size_t& room) {
    if (cancel_placed(shard, room, *session.placed)) return;
    shard.pending_cancels.abandon(std::exchange(session.placed, std::make_unique<ConnectionOrders>()));
}

void cancel_orders(Shard& shard, MarketRecord& market) {
    MarketCancel& cancel = shard.pending_cancels.of_markets[market.id] = {OrderNumber{shard.orders.last_number}};
    std::size_t room = shard.capacity.orders_in_a_slice();
    if (go_on_canceling(shard, room, market, cancel)) shard.pending_cancels.of_markets.erase(market.id);
}

[[gnu::noinline]] void expire_orders(Shard& shard, Timestamp before) {
    // Otherwise each command of a long batch would close a slice of its own.
    const bool is_left_to_ticks =
        shard.capacity.cancel_slice != 0 && shard.orders.expiries.due(before) != OrderRef::none;
    std::size_t room = is_left_to_ticks ? 0 : shard.capacity.orders_in_a_slice();
    expire_due(shard, room);
}

void close_next_slice(Shard& shard) {
    std::size_t room = shard.capacity.orders_in_a_slice();
    expire_due(shard, room);
    auto& [of_accounts, of_sessions, of_markets] = shard.pending_cancels;
    while (!of_sessions.empty() && cancel_placed(shard, room, *of_sessions.front())) of_sessions.pop_front();
    while (!of_accounts.empty()) {
        const auto& [names, last_arrival] = *of_accounts.begin();
        const AccountMarket& owner = shard.ledger[shard.ledger.find(names.first, names.second)];
        if (!cancel_up_to(shard, room, owner.orders, last_arrival)) break;
        of_accounts.erase(of_accounts.begin());
    }
    while (!of_markets.empty()) {
        auto& [market, cancel] = *of_markets.begin();
        if (!go_on_canceling(shard, room, *shard.markets.find(market), cancel)) break;
        of_markets.erase(of_markets.begin());
    }
}

bool is_canceling(const Shard& shard, AccountId account) noexcept {
    const auto is_its = [&](const auto& placed) {
        return !placed->orders.empty() && shard.owner_of(shard.orders[placed->orders.first]).account_id == account;
    };
    return shard.pending_cancels.has(account) || std::ranges::any_of(shard.pending_cancels.of_sessions, is_its);
}

[[gnu::noinline]] bool is_overdue(const Shard& shard, const OrderRecord& order) noexcept {
    const auto is_due = [&](const RareTerms& rare) { return rare.expires() && rare.expires_at <= shard.now; };
    const RareTerms& rare = shard.orders.rare_of(order);
    return is_due(rare) || (rare.partner != OrderRef::none && is_due(shard.orders.rare_of(shard.orders[rare.partner])));
}

[[gnu::noinline]] std::optional<CloseReason> pending_close_of(const Shard& shard, OrderRef ref) noexcept {
    const OrderRecord& order = shard.orders[ref];
    if (is_overdue(shard, order)) return CloseReason::expired;
    if (order.flags.cancel_on_disconnect() && shard.session_orders.list_of(ref).is_abandoned)
        return CloseReason::canceled;
    const AccountMarket& owner = shard.owner_of(order);
    const auto& of_markets = shard.pending_cancels.of_markets;
    const auto of_market = of_markets.find(owner.market_id);
    if (of_market != of_markets.end() && order.number <= of_market->second.last) return CloseReason::canceled;
    const auto& of_accounts = shard.pending_cancels.of_accounts;
    const auto pending = of_accounts.find({owner.account_id, owner.market_id});
    if (pending != of_accounts.end() && shard.orders.arrival(ref) <= pending->second) return CloseReason::canceled;
    return std::nullopt;
}

}  // namespace pitside::venue::core

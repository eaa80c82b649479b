#pragma once

#include <map>
#include <optional>
#include <vector>

#include "pitside/model/command.hpp"
#include "pitside/model/event.hpp"

namespace pitside::test {

/// Those with equal keys stay in order.
template <class Item>
void sort_by(std::vector<Item>& items, auto key_of) {
    std::multimap<decltype(key_of(items[0])), Item> sorted;
    for (const Item& item : items) sorted.emplace(key_of(item), item);
    items.clear();
    for (const auto& [key, item] : sorted) items.push_back(item);
}

/// The trading rules in the plainest form, sharing no code with the core. It keeps one list of orders, and searches it
/// for everything; it works out locked funds from that list; and to learn what an order would do, it runs it on a copy.
///
/// It takes well-formed commands, with assets of no decimals and rates of six, and gives only orders' events and
/// rejections.
class Reference {
public:
    std::vector<Event> apply(const Command& command);

    [[nodiscard]] std::vector<Order> orders(AccountId account) const;
    [[nodiscard]] std::vector<Order> orders(MarketId market) const;
    [[nodiscard]] std::vector<Balance> balances(AccountId account) const;

    /// By side and price.
    [[nodiscard]] std::map<std::pair<Side, Ticks>, Lots> shown(MarketId market) const;

private:
    struct Open : Order {
        bool resting = false;
        Lots slice;
        std::uint64_t place = 0;
        /// What a waiting market order is valued at.
        Ticks basis;
        bool trailing = false;
        Ticks best_seen;
        bool triggered = false;
        SessionId session{};
    };

    struct Book : Market {
        Ticks last;
        std::uint64_t trades = 0;
    };

    struct Holder : Account {
        std::uint64_t events = 0;
        std::map<AssetId, Units> funds;
        std::map<AssetId, Units> notional_caps;
    };

    Reason run(const PlaceOrder& command);
    Reason run(const CancelOrder& command);
    Reason run(const AmendOrder& command);
    Reason run(const CancelAll& command);
    Reason run(const ReplaceOrder& command);
    Reason run(const PlacePair& command);
    Reason run(const AddAsset& command);
    Reason run(const AddMarket& command);
    Reason run(const SetMarket& command);
    Reason run(const SetAccount& command);
    Reason run(const Deposit& command);
    Reason run(const Withdraw& command);
    Reason run(const OpenSession& command);
    Reason run(const DisconnectSession& command);
    Reason run(const auto&) { return Reason::none; }

    Open* find(AccountId account, const ClientId& id);
    Open* find(OrderNumber number);
    Holder& holder(const Name& name);
    [[nodiscard]] Open drafted(const PlaceOrder& terms) const;
    [[nodiscard]] Units value(MarketId market, Ticks price, Lots qty) const;
    [[nodiscard]] AssetId pays(const Order& order) const;
    [[nodiscard]] bool counts(const Open& order) const;
    [[nodiscard]] Units locked(AccountId account, AssetId asset) const;
    [[nodiscard]] Units free(AccountId account, AssetId asset) const;
    [[nodiscard]] Units open_notional(AccountId account, AssetId asset) const;
    [[nodiscard]] bool in_band(MarketId market, Ticks price, std::optional<Side> side = {}) const;
    [[nodiscard]] std::optional<Open> best_against(const Order& order) const;

    [[nodiscard]] Reason check_state(MarketId market) const;
    [[nodiscard]] Reason check_fields(const PlaceOrder& terms) const;
    [[nodiscard]] Reason check_limits(const Open& order) const;
    [[nodiscard]] Reason check_caps(const Open& order, const Reference& before, bool adds_orders) const;
    [[nodiscard]] Reason check_timing(const Open& order) const;
    [[nodiscard]] Reason check_funds(const Open& order) const;
    [[nodiscard]] Reason check(const Open& order, const Reference& before, bool adds_orders) const;

    Reason add(const PlaceOrder& terms, const Reference& before, bool adds_orders);
    Reason reduce(const Open& order, Lots qty);
    void make_youngest(OrderNumber number);
    void enter(OrderNumber number);
    [[nodiscard]] Reference swept(OrderNumber number) const;
    [[nodiscard]] bool fills(OrderNumber number) const;
    void sweep(OrderNumber number);
    void finish(OrderNumber number, bool amount_stopped_it);
    void meet_own(OrderNumber taker, OrderNumber maker);
    void trade(OrderNumber taker_number, OrderNumber maker_number, Lots qty);
    void follow_trade(MarketId market, Ticks price);
    void enter_triggered();
    void close(OrderNumber number, CloseReason reason);
    void close_with_other_leg(OrderNumber number, CloseReason reason);
    void expire_other_leg(OrderNumber number);
    void cancel_where(auto wanted);

    template <class Kind>
    void tell(OrderNumber number) {
        Open& order = *find(number);
        order.updated = command_.time;
        events_.emplace_back(Kind{++accounts_.at(order.account).events, order});
    }

    /// Oldest first.
    std::vector<Open> open_;
    std::vector<OrderNumber> triggered_;
    std::vector<Symbol> assets_;
    std::map<MarketId, Book> markets_;
    std::map<AccountId, Holder> accounts_{{AccountId::fees, Holder{{AccountId::fees, Name{"fees"}}}}};
    std::map<SessionId, bool> cancels_on_disconnect_;
    std::uint64_t numbers_ = 0;
    std::uint64_t places_ = 0;
    Command command_;
    std::vector<Event> events_;
};

}  // namespace pitside::test

#include "tests/sim/venue/workload.hpp"

#include <fmt/core.h>

#include <array>
#include <charconv>

namespace pitside::sim {
namespace {

constexpr std::array assets{Symbol{"USD"}, Symbol{"BTC"}, Symbol{"ETH"}};
constexpr std::array<Symbol, market_count> markets{Symbol{"BTCUSD"}, Symbol{"ETHUSD"}};
constexpr std::uint8_t decimals = 6;
constexpr Int128 units_in_one = 1'000'000;
constexpr Ticks middle{100};

Name name_of(std::size_t account) { return Name{fmt::format("account{}", account)}; }

/// So many ticks from the middle, away from the other side.
Ticks behind(Side side, std::int64_t ticks) noexcept { return middle + Ticks{side == Side::buy ? -ticks : ticks}; }

}  // namespace

AccountId account_id(std::size_t account) noexcept {
    return static_cast<AccountId>(static_cast<std::size_t>(AccountId::fees) + 1 + account);
}

KeyId key_of(std::size_t account) noexcept { return KeyId{100 + account}; }

std::vector<Action> setup_actions(std::size_t accounts, std::uint32_t cancel_slice, bool has_perpetual) {
    std::vector<Action> actions;
    const auto add = [&](const Action& action) { actions.push_back(action); };
    if (cancel_slice != 0) add(SetCapacity{.cancel_slice = cancel_slice});
    for (const Symbol& asset : assets) add(AddAsset{asset, decimals});
    for (std::size_t market = 0; market < market_count; ++market) {
        add(AddMarket{markets[market], assets[market + 1], assets[0], {1}, {1}, {Decimal{-2, 4}, Decimal{1, 3}}});
    }
    if (has_perpetual) {
        auto& contract = actions.back().as<AddMarket>();
        contract.kind = MarketKind::perpetual;
        contract.settings.funding_interval = contract.settings.index_timeout = 1;
        contract.settings.price_band = Decimal{2, 1};
        add(SetMark{markets[1], {middle.count}});
    }
    for (std::size_t account = 0; account < accounts; ++account) {
        add(AddKey{key_of(account), name_of(account), Rights::trade});
        for (const Symbol& asset : assets) add(Deposit{name_of(account), asset, {asset == assets[0] ? 20'000 : 100}});
        if (has_perpetual)
            add(TransferFunds{account_id(account), AssetId{1}, {90 * units_in_one}, Wallet::spot, Wallet::futures});
    }
    return actions;
}

Placer placer_of(const Order& order) noexcept {
    const std::string_view id = order.id.view();
    Placer placer;
    std::from_chars(std::from_chars(id.begin(), id.end(), placer.client).ptr + 1, id.end(), placer.request);
    return placer;
}

Action Workload::for_trader(std::size_t account, const OpenOrders& open) {
    if (has_perpetual && chance.percent(6)) return margin_command(account_id(account));
    const std::uint64_t kind = chance.below(100);
    if (kind < 2) return CancelAll{account_id(account), chance.pick<std::optional<MarketId>>({{}, MarketId{1}})};
    if (kind < 8) return pair(account_id(account));
    if (kind < 35 && !open.empty()) {
        return change(std::next(open.begin(), chance.between(0, std::ssize(open) - 1))->second);
    }
    return any_order(account_id(account));
}

Action Workload::margin_command(AccountId account) {
    const Units amount{chance.between(1, 60 * units_in_one)};
    switch (chance.below(6)) {
    case 0: return TransferFunds{account, AssetId{1}, amount, Wallet::futures, Wallet::spot};
    case 1: return SetMargin{account, MarketId{2}, chance.pick({MarginMode::cross, MarginMode::isolated})};
    case 2: return SetMargin{account, MarketId{2}, {}, static_cast<std::uint32_t>(chance.between(5, 20))};
    case 3: return MoveMargin{account, MarketId{2}, chance.percent(50) ? amount : -amount};
    default: return TransferFunds{account, AssetId{1}, amount, Wallet::spot, Wallet::futures};
    }
}

Action Workload::price_command() {
    const Decimal price{middle.count + (chance.percent(50) ? chance.between(-3, 3) : chance.between(-25, 25))};
    if (chance.percent(30)) return SetMark{markets[1], price};
    return PostIndex{markets[1], price};
}

Action Workload::for_operator(std::size_t accounts) {
    if (has_perpetual && chance.percent(40)) return price_command();
    const std::uint64_t kind = chance.below(100);
    // The other market must stay open for `certain_trade`.
    if (kind < 4) return SetMarket{markets[1], {.state = MarketState::auction, .auction_ends_in = 1}};
    if (kind < 5) return CancelMarket{markets[1]};
    if (kind < 10)
        return SetMarket{markets[chance.below(market_count)], {.taker_fee = Decimal{chance.between(1, 9), 3}}};
    if (kind < 15) return SetAccount{name_of(chance.below(accounts)), {}, {}, Decimal{}, Decimal{2, 3}};
    if (kind < 30) return any_order(account_id(chance.below(accounts)));
    const auto movement = deposit(accounts).as<Deposit>();
    if (kind < 55) return Withdraw{movement.account, movement.asset, movement.amount, movement.reference};
    return movement;
}

Action Workload::deposit(std::size_t accounts) {
    return Deposit{name_of(chance.below(accounts)),
                   assets[chance.below(assets.size())],
                   {chance.between(1, 50 * units_in_one), decimals},
                   chance.percent(50) ? Name{id('d').view()} : Name{}};
}

std::vector<Action> Workload::certain_trade() const {
    const PlaceOrder sell{.account = account_id(0),
                          .market = MarketId{1},
                          .id = id('s'),
                          .side = Side::sell,
                          .stp = SelfTradeMode::none,
                          .price = middle,
                          .qty = {1}};
    PlaceOrder buy = sell;
    buy.id = id('b');
    buy.side = Side::buy;
    return {Deposit{name_of(0), assets[0], {middle.count}}, Deposit{name_of(0), assets[1], {1}}, sell, buy};
}

PlaceOrder Workload::limit_order(AccountId account) {
    const Side side = chance.pick({Side::buy, Side::sell});
    return {.account = account,
            .market = static_cast<MarketId>(1 + chance.below(market_count)),
            .id = id('a'),
            .side = side,
            .stp = static_cast<SelfTradeMode>(chance.percent(50) ? chance.below(4) : 4),
            .price = behind(side, chance.between(-2, 4)),
            .qty = {chance.between(1, 12)}};
}

PlaceOrder Workload::any_order(AccountId account) {
    PlaceOrder order = limit_order(account);
    const auto at_market = [&] {
        order.type = OrderType::market;
        order.price = {};
    };
    if (has_perpetual && order.market == MarketId{2}) order.reduce_only = chance.percent(15);
    switch (chance.below(16)) {
    case 0: order.tif = TimeInForce::ioc; break;
    case 1: order.tif = TimeInForce::fok; break;
    case 2: order.post_only = true; break;
    case 3: order.display_qty = {chance.between(1, 3)}; break;
    case 4: at_market(); break;
    case 5:
        at_market();
        order.quote_qty = {std::exchange(order.qty, {}).count * middle.count * units_in_one};
        break;
    case 6: at_market(); [[fallthrough]];
    case 7:
        order.stop_price = behind(order.side, chance.between(-3, 3));
        order.trigger = chance.pick({Trigger::by_side, Trigger::at_or_above, Trigger::at_or_below});
        break;
    case 8: order.trailing_delta = {20'000}; break;
    case 9:
    case 10:
        order.tif = TimeInForce::gtd;
        order.expires_at = now + chance.spread(1ms, 2s);
        break;
    default: break;
    }
    return order;
}

PlacePair Workload::pair(AccountId account) {
    PlaceOrder profit = limit_order(account);
    profit.price = behind(profit.side, 3);
    PlaceOrder loss = profit;
    loss.id = id('b');
    loss.price = loss.stop_price = behind(loss.side, -3);
    return {profit, loss};
}

Action Workload::change(const Order& order) {
    PlaceOrder other = limit_order(order.account);
    other.market = order.market;
    other.side = order.side;
    switch (chance.below(5)) {
    case 0: return AmendOrder{order.account, order.id, other.qty, {}};
    case 1: return AmendOrder{order.account, order.id, {}, other.price};
    case 2: return ReplaceOrder{order.id, other};
    default: return CancelOrder{order.account, order.id};
    }
}

ClientId Workload::id(char leg) const { return ClientId{fmt::format("{}-{}{}", placer.client, placer.request, leg)}; }

}  // namespace pitside::sim

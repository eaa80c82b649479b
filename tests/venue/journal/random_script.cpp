#include "tests/venue/journal/random_script.hpp"

#include <string>

namespace pitside::test {
namespace {

constexpr std::array<std::string_view, 4> accounts{"a", "b", "c", "d"};
constexpr std::uint32_t first_account = 2;
constexpr MarketId market{1};

}  // namespace

std::vector<Action> market_setup() {
    std::vector<Action> actions{
        AddAsset{Symbol{"BTC"}, 8}, AddAsset{Symbol{"USD"}, 8},
        AddMarket{Symbol{"BTCUSD"}, Symbol{"BTC"}, Symbol{"USD"}, {1}, {1}, {.taker_fee = Decimal{1, 3}}}};
    for (const std::string_view name : accounts) {
        for (const char* asset : {"BTC", "USD"})
            actions.emplace_back(Deposit{Name{name}, Symbol{asset}, {100'000'000}});
    }
    return actions;
}

PlaceOrder bid(std::string_view id, std::int64_t price) {
    return {.account = AccountId{first_account}, .market = market, .id = ClientId{id}, .price = {price}, .qty = {1}};
}

Action RandomScript::next(Timestamp now) {
    switch (between(0, 24)) {
    case 0:
    case 1:
    case 2: return CancelOrder{account(), id()};
    case 3: return AmendOrder{account(), id(), {between(1, 20)}};
    case 4: return AmendOrder{account(), id(), {}, {between(95, 105)}};
    case 5: return Deposit{Name{"a"}, Symbol{"USD"}, {5}, Name{id().view()}};
    case 6: return SetAccount{.account = Name{"b"}, .max_open_orders = static_cast<std::uint32_t>(between(0, 30))};
    case 7: return AddKey{static_cast<KeyId>(between(2, 9)), Name{"c"}, Rights::trade};
    case 8: return OpenSession{account(), Rights::trade};
    default: return order(now);
    }
}

std::int64_t RandomScript::between(std::int64_t least, std::int64_t most) {
    return least + static_cast<std::int64_t>(random_() % static_cast<std::uint64_t>(most - least + 1));
}

AccountId RandomScript::account() { return static_cast<AccountId>(first_account + between(0, accounts.size() - 1)); }

ClientId RandomScript::id() { return ClientId{std::to_string(between(1, 40))}; }

PlaceOrder RandomScript::order(Timestamp now) {
    PlaceOrder order{.account = account(), .market = market, .id = id(), .side = static_cast<Side>(between(0, 1))};
    order.price = {order.side == Side::buy ? between(93, 102) : between(98, 107)};
    order.qty = {between(1, 20)};
    switch (between(0, 7)) {
    case 0: order.display_qty = {between(1, 4)}; break;
    case 1: order.stop_price = {between(96, 104)}; break;
    case 2: order.tif = TimeInForce::ioc; break;
    case 3:
        order.tif = TimeInForce::gtd;
        order.expires_at = now + std::chrono::milliseconds{between(1, 50)};
        break;
    default: break;
    }
    return order;
}

}  // namespace pitside::test

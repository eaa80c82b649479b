#include "pitside/sandbox/furnishing.hpp"

#include <cmath>

#include "pitside/sandbox/perpetuals/contracts.hpp"
#include "pitside/sandbox/traders/crowd.hpp"

namespace pitside::sandbox {
namespace {

constexpr double guest_dollars = 500'000;
constexpr double house_dollars = 500'000'000;
constexpr double guest_futures_dollars = 100'000;
constexpr double insurance_dollars = 1'000'000;

constexpr Name house_account{"house"};

}  // namespace

std::vector<Action> usdt_markets() {
    constexpr Symbol usdt{"USDT"};
    const auto market = [&](std::string_view base, std::uint8_t lot_decimals) {
        constexpr Decimal fee{1, 3};
        return AddMarket{Symbol{std::string{base} + "USDT"}, Symbol{base}, usdt, {1, 2}, {1, lot_decimals}, {fee, fee}};
    };
    return {AddAsset{usdt, 8},
            AddAsset{Symbol{"SOL"}, 8},
            market("BTC", 5),
            market("ETH", 4),
            market("SOL", 3),
            usual_perpetual(Symbol{"BTC"}, usdt, {1, 1}, {1, 3}),
            usual_perpetual(Symbol{"ETH"}, usdt, {1, 2}, {1, 3}),
            usual_perpetual(Symbol{"SOL"}, usdt, {1, 2}, {1, 2})};
}

std::vector<Action> usual_filters(const Catalog& catalog) {
    const ReferencePrices worth{catalog};
    // What a replayed file's own assets are worth is only a guess, so they get no bound.
    const auto amount_of = [&](const Asset& asset, double dollars) {
        if (fame_of(asset) == fame_of(Asset{})) return Decimal{};
        const double decimals = std::floor(std::log10(worth.of(asset) / dollars));
        return decimals > 0 ? Decimal{1, static_cast<std::uint8_t>(decimals)} : worth.amount_of(asset, dollars);
    };
    std::vector<Action> actions;
    for (const auto& [id, market] : catalog.markets()) {
        const Asset base = catalog.base_of(market);
        if (market.is_perpetual()) {
            actions.emplace_back(SetFilters{market.name,
                                            {.max_price = {1'000'000},
                                             .max_qty = amount_of(base, 50'000'000),
                                             .max_market_qty = amount_of(base, 5'000'000),
                                             .min_notional = {5},
                                             .min_notional_for_market = true,
                                             .is_min_notional = true,
                                             .max_orders = 200,
                                             .max_stops = 10}});
            continue;
        }
        const Asset& quote = *catalog.asset(market.quote);
        const bool is_in_dollars = volatility_of(quote) == 0;
        constexpr Decimal fifth{2, 1};
        actions.emplace_back(SetFilters{market.name,
                                        {.max_price = {is_in_dollars ? 1'000'000 : 0},
                                         .max_qty = amount_of(base, 100'000'000),
                                         .max_market_qty = amount_of(base, 5'000'000),
                                         .min_notional = is_in_dollars ? Decimal{5} : amount_of(quote, 5),
                                         .max_notional = {is_in_dollars ? 9'000'000 : 0},
                                         .min_notional_for_market = true,
                                         .notional_minutes = 5,
                                         .bid_down = fifth,
                                         .bid_up = {5},
                                         .ask_down = fifth,
                                         .ask_up = {5},
                                         .band_minutes = 5,
                                         .is_band_by_side = true,
                                         .max_amends = 10,
                                         .min_trailing_above = 10,
                                         .max_trailing_above = 2000,
                                         .min_trailing_below = 10,
                                         .max_trailing_below = 2000,
                                         .max_orders = 200,
                                         .max_stops = 5,
                                         .max_lists = 20}});
    }
    return actions;
}

std::vector<Action> practice_accounts(PracticeMode mode, bool has_traders, const Catalog& catalog) {
    const ReferencePrices worth{catalog};
    std::vector<Action> actions;
    const auto open = [&](const Name& account, double dollars) {
        if (catalog.account(account.view()) != nullptr) return;
        for (const auto& [id, asset] : catalog.assets()) {
            actions.emplace_back(Deposit{account, asset.name, worth.amount_of(asset, dollars)});
        }
    };
    open(guest_of(mode), guest_dollars);
    if (mode == PracticeMode::sandbox) open(house_account, house_dollars);
    if (has_traders) {
        for (const Name& account : {maker_account, taker_account}) open(account, guest_dollars);
    }
    return actions;
}

std::vector<Action> futures_funds(PracticeMode mode, const venue::Core& core) {
    const Catalog& catalog = core.catalog();
    const ReferencePrices worth{catalog};
    std::vector<Action> actions;
    const auto give = [&](const Account& account, const Asset& asset, double dollars, Wallet to) {
        if (to == Wallet::futures && futures_equity(core, account.id, asset.id)) return;
        std::ranges::copy(futures_deposit(account, asset, worth.amount_of(asset, dollars), to),
                          std::back_inserter(actions));
    };
    const Account* const house = mode == PracticeMode::sandbox ? catalog.account(house_account.view()) : nullptr;
    const Account* const guest = catalog.account(guest_of(mode).view());
    const Account* insurer = house != nullptr ? house : catalog.account(maker_account.view());
    if (insurer == nullptr) insurer = guest;
    core.perpetuals().visit_funds([&](const InsuranceFund& fund) {
        const Asset& asset = *catalog.asset(fund.asset);
        give(*guest, asset, guest_futures_dollars, Wallet::futures);
        if (house != nullptr) give(*house, asset, house_dollars, Wallet::futures);
        if (!fund.balance) give(*insurer, asset, insurance_dollars, Wallet::insurance);
    });
    // The lowest leverage has the highest cap.
    core.perpetuals().visit_marks([&](const MarkPrice& mark) {
        if (house != nullptr) actions.emplace_back(SetMargin{house->id, mark.market, std::nullopt, 1});
    });
    return actions;
}

}  // namespace pitside::sandbox

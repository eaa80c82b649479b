#include "pitside/sandbox/perpetuals/contracts.hpp"

#include <fmt/core.h>

#include "pitside/model/notation.hpp"

namespace pitside::sandbox {
namespace {

constexpr auto usual_tiers = std::to_array<TierTerms>({
    {{50'000}, 125, {4'000}},
    {{500'000}, 100, {5'000}},
    {{3'000'000}, 50, {10'000}},
    {{20'000'000}, 20, {25'000}},
    {{100'000'000}, 10, {50'000}},
    {{300'000'000}, 5, {100'000}},
    {{1'000'000'000}, 2, {250'000}},
    {{}, 1, {500'000}},
});

}  // namespace

AddMarket usual_perpetual(const Symbol& base, const Symbol& quote, Decimal tick, Decimal lot) {
    AddMarket market{.market = Symbol{fmt::format("{}{}{}", base.view(), quote.view(), perpetual_suffix)},
                     .base = base,
                     .quote = quote,
                     .tick = tick,
                     .lot = lot,
                     .settings = {.maker_fee = Decimal{2, 4}, .taker_fee = Decimal{5, 4}},
                     .kind = MarketKind::perpetual};
    for (const TierTerms& tier : usual_tiers) market.tiers.push_back(tier);
    return market;
}

const Market* twin_of(const Market& market, const Catalog& catalog) {
    const Symbol base = catalog.base_of(market).name;
    for (const auto& [id, other] : catalog.markets()) {
        if (other.kind != market.kind && other.quote == market.quote && catalog.base_of(other).name == base)
            return &other;
    }
    return nullptr;
}

std::array<Action, 2> futures_deposit(const Account& account, const Asset& asset, Decimal amount, Wallet to) {
    return {Deposit{account.name, asset.name, amount},
            TransferFunds{account.id, asset.id, units_of(amount, asset), Wallet::spot, to}};
}

Units futures_equity(const venue::Core& core, AccountId account, AssetId asset) {
    Units equity;
    core.perpetuals().visit_wallets(account, [&](const FuturesWallet& wallet) {
        if (wallet.asset == asset) equity = wallet.equity;
    });
    return equity;
}

Lots net_position(const venue::Core& core, AccountId account, MarketId market) {
    Lots qty;
    core.perpetuals().visit_positions(account, [&](const PerpetualPosition& position) {
        if (position.market == market) qty += position.qty;
    });
    return qty;
}

}  // namespace pitside::sandbox

#include "pitside/sandbox/traders/speculators.hpp"

#include <fmt/core.h>

#include "pitside/model/notation.hpp"
#include "pitside/model/valuation.hpp"
#include "pitside/sandbox/perpetuals/contracts.hpp"

namespace pitside::sandbox {
namespace {

/// As a multiple of a taker's usual order.
constexpr double speculators_size = 25;
constexpr double speculators_dollars = 1e7;

Name speculator(Side side, std::uint32_t number) {
    return Name{fmt::format("demo-{}-{}", side == Side::buy ? "long" : "short", number)};
}

}  // namespace

void Speculators::prepare(Crowd& crowd, const Phase::Perpetuals& phase) {
    const Market& market = *desk_.catalog().market(crowd.market());
    const Asset& asset = *desk_.catalog().asset(market.quote);
    for (const auto& [side, accounts] : {std::pair{Side::buy, phase.longs}, {Side::sell, phase.shorts}}) {
        if (accounts == 0) continue;
        const Decimal funds = ReferencePrices{desk_.catalog()}.amount_of(asset, speculators_dollars);
        for (std::uint32_t number = 1; number <= accounts; ++number) {
            desk_.send(Deposit{speculator(side, number), asset.name, funds});
        }
        crowd.withdraw();
        groups_.push_back(
            {&market, side, accounts, phase.leverage, speculators_size * crowd.usual_lots(), units_of(funds, asset)});
    }
}

void Speculators::enter() {
    const venue::Core& core = desk_.core();
    const Market* market = nullptr;
    Lots makers;
    for (const Group& group : std::exchange(groups_, {})) {
        if (std::exchange(market, group.market) != group.market) {
            const Lots takers = net_position(core, desk_.account(taker_account), market->id);
            buy_from_maker(desk_.account(taker_account), *market, -takers);
            makers = net_position(core, desk_.account(maker_account), market->id) + takers;
        }
        enter(group, makers);
    }
}

void Speculators::enter(const Group& group, Lots& makers) {
    const Market& market = *group.market;
    for (std::uint32_t number = 1; number <= Phase::most_speculators; ++number) {
        const AccountId account = desk_.account(speculator(group.side, number));
        const Lots survived = net_position(desk_.core(), account, market.id);
        buy_from_maker(account, market, -survived);
        makers += survived;
    }

    const std::int64_t sign = group.side == Side::buy ? 1 : -1;
    const double taken_over = std::max(static_cast<double>(sign * makers.count), 0.0) / group.accounts;
    const Lots qty = on_step(group.lots + taken_over, market.qty_step, true);
    const std::uint32_t greatest = greatest_leverage(market, qty);
    for (std::uint32_t number = 1; number <= group.accounts; ++number) {
        const AccountId account = desk_.account(speculator(group.side, number));
        desk_.send(TransferFunds{account, market.quote, group.funds, Wallet::spot, Wallet::futures});
        desk_.send(SetMargin{account, market.id, MarginMode::isolated});
        // Their liquidation prices are evenly spaced.
        const std::uint32_t leverage = (group.least_leverage * group.accounts + number / 2) / number;
        desk_.send(SetMargin{account, market.id, std::nullopt, std::min(leverage, greatest)});
        buy_from_maker(account, market, {sign * qty.count});
        makers -= Lots{sign * qty.count};
    }
}

std::uint32_t Speculators::greatest_leverage(const Market& market, Lots qty) const {
    const venue::PerpetualsView perpetuals = desk_.core().perpetuals();
    const Valuation valuation{market, market.underlying(), *desk_.catalog().asset(market.quote)};
    const Units value = valuation.quote(perpetuals.mark(market.id)->price, qty);
    for (const MarginTier& tier : perpetuals.tiers(market.id)) {
        if (!tier.up_to || value <= tier.up_to) return tier.max_leverage;
    }
    return 1;
}

void Speculators::buy_from_maker(AccountId account, const Market& market, Lots qty) {
    if (!qty) return;
    const Side side = qty.count > 0 ? Side::buy : Side::sell;
    const auto mark = static_cast<double>(desk_.core().perpetuals().mark(market.id)->price.count);
    PlaceOrder order{.account = desk_.account(maker_account),
                     .market = market.id,
                     .id = ClientId{"block"},
                     .side = opposite(side),
                     .price = on_step(mark, market.price_step, true),
                     .qty = {std::abs(qty.count)}};
    const CancelOrder cancel{order.account, order.id};
    desk_.send(order);
    order.account = account;
    order.side = side;
    order.tif = TimeInForce::ioc;
    desk_.send(order);
    desk_.send(cancel);
}

}  // namespace pitside::sandbox

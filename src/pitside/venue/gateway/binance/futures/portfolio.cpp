#include "pitside/venue/gateway/binance/futures/portfolio.hpp"

#include <algorithm>

namespace pitside::venue::binance_gateway::futures {

Units cap_of(const Core& core, MarketId market, std::uint32_t leverage) noexcept {
    Units cap;
    for (const MarginTier& tier : core.perpetuals().tiers(market)) {
        if (tier.max_leverage >= leverage) cap = tier.up_to;
    }
    return cap;
}

usdm::ValuedPosition valued(const Core& core, const PositionExposure& exposure) {
    const PerpetualPosition& position = exposure.position;
    return {.listing = Listing::of(core.catalog(), position.market),
            .position = position,
            .mark = core.perpetuals().mark(position.market)->price,
            .resting = {exposure.resting_buys, exposure.resting_sells},
            .required = exposure.required,
            .cap = cap_of(core, position.market, position.leverage)};
}

usdm::ValuedPosition empty_position(const Core& core, AccountId account, MarketId market, PositionSide side) {
    const MarginSettings settings = *core.perpetuals().margin(account, market);
    return valued(
        core,
        {{.account = account, .market = market, .side = side, .mode = settings.mode, .leverage = settings.leverage}});
}

Portfolio::Portfolio(const Core& core, const Account& account) : core_{&core}, account_{account} {
    const PerpetualsView view = core.perpetuals();
    view.visit_funds([&](const InsuranceFund& fund) { wallet_of(fund.asset); });
    view.visit_wallets(account.id, [&](const FuturesWallet& wallet) { wallet_of(wallet.asset).wallet = wallet; });
    view.visit_exposures(account.id, [&](const PositionExposure& exposure) {
        const usdm::ValuedPosition position = valued(core, exposure);
        wallet_of(position.listing.quote.id).add(position);
        positions_.emplace(std::pair{exposure.position.market, exposure.position.side}, position);
    });
}

usdm::ValuedWallet& Portfolio::wallet_of(AssetId asset) {
    const auto found = std::ranges::find(wallets_, asset, [](const usdm::ValuedWallet& each) { return each.asset.id; });
    return found != wallets_.end() ? *found : wallets_.emplace_back(usdm::ValuedWallet{*core_->catalog().asset(asset)});
}

void Portfolio::find_liquidation_prices() {
    core_->perpetuals().visit_positions(account_.id, [&](const PerpetualPosition& position) {
        positions_.at({position.market, position.side}).position = position;
    });
}

usdm::ValuedWallet Portfolio::main_wallet() const {
    const auto found =
        std::ranges::find(wallets_, "USDT", [](const usdm::ValuedWallet& each) { return each.asset.name.view(); });
    return found != wallets_.end() ? *found : wallets_.empty() ? usdm::ValuedWallet{} : wallets_.front();
}

void Portfolio::visit_positions(MarketId market, FunctionRef<void(const usdm::ValuedPosition&)> visit) const {
    for (const PositionSide side : {PositionSide::both, PositionSide::long_side, PositionSide::short_side}) {
        if ((side == PositionSide::both) != (account_.position_mode == PositionMode::one_way)) continue;
        const auto found = positions_.find({market, side});
        visit(found != positions_.end() ? found->second : empty_position(*core_, account_.id, market, side));
    }
}

}  // namespace pitside::venue::binance_gateway::futures

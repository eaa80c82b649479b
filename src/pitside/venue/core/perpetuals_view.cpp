#include "pitside/venue/core/perpetuals_view.hpp"

#include "pitside/venue/core/clearing/perpetual/margin.hpp"
#include "pitside/venue/core/shard.hpp"

namespace pitside::venue {
namespace {

const core::PerpetualMarket* perpetual_of(const core::Shard& shard, MarketId market) noexcept {
    const core::MarketRecord* const record = shard.markets.find(market);
    return record == nullptr ? nullptr : record->perpetual;
}

bool has_position_or_resting_order(const core::MarginAccount* account) noexcept {
    return std::ranges::any_of(account->positions, [](const auto& position) { return bool{exposure_of(position)}; });
}

}  // namespace

bool PerpetualsView::has_markets() const noexcept { return !shard_.perpetuals.markets.empty(); }

Ticks PerpetualsView::largest_price(MarketId market) const noexcept {
    const auto* const found = perpetual_of(shard_, market);
    return {found == nullptr ? 0 : found->largest};
}

void PerpetualsView::visit_marks(FunctionRef<void(const MarkPrice&)> visit) const {
    for (const auto& market : shard_.perpetuals.markets) visit(describe(*market));
}

std::optional<MarkPrice> PerpetualsView::mark(MarketId market) const noexcept {
    const auto* const found = perpetual_of(shard_, market);
    return found == nullptr ? std::nullopt : std::optional{describe(*found)};
}

const IndexState* PerpetualsView::index(MarketId market) const noexcept {
    const auto* const found = perpetual_of(shard_, market);
    return found == nullptr ? nullptr : &found->index;
}

std::span<const MarginTier> PerpetualsView::tiers(MarketId market) const noexcept {
    const auto* const found = perpetual_of(shard_, market);
    return found == nullptr ? std::span<const MarginTier>{} : found->tiers.all();
}

std::optional<MarginSettings> PerpetualsView::margin(AccountId account, MarketId market) const noexcept {
    const auto* const found = perpetual_of(shard_, market);
    if (found == nullptr) return std::nullopt;
    const auto chosen = found->accounts.find(account);
    if (chosen != found->accounts.end()) return describe(chosen->second);
    return MarginSettings{account, market, MarginMode::cross, found->tiers.first_leverage()};
}

void PerpetualsView::visit_positions(AccountId account, FunctionRef<void(const PerpetualPosition&)> visit) const {
    shard_.perpetuals.visit_wallets(account, [&](core::WalletRecord& wallet) {
        const core::PoolValue cross = value_of(core::MarginPool{&wallet});
        for (core::MarginAccount* const in_market : wallet.markets) {
            for (core::PositionRecord& position : in_market->positions) {
                if (!position.qty) continue;
                PerpetualPosition shown = describe(position);
                shown.unrealised_profit = unrealised_profit(position);
                shown.maintenance_margin = in_market->market->tiers.maintenance_margin(value_at_mark(position));
                shown.liquidation_price = liquidation_price(
                    position, in_market->is_isolated() ? value_of(core::MarginPool::of(position)) : cross);
                visit(shown);
            }
        }
    });
}

void PerpetualsView::visit_exposures(AccountId account, FunctionRef<void(const PositionExposure&)> visit) const {
    shard_.perpetuals.visit_wallets(account, [&](const core::WalletRecord& wallet) {
        for (const core::MarginAccount* const in_market : wallet.markets) {
            for (const core::PositionRecord& position : in_market->positions) {
                const Units exposure = exposure_of(position);
                if (!exposure) continue;
                PositionExposure shown{describe(position), position.resting_value[Side::buy],
                                       position.resting_value[Side::sell], required_by(position, exposure)};
                shown.position.unrealised_profit = unrealised_profit(position);
                shown.position.maintenance_margin =
                    in_market->market->tiers.maintenance_margin(value_at_mark(position));
                visit(shown);
            }
        }
    });
}

void PerpetualsView::visit_wallets(AccountId account, FunctionRef<void(const FuturesWallet&)> visit) const {
    shard_.perpetuals.visit_wallets(account, [&](const core::WalletRecord& wallet) {
        if (!wallet.balance && std::ranges::none_of(wallet.markets, has_position_or_resting_order)) return;
        const core::WalletValue value = value_of(wallet);
        visit({account, wallet.asset->id, wallet.balance, value.equity, value.available, value.withdrawable});
    });
}

void PerpetualsView::visit_funds(FunctionRef<void(const InsuranceFund&)> visit) const {
    for (const auto& [id, asset] : shard_.perpetuals.assets) {
        if (asset.insurance || asset.has_markets) visit({id, asset.insurance});
    }
}

}  // namespace pitside::venue

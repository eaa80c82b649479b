#include "pitside/venue/gateway/binance/futures/margin_calls.hpp"

#include "pitside/venue/gateway/binance/futures/portfolio.hpp"

namespace pitside::venue::binance_gateway::futures {
namespace {

/// Binance calls when the maintenance margin reaches four fifths of the equity.
bool is_near_liquidation(Units maintenance_margin, Units equity) noexcept {
    return maintenance_margin && maintenance_margin.count >= equity.count - equity.count / 5;
}

}  // namespace

void MarginCalls::follow(const PerpetualPosition& position) {
    if (position.qty) {
        holders_[position.market].insert(position.account);
        return;
    }
    const auto first = warned_.lower_bound({position.account});
    warned_.erase(
        first, std::find_if(first, warned_.end(), [&](const Pool& each) { return each.account != position.account; }));
}

void MarginCalls::find_holders(const Core& core) {
    for (const auto& [account, audience] : subscribers_.followed_on(core.shard())) {
        core.perpetuals().visit_exposures(account, [&](const PositionExposure& exposure) {
            if (exposure.position.qty) follow(exposure.position);
        });
    }
}

void MarginCalls::check(const Core& core, MarketId market) {
    if (std::exchange(arrivals_seen_, subscribers_.arrivals()) != subscribers_.arrivals()) find_holders(core);
    const Subscribers::Followed& followed = subscribers_.followed_on(core.shard());
    std::erase_if(holders_[market], [&](AccountId account) {
        const auto found = followed.find(account);
        return found == followed.end() || !check(core, *core.catalog().market(market), account, *found->second);
    });
}

bool MarginCalls::check(const Core& core, const Market& market, AccountId account,
                        const Subscribers::Audience& audience) {
    exposures_.clear();
    core.perpetuals().visit_exposures(account, [&](const PositionExposure& exposure) {
        if (exposure.position.qty) exposures_.push_back(exposure);
    });
    Units cross_balance;
    core.perpetuals().visit_wallets(account, [&](const FuturesWallet& wallet) {
        if (wallet.asset == market.quote) cross_balance = wallet.balance;
    });
    bool holds = false;
    for (const PositionExposure& exposure : exposures_) {
        const PerpetualPosition& position = exposure.position;
        if (position.market != market.id) continue;
        holds = true;
        const bool is_isolated = position.mode == MarginMode::isolated;
        check(core, is_isolated ? Pool{account, market.quote, market.id, position.side} : Pool{account, market.quote},
              cross_balance, audience);
    }
    return holds;
}

void MarginCalls::check(const Core& core, const Pool& pool, Units cross_balance,
                        const Subscribers::Audience& audience) {
    const auto is_in_pool = [&](const PerpetualPosition& position) {
        if (position.mode == MarginMode::isolated) return position.market == pool.market && position.side == pool.side;
        return pool.market == MarketId::none && core.catalog().market(position.market)->quote == pool.asset;
    };
    Units equity = pool.market == MarketId::none ? cross_balance : Units{};
    Units maintenance_margin;
    for (const PositionExposure& exposure : exposures_) {
        if (!is_in_pool(exposure.position)) continue;
        equity += exposure.position.margin + exposure.position.unrealised_profit;
        maintenance_margin += exposure.position.maintenance_margin;
    }
    if (!is_near_liquidation(maintenance_margin, equity)) return void(warned_.erase(pool));
    if (!warned_.insert(pool).second) return;

    std::vector<usdm::ValuedPosition> positions;
    for (const PositionExposure& exposure : exposures_) {
        if (is_in_pool(exposure.position)) positions.push_back(valued(core, exposure));
    }
    subscribers_.send(audience, [&](JsonWriter& json, Dialect dialect) {
        usdm::AccountReports{json, dialect, core.time()}.margin_call(positions, cross_balance);
    });
}

}  // namespace pitside::venue::binance_gateway::futures

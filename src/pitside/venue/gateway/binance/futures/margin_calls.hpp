#pragma once

#include <map>
#include <set>
#include <vector>

#include "pitside/protocol/binance/futures/account_reports.hpp"
#include "pitside/venue/gateway/binance/streams/subscribers.hpp"

namespace pitside::venue::binance_gateway::futures {

/// Warns the subscribers of an account once when a pool of its comes near liquidation, and again only after the pool
/// has been safe.
class MarginCalls {
public:
    explicit MarginCalls(Subscribers& subscribers) noexcept : subscribers_{subscribers} {}

    /// Of an account that is followed.
    void follow(const PerpetualPosition& position);

    /// Once the market's positions have been valued anew.
    void check(const Core& core, MarketId market);

private:
    /// A cross pool has no market.
    struct Pool {
        AccountId account{};
        AssetId asset{};
        MarketId market{};
        PositionSide side{};

        friend auto operator<=>(const Pool&, const Pool&) = default;
    };

    void find_holders(const Core& core);
    /// Returns whether the account still has a position in the market.
    bool check(const Core& core, const Market& market, AccountId account, const Subscribers::Audience& audience);
    void check(const Core& core, const Pool& pool, Units cross_balance, const Subscribers::Audience& audience);

    Subscribers& subscribers_;
    /// Every account that is followed and has a position in the market, and some that no longer are or have.
    std::map<MarketId, std::set<AccountId>> holders_;
    std::uint64_t arrivals_seen_ = 0;
    std::set<Pool> warned_;
    std::vector<PositionExposure> exposures_;
};

}  // namespace pitside::venue::binance_gateway::futures

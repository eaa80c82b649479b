#pragma once

#include <map>
#include <vector>

#include "pitside/protocol/binance/futures/account_reports.hpp"
#include "pitside/venue/gateway/binance/vocabulary.hpp"

namespace pitside::venue::binance_gateway::futures {

/// The largest value that this leverage allows in the market. Zero is no bound.
[[nodiscard]] Units cap_of(const Core& core, MarketId market, std::uint32_t leverage) noexcept;

/// At the market's present mark.
[[nodiscard]] usdm::ValuedPosition valued(const Core& core, const PositionExposure& exposure);

/// An account's wallets and positions at one moment.
class Portfolio {
public:
    using Positions = std::map<std::pair<MarketId, PositionSide>, usdm::ValuedPosition>;

    Portfolio(const Core& core, const Account& account);

    /// They take long to find, and are zero until then.
    void find_liquidation_prices();

    /// Of each asset that settles a market or that the account has moved to futures.
    [[nodiscard]] const std::vector<usdm::ValuedWallet>& wallets() const noexcept { return wallets_; }
    /// The one that Binance's totals are of: USDT's, or else the first.
    [[nodiscard]] usdm::ValuedWallet main_wallet() const;

    /// Those that are open or have a resting order.
    [[nodiscard]] const Positions& in_use() const noexcept { return positions_; }
    /// Each of the account's in the market, empty or not.
    void visit_positions(MarketId market, FunctionRef<void(const usdm::ValuedPosition&)> visit) const;

private:
    usdm::ValuedWallet& wallet_of(AssetId asset);

    const Core* core_;
    Account account_;
    std::vector<usdm::ValuedWallet> wallets_;
    Positions positions_;
};

/// An empty position, with the account's settings.
[[nodiscard]] usdm::ValuedPosition empty_position(const Core& core, AccountId account, MarketId market,
                                                  PositionSide side);

}  // namespace pitside::venue::binance_gateway::futures

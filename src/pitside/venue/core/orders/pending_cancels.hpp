#pragma once

#include <deque>
#include <map>
#include <memory>

#include "pitside/venue/core/orders/sessions.hpp"

namespace pitside::venue::core {

/// The orders of a market go account by account. Those of a delisted perpetual are followed by its positions.
struct MarketCancel {
    /// Later orders stay.
    OrderNumber last{};
    AccountId next_account = AccountId::fees;
};

/// The orders that mass cancels have left for later slices.
struct PendingCancels {
    [[nodiscard]] bool empty() const noexcept {
        return of_accounts.empty() && of_sessions.empty() && of_markets.empty();
    }

    [[nodiscard]] bool has(AccountId account) const noexcept {
        const auto first = of_accounts.lower_bound({account, MarketId::none});
        return first != of_accounts.end() && first->first.first == account;
    }

    ConnectionOrders& abandon(std::unique_ptr<ConnectionOrders> placed) {
        placed->is_abandoned = true;
        return *of_sessions.emplace_back(std::move(placed));
    }

    /// The arrival of the youngest order that is to go. Those that came after the cancel stay.
    std::map<std::pair<AccountId, MarketId>, std::uint64_t> of_accounts;
    std::deque<std::unique_ptr<ConnectionOrders>> of_sessions;
    std::map<MarketId, MarketCancel> of_markets;
};

}  // namespace pitside::venue::core

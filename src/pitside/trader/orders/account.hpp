#pragma once

#include "pitside/trader/orders/outbox.hpp"
#include "pitside/trader/orders/risk/balances.hpp"

namespace pitside::trader {

class OrderLog;

/// How one account is reached and remembered. What it points to must outlive the trader.
struct AccountLink {
    RequestSink* venue = nullptr;
    /// Null for an account that keeps nothing.
    OrderLog* log = nullptr;
    Funding funding;
};

/// One account at one venue, with what the trader keeps apart for each.
struct Account : AccountLink {
    Balances balances;
    /// As last reported.
    std::vector<MarginBalance> wallets;
    std::vector<InstrumentId> contracts;
    Outbox outbox;
    Timestamp audit_at = Timestamp::max();
    /// The venue takes nothing before this.
    Timestamp held_until{};
    bool connected = false;
    /// Why it takes no more orders in this run. Empty while it may.
    std::string failure;

    [[nodiscard]] bool is_up() const noexcept { return connected && failure.empty(); }
};

}  // namespace pitside::trader

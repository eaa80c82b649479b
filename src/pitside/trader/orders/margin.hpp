#pragma once

#include <string>

#include "pitside/trader/orders/order.hpp"

// What a venue says of an account's contracts. Money is in the contract's settlement asset.
namespace pitside::trader {

/// The whole account's position in one contract, in one-way mode. A figure that the venue does not give is zero.
struct AccountPosition {
    InstrumentId instrument = 0;
    /// Negative if short.
    Lots qty;
    double entry_price = 0;
    double mark_price = 0;
    /// Zero if there is none.
    double liquidation_price = 0;
    /// An isolated position's own balance, or the initial margin of a cross one.
    double margin = 0;
    double maintenance_margin = 0;
    double leverage = 0;
    MarginMode mode{};
};

/// What backs the cross positions that settle in one asset.
struct MarginBalance {
    std::string asset;
    /// Deposits and realised profit, less fees, funding and isolated margins.
    feed::Quantity wallet;
    /// With the unrealised profit of the cross positions.
    feed::Quantity equity;
    /// For new orders.
    feed::Quantity available;
};

struct FundingPayment {
    InstrumentId instrument = 0;
    /// Negative if the account received it.
    feed::Quantity paid;
    /// By the venue's clock, and the same whenever this payment is reported. One no later than the last is a repeat.
    Timestamp time{};
};

/// The venue has closed some of a position. It may be told more than once: the next positions show how much.
struct ForcedClose {
    InstrumentId instrument = 0;
    FillCause cause = FillCause::liquidation;
    /// Zero if the venue does not say.
    double price = 0;
};

}  // namespace pitside::trader

#pragma once

#include <array>
#include <unordered_map>
#include <vector>

#include "pitside/trader/orders/risk/balances.hpp"

namespace pitside::trader {

/// What an account that is only simulated starts with, in each market. Without one there is more than enough. A
/// contract's margin is the one that it settles in.
struct PaperAccount {
    std::optional<Decimal> base_balance;
    std::optional<Decimal> quote_balance;
    /// A contract is liquidated when its equity falls to this share of its value.
    double maintenance_rate = 0.005;

    [[nodiscard]] Funding funding() const noexcept { return {false, base_balance, quote_balance, maintenance_rate}; }
};

/// The funds and fees of a simulated account, whichever model decides its fills.
class PaperLedger {
public:
    /// The instruments must outlive it. The accounts are by venue.
    PaperLedger(std::span<const Instrument> instruments, std::span<const PaperAccount> accounts);

    /// Locks what a request that places an order needs, or says why it cannot.
    [[nodiscard]] Reason admit(const Request& request);

    /// Every report of an admitted order must pass through here. A fill's gets its fee.
    [[nodiscard]] Report settle(Report report);

private:
    struct Funds {
        /// Nothing is no limit.
        std::optional<feed::Quantity> total;
        feed::Quantity locked;
    };

    struct Open : NewOrder {
        feed::Quantity locked;
    };

    /// Of the asset that an order on that side spends.
    [[nodiscard]] Funds& funds(InstrumentId instrument, Side side) noexcept;
    [[nodiscard]] feed::Quantity cost_of(InstrumentId instrument, Side side, Ticks price, Lots qty) const noexcept;
    void lock(Open& order, Lots left) noexcept;
    void book(const Open& order, OwnFill& fill) noexcept;

    std::span<const Instrument> instruments_;
    std::vector<std::array<Funds, 2>> funds_;
    std::unordered_map<OrderId, Open> orders_;
};

/// What the instrument's schedule charges for the fill, whose side, price and quantity must be set.
[[nodiscard]] Commission commission_for(const OwnFill& fill, const Instrument& instrument) noexcept;

}  // namespace pitside::trader

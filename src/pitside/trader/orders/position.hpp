#pragma once

#include "pitside/trader/orders/order.hpp"

namespace pitside::trader {

/// What the fills in one instrument add up to, by average cost. Money is in its settlement asset.
struct Position {
    /// Bought less sold, before fees.
    Lots qty;
    /// What `qty` was worth when it was traded, as `Instrument::worth` has it.
    double cost = 0;
    /// Before fees.
    double realised = 0;
    double fees = 0;
    std::uint64_t fills = 0;
    /// `qty` less the fees that were taken in the base asset: exactly what the fills did to that balance.
    feed::Quantity held;
    /// Paid, less received.
    double funding = 0;

    void add(const OwnFill& fill, const Instrument& instrument) noexcept;

    Position& operator+=(const Position& other) noexcept;

    [[nodiscard]] double unrealised(double mark, const Instrument& instrument) const noexcept {
        return instrument.worth(mark, qty) - cost;
    }

    /// After fees and funding.
    [[nodiscard]] double profit(double mark, const Instrument& instrument) const noexcept {
        return realised + unrealised(mark, instrument) - fees - funding;
    }
};

}  // namespace pitside::trader

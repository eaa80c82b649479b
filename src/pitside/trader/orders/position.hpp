#pragma once

#include "pitside/trader/orders/order.hpp"

namespace pitside::trader {

/// What the fills in one instrument add up to, by average cost. Money is in the quote asset.
struct Position {
    /// Bought less sold. A fee that the venue takes in the base asset is in `fees`, and not taken off here.
    Lots qty;
    /// What was paid for `qty`: negative if it is short.
    double cost = 0;
    /// Before fees.
    double realised = 0;
    double fees = 0;
    std::uint64_t fills = 0;

    void add(const OwnFill& fill, const Instrument& instrument) noexcept;

    Position& operator+=(const Position& other) noexcept {
        return *this = {qty + other.qty, cost + other.cost, realised + other.realised, fees + other.fees,
                        fills + other.fills};
    }

    [[nodiscard]] double unrealised(double mark, const Instrument& instrument) const noexcept {
        return instrument.to_double(qty) * mark - cost;
    }

    /// After fees.
    [[nodiscard]] double profit(double mark, const Instrument& instrument) const noexcept {
        return realised + unrealised(mark, instrument) - fees;
    }
};

}  // namespace pitside::trader

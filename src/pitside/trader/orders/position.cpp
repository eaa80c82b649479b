#include "pitside/trader/orders/position.hpp"

#include <algorithm>
#include <cstdlib>

namespace pitside::trader {

void Position::add(const OwnFill& fill, const Instrument& instrument) noexcept {
    Lots change = fill.side == Side::buy ? fill.qty : -fill.qty;
    if (qty && (qty.count > 0) != (change.count > 0)) {
        const Lots closed = std::abs(change.count) < std::abs(qty.count) ? -change : qty;
        const double released = cost * (static_cast<double>(closed.count) / static_cast<double>(qty.count));
        realised += instrument.notional(fill.price, closed) - released;
        cost -= released;
        qty -= closed;
        change += closed;
    }
    qty += change;
    cost += instrument.notional(fill.price, change);
    fees += fill.fee;
    ++fills;
}

}  // namespace pitside::trader

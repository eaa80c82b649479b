#pragma once

#include <algorithm>

#include "pitside/model/terms.hpp"
#include "pitside/trader/feed/amounts.hpp"
#include "pitside/trader/orders/instrument.hpp"

// Between a feed's exact numbers and an instrument's ticks and lots.
namespace pitside::trader {

/// Rounded down, and held to what an amount can count.
[[nodiscard]] inline std::int64_t whole_steps(Int128 units, const Increment& step) noexcept {
    if (units <= 0) return 0;
    const Uint128 steps = static_cast<Uint128>(units) / static_cast<Uint128>(step.units());
    return static_cast<std::int64_t>(std::min<Uint128>(steps, INT64_MAX / 2));
}

/// A bid is rounded down, and an ask up.
[[nodiscard]] inline Ticks to_ticks(feed::Price price, Side side, const Instrument& instrument) noexcept {
    return {whole_steps(price.count + (side == Side::sell ? instrument.tick.units() - 1 : 0), instrument.tick)};
}

[[nodiscard]] inline Lots to_lots(feed::Quantity qty, const Instrument& instrument) noexcept {
    return {whole_steps(qty.count, instrument.lot)};
}

/// It stops at the most that a feed's number holds.
[[nodiscard]] inline Int128 units_of(std::int64_t steps, const Increment& step) noexcept {
    Int128 units = 0;
    constexpr Int128 most = Int128{1} << 126;
    return __builtin_mul_overflow(step.units(), steps, &units) ? most : std::min(units, most);
}

[[nodiscard]] inline feed::Price to_price(Ticks price, const Instrument& instrument) noexcept {
    return {units_of(price.count, instrument.tick)};
}

[[nodiscard]] inline feed::Quantity to_quantity(Lots qty, const Instrument& instrument) noexcept {
    return {units_of(qty.count, instrument.lot)};
}

}  // namespace pitside::trader

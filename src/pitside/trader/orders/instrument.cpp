#include "pitside/trader/orders/instrument.hpp"

#include <algorithm>
#include <cmath>

#include "pitside/base/text.hpp"
#include "pitside/trader/feed/amounts.hpp"

namespace pitside::trader {
namespace {

/// 0.3 / 0.1 is a little under 3.
constexpr double forgiven = 1e-13;

std::int64_t in_range(double whole) noexcept {
    return whole > 0 && whole < 0x1p62 ? static_cast<std::int64_t>(whole) : 0;
}

std::int64_t steps_down(double steps) noexcept { return in_range(steps * (1 + forgiven)); }
std::int64_t steps_up(double steps) noexcept { return in_range(std::ceil(steps * (1 - forgiven))); }

}  // namespace

Result<Increment> Increment::of(Decimal size) {
    const auto exact = feed::exactly<feed::Quantity>(size);
    if (!exact || exact->count <= 0) {
        return Error{pitside::to_string(size) + " is not a positive number below 10^19 with at most 18 decimals"};
    }
    Increment increment;
    increment.exact_ = *Decimal::parse(feed::to_string(*exact));
    increment.size_ = feed::to_double(*exact);
    increment.units_ = exact->count;
    return increment;
}

Ticks Instrument::round_down(double price) const noexcept { return {steps_down(price / tick.size())}; }

Ticks Instrument::round_up(double price) const noexcept { return {steps_up(price / tick.size())}; }

Lots Instrument::lots_within(double qty) const noexcept { return {steps_down(qty / lot.size())}; }

Lots Instrument::least_qty(Ticks price) const noexcept {
    const Lots worth_enough{min_notional > 0 ? steps_up(min_notional / notional(price, Lots{1})) : 0};
    return std::max({Lots{1}, min_qty, worth_enough});
}

std::optional<InstrumentId> instrument_named(std::string_view name, std::span<const Instrument> instruments) noexcept {
    std::optional<InstrumentId> by_symbol;
    std::size_t with_symbol = 0;
    for (InstrumentId id = 0; id < instruments.size(); ++id) {
        if (equal_ignoring_case(instruments[id].name, name)) return id;
        if (!equal_ignoring_case(instruments[id].symbol(), name)) continue;
        by_symbol = id;
        ++with_symbol;
    }
    return with_symbol == 1 ? by_symbol : std::nullopt;
}

}  // namespace pitside::trader

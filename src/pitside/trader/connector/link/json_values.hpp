#pragma once

#include <algorithm>

#include "pitside/base/approximate.hpp"
#include "pitside/protocol/json/json.hpp"
#include "pitside/trader/orders/exact.hpp"
#include "pitside/trader/orders/steps.hpp"

// The numbers in Binance's and OKX's messages. What is no number reads as zero.
namespace pitside::trader {

[[nodiscard]] inline feed::Quantity quantity_in(Json number) noexcept {
    return amount_of(1, number.decimal().value_or(Decimal{}));
}

[[nodiscard]] inline double double_in(Json number) noexcept {
    return approximately(number.decimal().value_or(Decimal{}));
}

[[nodiscard]] inline Timestamp time_in(Json milliseconds) noexcept {
    constexpr std::int64_t latest = INT64_MAX / 2'000'000;
    return Timestamp{
        std::chrono::milliseconds{std::clamp<std::int64_t>(milliseconds.integer().value_or(0), 0, latest)}};
}

[[nodiscard]] inline Lots lots_in(Json number, const Instrument& instrument) noexcept {
    return to_lots(quantity_in(number), instrument);
}

/// Negative if short.
[[nodiscard]] inline Lots position_in(Json number, const Instrument& instrument) noexcept {
    const feed::Quantity size = quantity_in(number);
    return to_lots(size, instrument) - to_lots(-size, instrument);
}

[[nodiscard]] inline Ticks ticks_in(Json number, const Instrument& instrument) noexcept {
    return {whole_steps(quantity_in(number).count, instrument.tick)};
}

/// Nothing for a market that is not traded.
[[nodiscard]] inline std::optional<InstrumentId> instrument_in(Json name, std::span<const Instrument> traded) noexcept {
    const auto found = std::ranges::find(traded, name.text(), &Instrument::name);
    return found == traded.end() ? std::nullopt : std::optional{static_cast<InstrumentId>(found - traded.begin())};
}

}  // namespace pitside::trader

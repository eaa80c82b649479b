#pragma once

#include "pitside/trader/orders/instrument.hpp"

// What a simulated venue takes a market to be. Every function throws `BadInput`.
namespace pitside::trader {

/// What the user has chosen, in place of the data's or its venue's.
struct GivenTerms {
    std::optional<Increment> tick;
    std::optional<Increment> lot;
    std::optional<InstrumentKind> kind;
    std::optional<Increment> multiplier;
    /// Fractions. A negative maker fee is a rebate.
    std::optional<Decimal> maker_fee;
    std::optional<Decimal> taker_fee;
    /// In place of those: so much of the settlement asset for each unit traded, by maker and taker alike.
    std::optional<Decimal> unit_fee;
};

/// No fees, and a source that says so.
[[nodiscard]] FeeSchedule unknown_fees();
/// Those of `pitside serve --demo`.
[[nodiscard]] FeeSchedule demo_fees();
/// A venue's published rates for that symbol, or else `unknown_fees`. `venue` names a feed's adapter.
[[nodiscard]] FeeSchedule base_fees(std::string_view venue, std::string_view symbol);

/// Sets the kind, the multiplier, the assets and the published base rates, from what the venue's symbol says. `venue`
/// names a feed's adapter, or a file's venue. It refuses a contract whose size or fees are neither known nor given; but
/// a venue that it does not know charges `otherwise`.
void recognise(Instrument& instrument, std::string_view venue, const GivenTerms& given, const FeeSchedule& otherwise);

/// Puts the given kind, multiplier and fees in place of the instrument's own.
void impose(const GivenTerms& given, Instrument& instrument);

}  // namespace pitside::trader

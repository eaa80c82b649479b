#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "pitside/model/amounts.hpp"
#include "pitside/trader/orders/fees.hpp"

namespace pitside::trader {

/// An instrument's place in its run, from 0: those that are traded, then those that are only watched.
using InstrumentId = std::uint32_t;

/// One account at one venue, by its place in the run, from 0.
using VenueId = std::uint32_t;
inline constexpr std::size_t max_venues = 16;

/// A tick or a lot: positive, below 10^19, and with at most 18 decimals.
class Increment {
public:
    Increment() = default;
    [[nodiscard]] static Result<Increment> of(Decimal size);

    [[nodiscard]] Decimal exact() const noexcept { return exact_; }
    [[nodiscard]] double size() const noexcept { return size_; }

    /// In a feed's units of 10^-18.
    [[nodiscard]] Int128 units() const noexcept { return units_; }

private:
    Decimal exact_{1, 0};
    double size_ = 1;
    Int128 units_ = 1'000'000'000'000'000'000;
};

enum class InstrumentKind : std::uint8_t {
    spot,
    /// A contract is `multiplier` of the base asset, and settles in the quote asset.
    linear,
    /// A contract is `multiplier` of the quote asset, and settles in the base asset.
    inverse,
};

constexpr auto words_of(InstrumentKind) { return std::to_array<std::string_view>({"spot", "linear", "inverse"}); }

/// A market as a strategy sees it. Orders count in its ticks and lots; models may reckon in floating point.
struct Instrument {
    std::string name;
    Increment tick;
    Increment lot;
    /// The venue's least order, and its least value in the quote asset.
    Lots min_qty{1};
    double min_notional = 0;
    /// False for a market that is only watched.
    bool tradable = true;
    /// The assets' names. Empty where the data does not give them.
    std::string base;
    std::string quote;
    InstrumentKind kind{};
    Increment multiplier;
    FeeSchedule fees;
    /// False if its connector cannot place a stop order, which is then refused.
    bool takes_stops = true;
    VenueId venue = 0;

    [[nodiscard]] bool is_contract() const noexcept { return kind != InstrumentKind::spot; }

    // The two parts of a name that is `VENUE:SYMBOL`. Any other name is all symbol.
    [[nodiscard]] std::string_view symbol() const noexcept { return std::string_view{name}.substr(name.find(':') + 1); }
    [[nodiscard]] std::string_view venue_name() const noexcept {
        return std::string_view{name}.substr(0, name.find(':') == std::string::npos ? 0 : name.find(':'));
    }

    /// What profit and fees are counted in.
    [[nodiscard]] const std::string& settlement_asset() const noexcept {
        return kind == InstrumentKind::inverse ? base : quote;
    }

    [[nodiscard]] double to_double(Ticks price) const noexcept {
        return static_cast<double>(price.count) * tick.size();
    }
    [[nodiscard]] double to_double(Lots qty) const noexcept { return static_cast<double>(qty.count) * lot.size(); }

    /// In the quote asset.
    [[nodiscard]] double notional(Ticks price, Lots qty) const noexcept {
        return (kind == InstrumentKind::inverse ? 1 : to_double(price)) * to_double(qty) * multiplier.size();
    }

    /// In the settlement asset, and such that holding `qty` earns the change in it. An inverse long's is negative.
    [[nodiscard]] double worth(double price, Lots qty) const noexcept {
        const double size = to_double(qty) * multiplier.size();
        if (kind != InstrumentKind::inverse) return size * price;
        return qty ? -size / price : 0;
    }

    /// The price at which `qty` has that `worth`. Neither may be zero.
    [[nodiscard]] double price_at(double value, Lots qty) const noexcept {
        const double size = to_double(qty) * multiplier.size();
        return kind == InstrumentKind::inverse ? -size / value : value / size;
    }

    /// How much of the base asset `qty` stands for. Only an inverse contract's depends on the price.
    [[nodiscard]] double in_base(Lots qty, double price) const noexcept {
        if (kind != InstrumentKind::inverse) return to_double(qty) * multiplier.size();
        return price > 0 ? -worth(price, qty) : 0;
    }

    /// Exact, in plain notation.
    [[nodiscard]] std::string to_string(Ticks price) const { return pitside::to_string(price.count, tick.exact()); }
    [[nodiscard]] std::string to_string(Lots qty) const { return pitside::to_string(qty.count, lot.exact()); }

    // These forgive floating point's own error, and give zero for what is not a positive number in range.
    [[nodiscard]] Ticks round_down(double price) const noexcept;
    [[nodiscard]] Ticks round_up(double price) const noexcept;
    [[nodiscard]] Lots lots_within(double qty) const noexcept;

    /// The smallest order that the venue takes at this price.
    [[nodiscard]] Lots least_qty(Ticks price) const noexcept;
};

/// In any letter case. The name may leave out the venue of `VENUE:SYMBOL`, if only one has that symbol.
[[nodiscard]] std::optional<InstrumentId> instrument_named(std::string_view name,
                                                           std::span<const Instrument> instruments) noexcept;

}  // namespace pitside::trader

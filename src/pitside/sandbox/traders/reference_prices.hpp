#pragma once

#include <map>

#include "pitside/base/approximate.hpp"
#include "pitside/model/catalog.hpp"

namespace pitside::sandbox {

/// What each asset of a catalog is made out to be worth, in dollars: a round figure for the well-known ones, and for
/// the rest one that suits the tick of a market that has it.
class ReferencePrices {
public:
    /// The catalog outlives it.
    explicit ReferencePrices(const Catalog& catalog);

    /// It goes by the name, so it may be a perpetual's `underlying`.
    [[nodiscard]] double of(const Asset& asset) const;

    /// In ticks.
    [[nodiscard]] double price_of(const Market& market) const;

    /// The least power of ten of the asset that is worth this much, as far as its supply allows.
    [[nodiscard]] Decimal amount_of(const Asset& asset, double dollars) const;

private:
    const Catalog& catalog_;
    std::map<std::string, double, std::less<>> dollars_;
};

/// Its place among the well-known assets, or one past them.
[[nodiscard]] std::size_t fame_of(const Asset& asset) noexcept;

/// How much its worth moves in a year, as a fraction. Zero for a dollar.
[[nodiscard]] double volatility_of(const Asset& asset) noexcept;

}  // namespace pitside::sandbox

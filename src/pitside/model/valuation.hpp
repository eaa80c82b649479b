#pragma once

#include "pitside/model/market.hpp"

namespace pitside {

/// What a market's lots and ticks come to, in units of its assets.
class Valuation {
public:
    Valuation(const Market& market, const Asset& base, const Asset& quote) noexcept
        : lot_{units_in(market.lot, {1}, base)}, tick_lot_{units_in(market.tick, market.lot, quote)} {}

    [[nodiscard]] Units base(Lots qty) const noexcept { return {lot_ * qty.count}; }
    [[nodiscard]] Units quote(Ticks price, Lots qty) const noexcept { return {tick_lot_ * price.count * qty.count}; }

private:
    /// `a` times `b`, in units of `asset`. The core has made sure that it is whole and fits, but the mantissas' product
    /// may not, so the tens are taken out first.
    static Int128 units_in(Decimal a, Decimal b, const Asset& asset) noexcept {
        int exponent = asset.decimals - a.scale - b.scale;
        for (; exponent < 0; ++exponent) {
            for (const int factor : {2, 5}) (a.mantissa % factor == 0 ? a : b).mantissa /= factor;
        }
        Int128 units = a.mantissa * b.mantissa;
        while (exponent-- > 0) units *= 10;
        return units;
    }

    Int128 lot_;
    Int128 tick_lot_;
};

}  // namespace pitside

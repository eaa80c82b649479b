#pragma once

#include <string>

#include "pitside/trader/feed/events.hpp"
#include "pitside/trader/orders/instrument.hpp"

namespace pitside::trader {

/// A tick and a lot that the user has chosen.
struct GivenSteps {
    std::optional<Increment> tick;
    std::optional<Increment> lot;
};

/// A feed does not say what a market's tick and lot are. They are taken to be the largest that fit all that it shows.
class StepFinder {
public:
    void add(const feed::Level& level) noexcept {
        narrow(tick_, level.price.count);
        narrow(lot_, level.qty.count);
    }

    /// Throws `BadInput` if a step is neither given nor found.
    [[nodiscard]] Instrument instrument(std::string_view name, const GivenSteps& given) const {
        if ((tick_ == 0 && !given.tick) || (lot_ == 0 && !given.lot)) {
            throw BadInput{quote(name) + " shows no levels to tell its tick and lot by; give --tick and --lot"};
        }
        const auto found = [](Int128 units) { return Increment::of({units, feed::decimals}).or_throw<BadInput>(); };
        return {std::string{name}, given.tick ? *given.tick : found(tick_), given.lot ? *given.lot : found(lot_)};
    }

private:
    static void narrow(Int128& step, Int128 seen) noexcept {
        for (Int128 rest = std::exchange(step, std::max<Int128>(seen, 0)); rest != 0;) {
            step = std::exchange(rest, step % rest);
        }
    }

    Int128 tick_ = 0;
    Int128 lot_ = 0;
};

}  // namespace pitside::trader

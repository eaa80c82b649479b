#pragma once

#include "pitside/trader/strategy/quoter.hpp"

namespace pitside::trader {

/// Where a market maker quotes and how much: the parameters that the built-in ones share.
class Sizing {
public:
    void declare(Parameters& parameters) {
        parameters.add("market", &market_, "Where to quote; empty is the first market");
        parameters.add("size", &size_, {0}, "Of a quote, in the base asset; 0 is ten times the venue's least order");
        parameters.add("max_inventory", &max_inventory_, {0}, "In quote sizes, long or short");
    }

    /// The one that the parameters name. Throws `BadInput` if they do not fit it.
    [[nodiscard]] InstrumentId choose_market(const Desk& desk, InstrumentId usual = 0) {
        const InstrumentId wanted = market_.empty() ? usual : desk.find_instrument(market_);
        chosen_ = {};
        if (const Ticks price = desk.book(wanted).bid().price) (void)size(desk.instruments()[wanted], price);
        return wanted;
    }

    /// Moves the quoter to that market.
    void aim(Desk& desk, Quoter& quoter, InstrumentId usual = 0) {
        const InstrumentId wanted = choose_market(desk, usual);
        if (wanted == quoter.instrument()) return;
        quoter.withdraw(desk);
        quoter = Quoter{wanted};
    }

    /// It is settled at the first price, so that it does not move with the market. Unless a parameter gives it, it is
    /// no less than `least_usual`.
    [[nodiscard]] Lots size(const Instrument& instrument, Ticks price, Lots least_usual = {}) {
        if (chosen_) return chosen_ = size_ > 0 ? chosen_ : std::max(chosen_, least_usual);
        const Lots least = instrument.least_qty(price);
        chosen_ = size_ > 0 ? instrument.lots_within(size_) : std::max(Lots{10 * least.count}, least_usual);
        if (chosen_ >= least) return chosen_;
        throw BadInput{"size is below " + instrument.name + "'s least order, " + instrument.to_string(least)};
    }

    /// How much more may be bought or sold.
    [[nodiscard]] Lots room(Side side, Lots position) const noexcept {
        const double most = std::min(max_inventory_ * static_cast<double>(chosen_.count), 0x1p62);
        return Lots{static_cast<std::int64_t>(most)} + (side == Side::buy ? -position : position);
    }

private:
    std::string market_;
    double size_ = 0;
    double max_inventory_ = 10;
    Lots chosen_;
};

}  // namespace pitside::trader

#pragma once

#include "pitside/trader/strategy/built_in/sizing.hpp"

namespace pitside::trader {

/// Quotes a spot market at prices at which it can hedge, and takes the other side of each fill in a contract.
class HedgedMaker final : public Strategy {
public:
    void declare(Parameters& parameters) override;
    void on_start(Desk& desk) override { on_parameters(desk); }
    void on_parameters(Desk& desk) override;
    void on_book(Desk& desk, const BookView& book) override;
    void on_order(Desk& desk, const OwnOrder& order) override;
    void on_fill(Desk& desk, const OwnFill& /*fill*/) override { hedge(desk); }
    void on_connection(Desk& desk) override { refresh(desk); }
    void on_timer(Desk& desk, TimerId timer) override;
    void on_stop(Desk& desk) override { hedge(desk); }

private:
    void refresh(Desk& desk);
    void hedge(Desk& desk);
    void quote(Desk& desk, Side side);

    /// In the base asset. `price` is the contract's.
    [[nodiscard]] double unhedged(const Desk& desk, double price) const;

    Sizing sizing_;
    std::string hedge_name_;
    double edge_ = 0.0015;
    Quoter quoter_;
    InstrumentId contract_ = 0;
    /// There is one at a time, so that none is sent for a fill that another will cover.
    OrderId hedge_{};
    /// The last hedge got nothing, and the next waits for the timer.
    bool resting_ = false;
};

}  // namespace pitside::trader

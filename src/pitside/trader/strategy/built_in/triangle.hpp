#pragma once

#include "pitside/trader/strategy/strategy.hpp"

namespace pitside::trader {

/// An example of grouped orders. The run's first three markets are X/Z, X/Y and Y/Z, such as ETHUSD, ETHBTC and
/// BTCUSD. When going round them pays, it sends three `ioc` orders in one write. A leg that misses is not hedged.
class Triangle final : public Strategy {
public:
    void declare(Parameters& parameters) override;
    void on_start(Desk& desk) override;
    void on_book(Desk& desk, const BookView& book) override;

private:
    /// `side` is that of the first leg; the other two take the opposite.
    void go_round(Desk& desk, Side side);

    double size_ = 0;
    double fee_ = 0.001;
    double min_edge_ = 0.0005;
    Duration pause_ = std::chrono::seconds{1};
    Timestamp next_try_{};
};

}  // namespace pitside::trader

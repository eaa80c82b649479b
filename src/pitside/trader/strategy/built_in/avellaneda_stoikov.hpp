#pragma once

#include "pitside/trader/strategy/built_in/sizing.hpp"

namespace pitside::trader {

/// The market maker of Avellaneda and Stoikov, "High-frequency trading in a limit order book" (2008).
class AvellanedaStoikov final : public Strategy {
public:
    /// In the paper's letters. Prices are in the quote asset, and time is in seconds.
    struct Model {
        /// The middle of the book.
        double s = 0;
        /// The inventory, in quote sizes.
        double q = 0;
        double gamma = 0;
        double sigma = 0;
        double kappa = 0;
        /// The time that is left.
        double tau = 0;
    };

    struct Prices {
        double bid = 0;
        double ask = 0;
    };

    [[nodiscard]] static Prices prices(const Model& model) noexcept;

    void declare(Parameters& parameters) override;
    void on_start(Desk& desk) override;
    void on_parameters(Desk& desk) override;
    void on_fill(Desk& desk, const OwnFill& fill) override;
    void on_timer(Desk& desk, TimerId timer) override;

private:
    /// Means of the market that forget by half in each `half_life_`.
    struct Estimates {
        Timestamp time{};
        /// Zero if the last look found no live book.
        double mid = 0;
        // Each is a sum over time, to be divided by `seconds`.
        double squared_moves = 0;
        double half_spreads = 0;
        double seconds = 0;
    };

    void observe(Timestamp now, double bid, double ask) noexcept;
    void quote(Desk& desk, Ticks best_bid, Ticks best_ask);

    Sizing sizing_;
    double gamma_ = 0.1;
    double kappa_ = 0;
    double sigma_ = 0;
    double eta_ = 0.1;
    Duration horizon_ = std::chrono::seconds{30};
    bool rolling_ = true;
    Duration refresh_ = std::chrono::milliseconds{100};
    Duration fill_wait_ = std::chrono::seconds{1};
    Duration half_life_ = std::chrono::seconds{30};
    Duration warm_up_ = std::chrono::seconds{1};

    Quoter quoter_;
    Estimates estimates_;
    Timestamp started_{};
    /// By side: until when it waits, as it was filled and the other was not.
    std::array<Timestamp, 2> waits_until_{};
};

}  // namespace pitside::trader

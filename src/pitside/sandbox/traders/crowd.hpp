#pragma once

#include <array>
#include <random>

#include "pitside/sandbox/perpetuals/marks.hpp"
#include "pitside/sandbox/scenarios/scenario.hpp"
#include "pitside/sandbox/traders/market_model.hpp"

namespace pitside::sandbox {

inline constexpr Name maker_account{"demo-maker"};
inline constexpr Name taker_account{"demo-taker"};

/// The next multiple of a market's `price_step` or `qty_step`, down or up.
template <class Counted>
[[nodiscard]] Counted on_step(double count, Counted step, bool up) noexcept {
    const std::int64_t size = std::max<std::int64_t>(step.count, 1);
    const double steps = count / static_cast<double>(size);
    return {std::llround(up ? std::ceil(steps) : std::floor(steps)) * size};
}

/// The made-up traders of one market: a maker that quotes both sides around a fair price, and takers that come at
/// random. The maker takes its own fills as news, and moves the fair price as far as they reached; then that fades.
/// A perpetual's fair price is its index, and its fills move its spot market, as arbitrage would.
class Crowd {
public:
    Crowd(Desk& desk, Marks& marks, const MarketModel& model, Timestamp now);

    /// Trades for the time since the last step. The desk must be settled.
    void step(Timestamp now, const Phase& given);

    /// Moves the fair price for good, by a factor with this logarithm.
    void shift(double log_factor) noexcept { fair_ += log_factor; }

    /// Cancels its quotes. The next step starts from the market's last price.
    void withdraw();

    /// For the crowds of a perpetual and of its spot market.
    void pair_with(Crowd& twin) noexcept { twin_ = &twin; }

    [[nodiscard]] MarketId market() const noexcept { return market_; }
    [[nodiscard]] bool is_perpetual() const noexcept { return is_perpetual_; }
    [[nodiscard]] const Crowd* twin() const noexcept { return twin_; }
    [[nodiscard]] double usual_lots() const noexcept { return usual_lots_; }

private:
    static constexpr std::size_t quotes_a_side = 24;

    struct Quote {
        Side side{};
        /// From 0, the nearest to the fair price.
        int rank = 0;
        ClientId id;
        /// As far as the maker knows.
        bool is_open = false;
        Lots filled;
        /// Of the phase that it was sized for.
        double depth = 0;
    };

    /// A quote's place in one step.
    struct Aim {
        const Market& market;
        const Phase& phase;
        /// The fair price, in ticks.
        double middle;
    };

    void move_price(Timestamp now, double seconds, const Phase& phase);
    void follow_index(double premium);
    void note_fills(Quote& quote, const Aim& aim);
    void requote(Quote& quote, const Aim& aim);
    void take(const Aim& aim, double seconds, double trend);

    /// From the fair price, in ticks: where a quote of this rank belongs, and where one is.
    [[nodiscard]] static double distance_of(int rank, const Aim& aim) noexcept;
    [[nodiscard]] static double distance_of(const Order& order, const Aim& aim) noexcept;

    [[nodiscard]] double middle_for(const Market& market) const;
    [[nodiscard]] double chance_to_buy(double trend) const;
    [[nodiscard]] Lots draw_size(double mean_lots, const Aim& aim);
    [[nodiscard]] double draw_between(double least, double most);

    Desk& desk_;
    Marks& marks_;
    MarketId market_;
    bool is_perpetual_;
    Crowd* twin_ = nullptr;
    AccountId maker_;
    AccountId taker_;
    PricePath path_;
    double usual_lots_;
    std::mt19937_64 random_;
    std::array<Quote, 2 * quotes_a_side> quotes_;

    Timestamp stepped_at_;
    /// Logarithms: of the price in ticks that the market returns to, and of how far trades have pushed it from there.
    double fair_;
    double push_ = 0;
    /// And of how far above both a perpetual is quoted.
    double premium_ = 0;
    bool has_joined_ = false;
};

}  // namespace pitside::sandbox

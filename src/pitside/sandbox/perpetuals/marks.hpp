#pragma once

#include <map>

#include "pitside/sandbox/clock/scheduler.hpp"
#include "pitside/sandbox/traders/reference_prices.hpp"

namespace pitside::sandbox {

/// Gives the perpetuals their index prices, marks and fundings, by the venue's formulas and the practice clock.
///
/// It marks a market each second while that changes, and otherwise in rounds: each second on real time, and on any
/// other clock each minute, so that a long step stays quick. A market with no position may wait for the hour. Its
/// scheduler must have it act last.
class Marks final : public Actor {
public:
    /// Told the rate that a market's next funding will have, or nothing once the formula gives it again.
    using OnRate = std::function<void(MarketId, std::optional<FineRate>)>;

    /// The perpetuals up to `last_market` follow spot, and are marked at once. Later ones wait for an admin.
    Marks(Desk& desk, const PracticeClock& clock, MarketId last_market, OnRate on_rate);

    /// Takes every command of the venue. Anyone else's mark, index price or stale flag takes its market off spot.
    void on_applied(const Command& command, Outcome outcome);

    // For admins. An error says what is wrong with the market or the rate.
    Status follow_spot(std::string_view market);
    /// With no rate, the formula gives it again.
    Status fix_rate(std::string_view market, std::optional<Decimal> rate);

    // For the rest of the practice venue. The market is a perpetual, and prices are in its ticks.

    /// Stands in front of an admin's rate for as long as it is given.
    void set_scenario_rate(MarketId market, std::optional<FineRate> rate);

    /// What an admin or the spot market makes the index now. Nothing if neither has a price.
    [[nodiscard]] std::optional<double> given_index(MarketId market) const;

    /// The index for as long as none is given.
    void suggest_index(MarketId market, double price) { track_of(market).last_index = price; }

    /// Marks at once if the price is new to the market, or so far from the mark that the band would refuse orders.
    void keep_up_with(MarketId market, Ticks price);

    [[nodiscard]] Due next_due() const override;
    void act(Timestamp now) override;

private:
    enum class Source : std::uint8_t { spot, held_mark, posted_index, none };

    /// All that a mark depends on, besides time and earlier marks.
    struct Inputs {
        Decimal index;
        std::uint64_t book_update = 0;
        std::uint64_t trade = 0;

        friend bool operator==(const Inputs&, const Inputs&) = default;
    };

    struct Track {
        const Market* market = nullptr;
        /// Null if it has none.
        const Market* spot = nullptr;
        Source source = Source::posted_index;
        SetMark held;
        double last_index = 0;
        /// Of the last mark that was sent. Nothing if that moved the price, as the next may move it further.
        std::optional<Inputs> settled_on;
        /// Of the last mark that was sent, once `keep_up_with` has been called.
        std::optional<Ticks> marked_at;
        std::optional<FineRate> admins_rate;
        std::optional<FineRate> scenarios_rate;

        [[nodiscard]] std::optional<FineRate> rate() const { return scenarios_rate ? scenarios_rate : admins_rate; }
    };

    Track& track_of(MarketId market);
    [[nodiscard]] Result<Track*> find(std::string_view market);
    [[nodiscard]] std::optional<double> spot_price(const Track& track) const;

    /// Whether any was due.
    bool settle_fundings(Timestamp now);
    void mark(Track& track, Timestamp now, bool even_if_settled);
    void mark_from_posted_index(const Track& track, Timestamp now);

    Desk& desk_;
    const PracticeClock& clock_;
    ReferencePrices worth_;
    OnRate on_rate_;
    std::map<MarketId, Track> tracks_;

    Timestamp checked_at_;
    Timestamp next_round_;
    Timestamp next_hour_;
    /// Whether an index that is posted from outside may yet go stale.
    bool watches_posts_ = false;
    /// The fundings of this second have been sent, and its marks are next.
    bool has_funded_ = false;
};

}  // namespace pitside::sandbox

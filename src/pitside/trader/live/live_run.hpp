#pragma once

#include <deque>

#include "pitside/trader/feed/conflation/conflator.hpp"
#include "pitside/trader/live/feeds.hpp"
#include "pitside/trader/live/paper_venues.hpp"
#include "pitside/trader/live/venue_link.hpp"

namespace pitside::trader {

/// A trader on a loop, with live feeds. Its orders go to its venues, or are filled on paper.
class LiveRun final : Trader::Host, Feeds::Listener, feed::Conflator::Listener {
public:
    struct Venue {
        /// Both, or on paper neither. All venues of a run are alike in that.
        Connector* connector = nullptr;
        OrderLog* log = nullptr;
        PaperAccount paper_account;
        /// On paper, from a request to its effect.
        Duration paper_latency{};
        /// Empty for a run's only venue, if it was given none.
        std::string name;
    };

    /// All must outlive the run.
    struct Parts {
        /// Those of each venue together, in the venues' order.
        std::span<const Instrument> instruments;
        StrategySet& strategy_set;
        Feeds& feeds;
        std::vector<Venue> venues;
        /// Off, the strategies hear of every event, however far behind they are.
        bool conflates = true;
    };

    LiveRun(transport::Loop& loop, const Parts& parts);
    LiveRun(const LiveRun&) = delete;
    LiveRun& operator=(const LiveRun&) = delete;
    ~LiveRun();

    [[nodiscard]] Trader& trader() noexcept { return trader_; }
    [[nodiscard]] const Trader& trader() const noexcept { return trader_; }
    [[nodiscard]] std::span<const Venue> venues() const noexcept { return venues_; }
    [[nodiscard]] ClientIds ids(VenueId venue) const noexcept { return on_paper() ? ClientIds{} : links_[venue].ids(); }
    [[nodiscard]] bool on_paper() const noexcept { return links_.empty(); }
    [[nodiscard]] const feed::Conflator::Counters& conflation() const noexcept { return conflator_.counters(); }

    /// Sends what a desk was asked to between turns, and turns the loop for so long, or until it has read what came
    /// meanwhile. False once the trader has been stopped or halted, which the failure of its last venue does too.
    bool elapse(Duration length, transport::Wait wait);

    /// Turns the loop until the trader has been stopped or halted and its orders are gone. It gives up on them, and
    /// says so, if their connector fails or none closes for `patience`. Time in which their venue takes no request does
    /// not count. It is an error too that a venue failed while the others went on.
    [[nodiscard]] Status run(transport::Wait wait, Duration patience);

    /// Stops the trader. If that is done already and it is waiting out a venue's hold, it gives up on its orders.
    void interrupt();

private:
    [[nodiscard]] Timestamp now() const override { return began_ + (loop_.now() - began_at_); }
    void wake_at(Timestamp time) override { alarm_.start_at(began_at_ + (time - began_)); }

    void on_book(InstrumentId instrument, const feed::Book& book) override;
    void on_quote(InstrumentId instrument, const feed::Quote& quote) override;
    void on_trade(InstrumentId instrument, const feed::Trade& trade) override;

    void on_changed(feed::SymbolId instrument) override { trader_.show_book(instrument); }
    void on_traded(const feed::Trade& trade, std::uint64_t missed) override {
        trader_.on_trade(trade.symbol, trade, missed);
    }
    void on_caught_up() override;

    /// Makes the links, or the venues on paper.
    [[nodiscard]] std::vector<AccountLink> open_accounts(std::span<const Instrument> instruments);
    void wake();
    void tidy();
    void notice_failures();
    void fail(VenueId venue, const std::string& cause);
    [[nodiscard]] Status await_cancels(transport::Wait wait, Duration patience);
    void read_last_positions(transport::Wait wait);

    /// The longest of the venues that still have orders of ours. Nothing if all their connectors have failed.
    [[nodiscard]] std::optional<Duration> hold();

    transport::Loop& loop_;
    Feeds& feeds_;
    std::vector<Venue> venues_;
    /// The wall clock may jump, so it is read only once.
    Timestamp began_ = loop_.wall_time();
    Instant began_at_ = loop_.now();
    /// When `elapse` last returned.
    Instant paused_at_ = began_at_;
    /// Since when the end has been waiting for a venue's hold.
    std::optional<Instant> held_since_;
    bool given_up_ = false;
    /// The trader's alarm rang while the feeds were being caught up with.
    bool wake_is_due_ = false;
    std::size_t feed_failures_ = 0;
    std::deque<VenueLink> links_;
    std::optional<PaperVenues> paper_;
    feed::Conflator conflator_;
    transport::Timer alarm_;
    transport::Timer tidy_timer_;
    Trader trader_;
};

}  // namespace pitside::trader

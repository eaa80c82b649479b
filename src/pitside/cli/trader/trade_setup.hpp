#pragma once

#include <deque>

#include "pitside/cli/trader/venue_flags.hpp"
#include "pitside/trader/live/live_run.hpp"
#include "pitside/trader/orders/log.hpp"

namespace pitside::cli {

/// The connectors, feeds and order logs that a live run is put together from.
class TradeSetup {
public:
    /// Reaches the venues and the feeds. `watching` gives the feeds that belong to no venue. Throws.
    TradeSetup(transport::Loop& loop, std::vector<VenueOptions> venues, const VenueOptions& watching, bool on_paper);

    /// Opens the logs of a run that sends its orders.
    [[nodiscard]] trader::LiveRun::Parts parts(trader::StrategySet& strategy_set, bool accept_balances);

    [[nodiscard]] std::span<const trader::Instrument> instruments() const noexcept { return instruments_; }
    [[nodiscard]] const trader::Feeds& feeds() const noexcept { return *feeds_; }

private:
    struct Venue : VenueOptions {
        std::vector<feed::Options> wanted;
        /// Nothing for one on paper whose feeds tell all that is needed.
        std::optional<trader::ConnectorOptions> reached;
        std::unique_ptr<trader::Connector> connector;
        std::optional<trader::OrderLog> log;
    };

    void prepare(Venue& venue) const;
    [[nodiscard]] trader::FeedPlan connect(Venue& venue);
    void list_by_connector(const Venue& venue);
    void list_by_feeds(const Venue& venue);
    void open_log(trader::VenueId id, std::span<const std::string> strategies);

    transport::Loop& loop_;
    bool on_paper_;
    std::vector<trader::Instrument> instruments_;
    std::deque<Venue> venues_;
    std::optional<trader::Feeds> feeds_;
};

}  // namespace pitside::cli

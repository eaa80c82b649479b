#pragma once

#include "pitside/cli/io_flags.hpp"
#include "pitside/cli/trader/console.hpp"
#include "pitside/cli/trader/venue_flags.hpp"
#include "pitside/transport/server/server.hpp"

namespace pitside::cli {

/// What decides a run that is live or on paper.
struct TradeFlags {
    void declare(CommandLine& command, const trader::Registry& registry);

    StrategyFlags strategies;
    AccountFlags account;
    PaperFlags paper;
    VenueFlags venues;
    std::vector<std::string> feeds;
    bool on_paper = false;
    std::optional<std::string> state;
    bool accept_balances = false;
    bool every_event = false;
    std::optional<std::string> metrics;
    std::optional<double> seconds;
    IoFlags io;
};

class TradeSetup;

/// A run that is live or on paper, put together from its flags.
class TradeSession {
public:
    /// What it takes for its own, as only a program's one run may.
    struct Takes {
        bool signals = false;
        bool screen = false;
    };

    /// Reaches the venue and the feeds. Throws, and `BadInput` if a flag is at fault. The flags must outlive it.
    TradeSession(const TradeFlags& options, Takes takes);
    TradeSession(const TradeSession&) = delete;
    TradeSession& operator=(const TradeSession&) = delete;
    ~TradeSession();

    [[nodiscard]] transport::Loop& loop() noexcept { return *loop_; }
    [[nodiscard]] trader::LiveRun& run() noexcept { return *run_; }

    /// SIGINT, SIGTERM and SIGHUP stop the run, and SIGUSR1 throws the kill switch.
    void obey(int signal);

    /// Trades until the run is stopped, and its orders are gone. The error says that some may be left, or that a venue
    /// failed.
    [[nodiscard]] Status finish();

private:
    const TradeFlags& options_;
    trader::StrategySet strategy_set_;
    std::unique_ptr<transport::Loop> loop_;
    std::unique_ptr<TradeSetup> setup_;
    std::optional<trader::LiveRun> run_;
    std::unique_ptr<transport::Server> server_;
    std::optional<transport::Timer> deadline_;
    std::optional<Console> console_;
};

}  // namespace pitside::cli

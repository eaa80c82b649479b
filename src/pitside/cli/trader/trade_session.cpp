#include "pitside/cli/trader/trade_session.hpp"

#include <fmt/core.h>

#include <csignal>

#include "pitside/base/log.hpp"
#include "pitside/cli/flag_values.hpp"
#include "pitside/cli/trader/trade_setup.hpp"
#include "pitside/trader/live/status.hpp"

namespace pitside::cli {
namespace {

/// For a venue to confirm a cancel at the end.
constexpr Duration patience = std::chrono::seconds{10};

void serve_status(transport::Server& server, const transport::Loop& loop, const trader::LiveRun& run,
                  const trader::Feeds& feeds) {
    server.route("GET", "/status", [&](const transport::ServerRequest& request) {
        server.respond(request.id, transport::HttpResponse::json(200, status_as_json(run)));
    });
    server.route("GET", "/metrics", [&](const transport::ServerRequest& request) {
        MetricsPage page;
        report_metrics(run, page);
        feeds.report(page);
        report_io(loop, page);
        server.respond(request.id, transport::HttpResponse::text(200, page.text()));
    });
    log::info(fmt::format("metrics at http://{}/metrics", to_string(server.address())));
}

/// Before anything is dialled. The strategy set goes on insisting on the limits when its file is edited.
void require_markets_and_limits(std::span<const VenueOptions> venues, trader::StrategySet& strategy_set,
                                std::span<const protocol::SettingText> settings) {
    if (venues.front().markets.empty()) {
        throw BadInput{"--live needs --market NAME, and limits.max_loss, limits.max_order_qty and limits.max_position"};
    }
    std::vector<trader::Instrument> named;
    for (const VenueOptions& venue : venues) {
        for (const std::string& name : venue.markets)
            named.push_back({venue.name.empty() ? name : venue.name + ':' + name});
    }
    strategy_set.require_limits();
    strategy_set.configure(settings, named).or_throw<BadInput>();
}

}  // namespace

void TradeFlags::declare(CommandLine& command, const trader::Registry& registry) {
    strategies.declare(command, registry);
    account.declare(command);
    venues.declare(command);
    io.declare(command);
    command
        .option("--feed", "VENUE[:SYMBOL,...][@URL]", &feeds,
                "An adapter of `pitside feed`, or shm:NAME; give it again for more (default: the venue's own)")
        .option("--state", "DIR", &state,
                "Where orders and positions are logged (default: ~/.local/state/pitside/trader/KEY)")
        .flag("--accept-balances", &accept_balances,
              "Take the venue's balances and positions as they are, after a deposit or a trade by hand")
        .flag("--every-event", &every_event, "Tell a slow strategy of each book and trade, however far behind it falls")
        .option("--metrics", "ADDR", &metrics, "Serve /metrics and /status there; a port alone is on 127.0.0.1")
        .option("--seconds", "N", &seconds, "Stop after so long")
        .flag("--paper", &on_paper, "Fill the orders against the feed, and send none. It takes these:");
    paper.declare(command);
}

TradeSession::TradeSession(const TradeFlags& options, Takes takes)
    : options_{options}, strategy_set_{options.strategies.strategy_set()} {
    if (!options.on_paper && options.paper.any_given()) {
        throw BadInput{"latencies, fees, balances, ticks and lots are the venue's own, unless you add --paper"};
    }
    const std::string file_text = options.strategies.read_file().or_throw<BadInput>();
    const auto settings = options.strategies.settings(file_text).or_throw<BadInput>();
    const Duration length = options.seconds ? read_seconds("--seconds", *options.seconds) : Duration::max();
    VenueOptions usual{{}, options.account, options.paper, options.strategies.markets, options.feeds, options.state};
    std::vector<VenueOptions> venues = options.venues.venues(usual);
    if (venues.empty()) venues.push_back(std::exchange(usual, {}));
    if (options.account.live() && !options.on_paper) require_markets_and_limits(venues, strategy_set_, settings);

    loop_ = options.io.make_loop();
    setup_ = std::make_unique<TradeSetup>(*loop_, std::move(venues), usual, options.on_paper);
    strategy_set_.configure(settings, setup_->instruments()).or_throw<BadInput>();
    if (options.metrics) {
        const auto address = transport::Address::parse(*options.metrics).or_throw<BadInput>();
        server_ = transport::Server::listen(*loop_, {.address = address, .max_connections = 64}).or_throw();
    }
    // The handlers are in place before any order can leave.
    if (takes.signals) {
        std::signal(SIGPIPE, SIG_IGN);
        for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGUSR1})
            loop_->on_signal(signal, [this, signal] { obey(signal); });
    }
    trader::LiveRun::Parts parts = setup_->parts(strategy_set_, options.accept_balances);
    parts.conflates = !options.every_event;
    run_.emplace(*loop_, parts);
    if (server_) serve_status(*server_, *loop_, *run_, setup_->feeds());
    deadline_.emplace(*loop_, [this] { run_->trader().stop(); }).start_after(length);
    console_.emplace(*loop_, *run_, strategy_set_, options.strategies, file_text, takes.screen);
}

TradeSession::~TradeSession() = default;

void TradeSession::obey(int signal) {
    if (!run_) return;
    if (signal == SIGUSR1) return run_->trader().halt("the kill switch was thrown by SIGUSR1");
    signal == SIGINT ? run_->interrupt() : run_->trader().stop();
}

Status TradeSession::finish() {
    Status ended = run_->run(options_.io.wait(), patience);
    console_.reset();
    server_.reset();
    return ended;
}

}  // namespace pitside::cli

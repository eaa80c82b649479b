#include <fmt/core.h>

#include <csignal>

#include "pitside/base/log.hpp"
#include "pitside/cli/feed/flags.hpp"
#include "pitside/cli/feed/output.hpp"
#include "pitside/cli/screen.hpp"
#include "pitside/cli/streams.hpp"
#include "pitside/cli/subcommands.hpp"
#include "pitside/trader/feed/metrics.hpp"
#include "pitside/transport/server/server.hpp"

namespace pitside::cli {
namespace {

class FeedRun final : feed::Listener {
public:
    explicit FeedRun(const FeedFlags& flags)
        : flags_{flags},
          options_{flags.options()},
          json_period_{flags.period()},
          lifetime_{flags.lifetime()},
          loop_{flags.io.make_loop()} {
        serve_metrics();
        feed_ = feed::open(*loop_, options_, *this).or_throw<BadInput>();
        if (flags.csv) csv_.emplace(*feed_);
    }

    Exit run() {
        for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
            // A loop that waits for standard input would not get to handle it.
            if (options_.from != "-") loop_->on_signal(signal, [this] { stopping_ = true; });
        }
        follow();
        if (!options_.from.empty()) {
            if (!ending_) throw BadInput{ending_.error().message};
            if (feed_->symbol_count() + feed_->counters().messages == 0)
                throw BadInput{printable(options_.from) + " holds no messages"};
        }
        if (!flags_.csv && (ending_ || feed_->counters().snapshots > 0)) {
            flags_.json ? print_line(feed_json(*feed_, flags_.levels.value_or(0))) : Screen{false}.show(table({}));
        }
        const Status closed = feed_->close();
        flush_output();
        if (!ending_ || !closed) throw std::runtime_error{(ending_ ? closed : ending_).error().message};
        check_that_data_came();
        return Exit::success;
    }

private:
    static constexpr Duration flush_period = std::chrono::milliseconds{100};

    void check_that_data_came() const {
        const feed::Counters& counters = feed_->counters();
        if (counters.messages == 0 && !counters.connections.empty())
            throw std::runtime_error{"no message came from the venue"};
        const std::string dropped = feed::describe(feed::dropped(counters));
        if (!options_.from.empty() && played_to_end_ && !had_event_) {
            throw std::runtime_error{fmt::format("{} has no book, quote or trade{}{}{}", printable(options_.from),
                                                 options_.symbols.empty() ? "" : " of those symbols",
                                                 dropped.empty() ? "" : "; dropped: ", dropped)};
        }
        if (flags_.csv && !dropped.empty()) log::warning("dropped: " + dropped);
    }

    void serve_metrics() {
        const std::string address = flags_.metrics.value_or(options_.from.empty() ? "127.0.0.1:0" : "off");
        if (address == "off") return;
        server_ =
            transport::Server::listen(*loop_, {transport::Address::parse(address).or_throw<BadInput>()}).or_throw();
        server_->route("GET", "/metrics", [this](const transport::ServerRequest& request) {
            MetricsPage page;
            feed::report(*feed_, options_.venue, page);
            report_io(*loop_, page);
            server_->respond(request.id, transport::HttpResponse::text(200, page.text()));
        });
    }

    void follow() {
        if (server_) log::info(fmt::format("metrics at http://{}/metrics", to_string(server_->address())));
        std::optional<Screen> screen;
        if (!flags_.json && !flags_.csv && (options_.from.empty() || options_.speed > 0)) screen.emplace(true);
        const Duration period = screen ? screen->period() : json_period_.value_or(flush_period);
        const Instant deadline = loop_->now() + lifetime_;
        while (!loop_->run_until([this] { return stopping_; }, std::min(period, deadline - loop_->now()),
                                 flags_.io.wait()) &&
               loop_->now() < deadline) {
            if (screen) screen->show(table(screen->height()));
            if (json_period_) print_line(feed_json(*feed_, flags_.levels.value_or(0)));
            flush_output();
        }
    }

    [[nodiscard]] std::vector<std::string> table(std::optional<std::size_t> height) const {
        constexpr std::size_t usual_levels = 10;
        const std::size_t others = 8 + feed_->counters().connections.size();
        const std::size_t fitting =
            (std::max(height.value_or(0), others) - others) / std::max<std::size_t>(feed_->symbol_count(), 1);
        std::vector<std::string> rows =
            feed_table(*feed_, quotes_, flags_.levels.value_or(std::min(fitting, usual_levels)));
        if (height && rows.size() > *height) rows.resize(*height);
        return rows;
    }

    void on_quote(const feed::Quote& event) override {
        had_event_ = true;
        if (csv_) csv_->print(event);
        if (options_.channels.depth) return;
        quotes_.resize(feed_->symbol_count());
        quotes_[event.symbol] = event;
    }

    void on_depth(const feed::Depth& depth, const feed::Book& /*book*/) override {
        had_event_ = true;
        if (csv_) csv_->print(depth);
    }

    void on_trade(const feed::Trade& trade) override {
        had_event_ = true;
        if (csv_) csv_->print(trade);
    }

    void on_missed_trades(const feed::Trade& next, std::uint64_t count) override {
        if (csv_) csv_->print_missed(next, count);
    }

    void on_state(feed::SymbolId symbol, const feed::Book& book) override {
        if (csv_) csv_->print(symbol, book);
    }

    void on_end(const Status& status) override {
        ending_ = status;
        stopping_ = played_to_end_ = true;
    }

    const FeedFlags& flags_;
    feed::Options options_;
    std::optional<Duration> json_period_;
    Duration lifetime_;
    std::unique_ptr<transport::Loop> loop_;
    std::unique_ptr<transport::Server> server_;
    std::unique_ptr<feed::Feed> feed_;
    std::optional<FeedCsv> csv_;
    /// Only where there are no books to show.
    std::vector<feed::Quote> quotes_;
    Status ending_;
    bool stopping_ = false;
    bool played_to_end_ = false;
    bool had_event_ = false;
};

}  // namespace

void declare_feed(CommandLine root) {
    const auto flags = std::make_shared<FeedFlags>();
    CommandLine command =
        root.subcommand("feed", "Keep local books of an exchange's market data, and record or share them",
                        "pitside feed --venue pitside --symbols BTCUSD --connections 2\n"
                        "pitside feed --venue okx --symbols BTC-USDT --record okx.tsv.zst\n"
                        "pitside feed --venue okx --from okx.tsv.zst --json");
    flags->declare(command);
    command.runs([flags] { return FeedRun{*flags}.run(); });
}

}  // namespace pitside::cli

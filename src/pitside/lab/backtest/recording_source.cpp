#include <algorithm>

#include "pitside/lab/backtest/sources.hpp"
#include "pitside/trader/connector/connector.hpp"
#include "pitside/trader/feed/feed.hpp"

namespace pitside::backtest {
namespace {

/// A first pass: how busy each symbol is, and what its steps are.
class Survey final : public feed::Listener {
public:
    std::vector<std::uint64_t> activity;
    std::vector<trader::StepFinder> steps;

    void on_depth(const feed::Depth& depth, const feed::Book& /*book*/) override {
        grow_to(depth.symbol + 1);
        ++activity[depth.symbol];
        for (const auto& side : {depth.bids, depth.asks}) {
            for (const feed::Level& level : side) steps[depth.symbol].add(level);
        }
    }

    void grow_to(std::size_t symbols) {
        activity.resize(std::max(activity.size(), symbols));
        steps.resize(activity.size());
    }
};

class RecordedVenue final : public SimulatedVenue, feed::Listener {
public:
    RecordedVenue(const Source& source, const feed::Options& options, Wires& wires, const trader::PaperAccount& account)
        : wires_{wires},
          model_{source.instruments, account, [&wires](const trader::Report& report) { wires.report(report); }},
          replay_{feed::Replay::open(options, *this).or_throw<BadInput>()} {}

    void play() override {
        while (const auto time = replay_->next_time().or_throw<BadInput>()) {
            wires_.advance_to(*time);
            replay_->step().or_throw<BadInput>();
        }
    }

    void take(const trader::Request& request) override { model_.take(request, wires_.now()); }

private:
    void on_depth(const feed::Depth& depth, const feed::Book& book) override {
        // Only the book knows how deep a snapshot can be trusted.
        if (depth.snapshot) return on_state(depth.symbol, book);
        feed::Depth kept = depth;
        kept.bids = within_horizon(depth.bids, Side::buy, book);
        kept.asks = within_horizon(depth.asks, Side::sell, book);
        publish(kept, book);
    }

    void on_state(feed::SymbolId symbol, const feed::Book& book) override {
        const auto whole = [&](Side side) {
            scratch(side).resize(book.depth(side));
            return book.top(side, scratch(side));
        };
        publish({symbol, true, book.sequence(), book.times(), whole(Side::buy), whole(Side::sell)}, book);
    }

    void on_quote(const feed::Quote& quote) override {
        model_.on_quote(quote.symbol, quote, wires_.now());
        wires_.publish(quote);
    }

    void on_trade(const feed::Trade& trade) override {
        model_.on_trade(trade.symbol, trade, wires_.now());
        wires_.publish(trade);
    }

    void publish(const feed::Depth& depth, const feed::Book& book) {
        model_.on_book(depth.symbol, book, wires_.now());
        wires_.publish(depth, book.state());
    }

    /// A level that the book has dropped for being too deep is removed from the strategy's copy too.
    std::span<const feed::Level> within_horizon(std::span<const feed::Level> levels, Side side,
                                                const feed::Book& book) {
        scratch(side).assign(levels.begin(), levels.end());
        for (feed::Level& level : scratch(side)) level.qty = book.quantity_at(side, level.price);
        return scratch(side);
    }

    std::vector<feed::Level>& scratch(Side side) noexcept { return scratch_[static_cast<std::size_t>(side)]; }

    Wires& wires_;
    trader::QueueModel model_;
    std::array<std::vector<feed::Level>, 2> scratch_;
    std::unique_ptr<feed::Replay> replay_;
};

class RecordingSource final : public Source {
public:
    RecordingSource(feed::Options options, std::span<const std::string> wanted, const trader::GivenSteps& steps)
        : options_{std::move(options)} {
        title = options_.from;
        order_by_order = false;
        Survey survey;
        const auto replay = feed::Replay::open(options_, survey).or_throw<BadInput>();
        while (replay->step().or_throw<BadInput>()) {
        }
        survey.grow_to(replay->symbol_count());
        std::vector<std::string_view> names;
        names.reserve(replay->symbol_count());
        for (feed::SymbolId symbol = 0; symbol < replay->symbol_count(); ++symbol)
            names.push_back(replay->name(symbol));
        const auto busiest =
            static_cast<std::size_t>(std::ranges::max_element(survey.activity) - survey.activity.begin());
        for (const std::size_t place : trader::choose_markets(wanted, names, busiest)) {
            instruments.push_back(survey.steps[place].instrument(names[place], steps));
            options_.symbols.emplace_back(names[place]);
        }
    }

    [[nodiscard]] std::unique_ptr<SimulatedVenue> open(Wires& wires,
                                                       const trader::PaperAccount& account) const override {
        return std::make_unique<RecordedVenue>(*this, options_, wires, account);
    }

private:
    feed::Options options_;
};

}  // namespace

std::unique_ptr<Source> recording_source(const std::string& path, const std::string& venue,
                                         std::span<const std::string> markets, const trader::GivenSteps& steps) {
    return std::make_unique<RecordingSource>(feed::Options{.venue = venue, .from = path}, markets, steps);
}

}  // namespace pitside::backtest

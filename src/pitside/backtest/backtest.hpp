#pragma once

#include <map>
#include <variant>

#include "pitside/backtest/results/ranking.hpp"
#include "pitside/backtest/results/summary.hpp"
#include "pitside/backtest/results/tables.hpp"
#include "pitside/backtest/simulation/grid.hpp"
#include "pitside/backtest/simulation/simulation.hpp"
#include "pitside/trader/paper/listing.hpp"

namespace pitside::backtest {

struct SyntheticData {
    std::uint64_t seed = 1;
    Duration length = std::chrono::hours{1};
};

struct FileData {
    /// Files and folders, of any formats.
    std::vector<std::string> paths;
    DataOptions options;
    /// Whether a market is called `VENUE:SYMBOL`, and not by its symbol alone.
    bool name_venues = true;
};

struct JournalData {
    std::string directory;
};

using MarketData = std::variant<SyntheticData, FileData, Dataset, JournalData>;

/// One of several venues. `Conditions::venues` has the rest of it.
struct VenueMarkets {
    std::string name;
    std::vector<std::string> markets;
    trader::GivenTerms terms;
};

/// All that decides a backtest.
struct Settings {
    MarketData data;
    /// With none, the data's busiest.
    std::vector<std::string> markets;
    trader::GivenTerms terms;
    Conditions conditions;
    Sampling sampling;
    /// Each is a registered name, or `LABEL=NAME`.
    std::vector<std::string> strategies;
    /// Of the strategies and the limits. A later one wins.
    std::vector<protocol::SettingText> parameters;
    /// Axes, each `KEY=A,B,C`, for a run with every combination. With none there is one run. A key is a parameter's,
    /// a limit's, or one of the conditions'.
    std::vector<std::string> grid;
    Measure rank_by{};
    /// A time, or a share of the data's length: see `Ranking`.
    std::optional<std::variant<Timestamp, double>> split;
    /// How many runs of a grid go at once. Zero is one for each core.
    std::size_t jobs = 0;
    /// The least share of its trading time for which each book must be live, for a result to be trusted.
    double min_coverage = 0.95;
    /// In place of `markets` and `terms`. A market is then called `NAME:SYMBOL`.
    std::vector<VenueMarkets> venues;
};

/// It points into the backtest's source.
struct Results {
    /// In the grid's order.
    std::vector<RunSummary> runs;
    /// The run that ranks first, which the rest is of.
    std::size_t best_point = 0;
    /// Why they are not to be trusted, if a book was live for too little of the time.
    std::optional<std::string> shortfall;
    Findings best;
};

/// Strategies over market data: one run, or a grid of them.
class Backtest {
public:
    /// Reads the data through once, and checks every setting. Throws `BadInput`. The registry must outlive it.
    Backtest(const trader::Registry& registry, Settings settings);

    [[nodiscard]] const Source& source() const noexcept { return *source_; }
    [[nodiscard]] const Grid& grid() const noexcept { return grid_; }
    [[nodiscard]] const Ranking& ranking() const noexcept { return ranking_; }

    /// Whether its markets settle in one asset, so that runs can be ranked by profit.
    [[nodiscard]] bool has_one_settlement_asset() const;

    /// The same settings give the same results. `progress` is called on this thread, with how many events have been
    /// played, or for a grid how many runs are done. Throws if the data turns out to be bad.
    [[nodiscard]] Results run(FunctionRef<void(std::uint64_t)> progress) const;

    /// One point's run, for the caller to step and finish. It must not outlive the backtest.
    [[nodiscard]] Simulation start(std::size_t point = 0) const;
    [[nodiscard]] Results results_of(Findings findings, std::size_t point = 0) const;

    /// A page of plots in HTML, of the best run and of the grid. A grid's markets must settle in one asset.
    [[nodiscard]] std::string report(const Results& results) const;

    [[nodiscard]] Conditions conditions_at(std::size_t point) const;

private:
    [[nodiscard]] trader::StrategySet strategies_with(std::span<const protocol::SettingText> more) const;

    const trader::Registry& registry_;
    Settings settings_;
    Grid grid_;
    /// The grid's values that are conditions, by key and value.
    std::map<std::pair<std::string, std::string>, Conditions::Change> changes_;
    std::unique_ptr<Source> source_;
    Ranking ranking_;
};

}  // namespace pitside::backtest

#pragma once

#include "pitside/backtest/backtest.hpp"
#include "pitside/cli/trader/data_flags.hpp"
#include "pitside/cli/trader/strategy_flags.hpp"
#include "pitside/cli/trader/venue_flags.hpp"

namespace pitside::cli {

/// What decides the result of one run of a backtest, and how it ranks among others.
struct BacktestFlags {
    static constexpr std::size_t model_count = 7;

    void declare(CommandLine& command, const trader::Registry& registry);

    /// Throws `BadInput`.
    [[nodiscard]] backtest::Settings settings() const;

    StrategyFlags strategies;
    PaperFlags paper;
    VenueFlags venues;
    DataFlags data;
    std::vector<std::string> files;
    std::optional<std::string> lobster;
    std::optional<std::string> recording;
    std::optional<std::string> journal;
    bool synthetic = false;
    std::optional<std::uint64_t> seed;
    std::optional<double> seconds;
    std::array<std::optional<std::string>, model_count> models;
    double min_coverage = backtest::Settings{}.min_coverage;
    std::string rank_by = "pnl";
    std::optional<std::string> split;
    std::optional<std::string> sample;
};

}  // namespace pitside::cli

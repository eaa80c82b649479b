#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pitside/base/result.hpp"
#include "pitside/base/time.hpp"
#include "pitside/model/amounts.hpp"
#include "pitside/model/terms.hpp"

namespace pitside::sandbox {

/// How a market behaves for a while. The four factors are of what is usual.
struct Phase {
    static constexpr double greatest_funding_rate = 0.1;
    static constexpr std::uint32_t most_speculators = 100;

    /// What differs in the perpetuals.
    struct Perpetuals {
        double spread = 1;
        double depth = 1;
        double activity = 1;
        /// The fraction by which their books stand above the index.
        double premium = 0;
        /// It is announced for as long as the phase lasts, and paid at its end. Zero is none.
        FineRate funding_rate;
        /// How many speculators open a position as the phase begins, and the least leverage among them.
        std::uint32_t longs = 0;
        std::uint32_t shorts = 0;
        std::uint32_t leverage = 10;
    };

    /// With the spread, depth and activity that a perpetual has in it.
    [[nodiscard]] Phase for_perpetual() const noexcept {
        Phase phase = *this;
        phase.spread = perpetuals.spread;
        phase.depth = perpetuals.depth;
        phase.activity = perpetuals.activity;
        return phase;
    }

    Duration length = Duration::max();
    /// The fraction by which the price has moved at its end, besides its wandering.
    double move = 0;
    double volatility = 1;
    double spread = 1;
    double depth = 1;
    double activity = 1;
    MarketState status{};
    Perpetuals perpetuals;
};

/// What the markets do: go through phases, or follow a file. docs/demo.md gives the format.
struct Scenario {
    static constexpr double least_speed = 0.01;
    static constexpr double greatest_speed = 10'000;

    struct Source {
        /// One of the two is given.
        std::string lobster;
        std::string recording;
        std::string venue;
    };

    /// An error names `path` and the line. The scenario is named after the file, and its files are found from there.
    [[nodiscard]] static Result<Scenario> read(std::string_view toml, const std::string& path);

    /// Calm is the first.
    [[nodiscard]] static std::vector<Scenario> built_in();

    [[nodiscard]] static Status check_speed(double speed);

    std::string name;
    std::string description;
    /// With none, it is for all that have made-up traders, or that the recording has.
    std::vector<std::string> markets;
    double speed = 1;
    bool repeat = false;
    std::vector<Phase> phases;
    std::optional<Source> replay;
};

}  // namespace pitside::sandbox

#pragma once

#include "pitside/base/json_writer.hpp"
#include "pitside/lab/backtest/simulation.hpp"

// A run's findings, for programs and for people.
namespace pitside::backtest {

/// Over all markets, as they are: the sums mean something only if the markets share their assets.
struct Totals {
    std::uint64_t fills = 0;
    double pnl = 0;
    double fees = 0;
    double max_inventory = 0;
    std::string hash;
};

[[nodiscard]] Totals totals_of(const Findings& findings, const Source& source);

/// Members of an object that is open.
void write_totals(JsonWriter& json, const Totals& totals);
void write_details(JsonWriter& json, const Findings& findings, const Source& source);

/// Names and values.
using Facts = std::vector<std::pair<std::string, std::string>>;
[[nodiscard]] Facts facts_of(const Findings& findings);
[[nodiscard]] Facts facts_of(const Track& track, const trader::Instrument& instrument);

/// With a header, and a line for each fill.
[[nodiscard]] std::string fills_as_csv(const Findings& findings, const Source& source);

/// "100 ms", "10 s".
[[nodiscard]] std::string name_of(Duration delay);

}  // namespace pitside::backtest

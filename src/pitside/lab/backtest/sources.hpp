#pragma once

#include "pitside/base/line_reader.hpp"
#include "pitside/lab/backtest/source.hpp"
#include "pitside/venue/journal/data_directory.hpp"

// Each reads its data through once, and throws `BadInput` if it is bad. With no `markets`, it takes the busiest.
namespace pitside::backtest {

[[nodiscard]] std::unique_ptr<Source> lobster_source(LineReader& file, const trader::GivenSteps& steps);

[[nodiscard]] std::unique_ptr<Source> journal_source(const venue::DataDirectory& directory,
                                                     std::span<const std::string> markets,
                                                     const trader::GivenSteps& steps);

/// `venue` names the feed's adapter.
[[nodiscard]] std::unique_ptr<Source> recording_source(const std::string& path, const std::string& venue,
                                                       std::span<const std::string> markets,
                                                       const trader::GivenSteps& steps);

[[nodiscard]] std::unique_ptr<Source> synthetic_source(std::uint64_t seed, Duration length,
                                                       const trader::GivenSteps& steps);

}  // namespace pitside::backtest

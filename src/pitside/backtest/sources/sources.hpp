#pragma once

#include "pitside/backtest/sources/source.hpp"
#include "pitside/trader/paper/listing.hpp"
#include "pitside/venue/journal/data_directory.hpp"

// Each throws `BadInput` if its data is bad or has nothing to trade on.
namespace pitside::backtest {

struct WantedMarkets {
    /// With none, the busiest.
    std::vector<std::string> names;
    /// One for each market.
    std::vector<trader::GivenTerms> terms;
};

/// A market is named `VENUE:SYMBOL`, or without `name_venues` by its symbol alone.
[[nodiscard]] std::unique_ptr<Source> dataset_source(const Dataset& data, const WantedMarkets& wanted,
                                                     bool name_venues);

[[nodiscard]] std::unique_ptr<Source> journal_source(const venue::DataDirectory& directory,
                                                     const WantedMarkets& wanted);

[[nodiscard]] std::unique_ptr<Source> synthetic_source(std::uint64_t seed, Duration length,
                                                       const trader::GivenTerms& given);

}  // namespace pitside::backtest

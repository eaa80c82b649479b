#pragma once

#include "pitside/base/metrics.hpp"
#include "pitside/trader/feed/feed.hpp"

namespace pitside::feed {

/// One of the plain counts of `Counters`, by the name that it has in JSON and in metrics.
struct Count {
    std::string_view name;
    std::uint64_t Counters::* member;
    std::string_view help;
};

[[nodiscard]] std::span<const Count> counts() noexcept;

/// The part's connections are put after the total's.
void add(Counters& total, const Counters& part);

void report(const Feed& feed, std::string_view venue, MetricsPage& page);

}  // namespace pitside::feed

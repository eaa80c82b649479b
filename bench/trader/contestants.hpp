#pragma once

#include "bench/trader/quoting_venue.hpp"

// Each answers every quote of the venue with an order, over a second connection, and spins until the venue is done.
namespace pitside::bench {

/// The floor: it parses nothing, and sends the same frame each time, straight from `recv` to `send`.
void reply_barely(QuotingVenue& venue, const Dialect& dialect, const std::string& ca_file);

/// All that `pitside trade --spin` runs: feed, book, strategy, limits, order log and connector. `on_order` is called
/// by the strategy for each order that is timed.
void reply_by_trader(QuotingVenue& venue, const Dialect& dialect, const std::string& ca_file, transport::Loop& loop,
                     const std::function<void()>& on_order);

}  // namespace pitside::bench

#pragma once

#include "pitside/model/command.hpp"
#include "pitside/model/market.hpp"
#include "pitside/protocol/fix/writer.hpp"

#include "bench/support/report.hpp"

namespace pitside::bench {

/// The body of a limit order, as a client writes it.
void put_order(fix::Writer& fields, const PlaceOrder& order, const Market& market, const fix::TimeText& now);

/// Parsing an order and writing its report, beside QuickFIX.
void measure_codec(Report& report, bool quick);

/// Orders a second into a real venue, beside the native protocol.
void measure_order_entry(Report& report, bool quick);

}  // namespace pitside::bench

#pragma once

#include "pitside/base/json_writer.hpp"
#include "pitside/trader/live/live_run.hpp"

// The part of a live run's status that is of its accounts: venues, balances, contracts and wallets.
namespace pitside::trader {

/// Members of an object that is open.
void write_accounts(JsonWriter& json, const LiveRun& run);
void report_accounts(const LiveRun& run, MetricsPage& page);
void add_account_rows(std::vector<std::string>& rows, const LiveRun& run);

/// "NAME:ASSET", or the asset alone at a venue with no name.
[[nodiscard]] std::string name_at(const LiveRun::Venue& venue, std::string_view asset);

}  // namespace pitside::trader

#pragma once

#include <span>

#include "pitside/base/json_writer.hpp"
#include "pitside/base/result.hpp"
#include "pitside/model/command.hpp"
#include "pitside/protocol/binance/listing.hpp"
#include "pitside/protocol/json/json.hpp"

// A perpetual's entries in `exchangeInfo` and in `leverageBracket`.
namespace pitside::binance::futures {

void write_symbol(JsonWriter& json, const Listing& listing, const Filters* filters, const MarginTier& first_tier,
                  const MarkPrice& mark);

void write_brackets(JsonWriter& json, const Listing& listing, std::span<const MarginTier> tiers);

/// Of one entry's `brackets`.
[[nodiscard]] Result<InlineList<TierTerms, max_tiers>> read_brackets(Json brackets);

}  // namespace pitside::binance::futures

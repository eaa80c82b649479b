#pragma once

#include "pitside/venue/core/market_record.hpp"

namespace pitside::venue::core {

/// The price that trades most; of those, the one that leaves least over; then the nearest to the last trade; then the
/// lowest. It is a multiple of the market's step, or the price of an order. Hidden quantity counts. It takes a step for
/// each price between the best ask and the best bid at which an order rests.
[[nodiscard]] Indication indicate(const MarketRecord& market);

}  // namespace pitside::venue::core

#pragma once

#include <optional>
#include <vector>

#include "pitside/trader/orders/store.hpp"

namespace pitside::trader {

/// For one instrument, over all strategies. Zero is no limit.
struct MarketLimits {
    // In the base asset, or in contracts.
    double max_order_qty = 0;
    double max_position = 0;
    // In the quote asset.
    double max_order_notional = 0;
    double max_open_notional = 0;
    double max_loss = 0;
    /// How far beyond the best price a market order may trade, as a share of it.
    double max_slippage = 0.01;
    /// In the base asset, over all the markets that have this one's, at any venue.
    double max_net_position = 0;
    /// From the mark to a contract's liquidation price, as a share of the mark.
    double min_liquidation_distance = 0.02;
    /// Requests to its venue in any one second. It is the same for all markets of a venue.
    std::int64_t max_rate = 100;
};

struct Limits {
    /// Over all markets, in their quote asset. Zero is no limit.
    double max_total_loss = 0;
    /// By instrument.
    std::vector<MarketLimits> markets;
};

/// An amount that is at the limit but for floating point's error passes.
[[nodiscard]] inline bool beyond(double amount, double limit) noexcept {
    return limit > 0 && amount > limit * (1 + 1e-13);
}

/// The limit that the order would break, if all that is live on its side were filled too.
[[nodiscard]] std::optional<Refusal> broken_limit(const NewOrder& order, const Instrument& instrument,
                                                  const MarketLimits& limits, Lots position,
                                                  const Exposure& exposure) noexcept;

}  // namespace pitside::trader

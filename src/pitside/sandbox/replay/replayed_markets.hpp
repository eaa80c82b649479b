#pragma once

#include <span>
#include <vector>

#include "pitside/backtest/data/dataset.hpp"
#include "pitside/model/catalog.hpp"
#include "pitside/model/command.hpp"

namespace pitside::sandbox {

/// A spot market that can stand for one of the data's.
struct ReplayedMarket {
    /// Throws `BadInput` if its symbol gives no name.
    explicit ReplayedMarket(const backtest::DataMarket& market);

    /// In capitals, with no separator: "XBT/USD" is XBTUSD.
    Symbol name;
    Symbol base;
    Symbol quote;
    Decimal tick;
    Decimal lot;
};

/// Gives a set-up's assets the decimals, and its markets the ticks and lots, that these need to be exact.
void refine_setup(std::span<Action> setup, std::span<const ReplayedMarket> markets);

/// Adds the assets and markets that the catalog lacks.
[[nodiscard]] std::vector<Action> set_up_markets(std::span<const ReplayedMarket> markets, const Catalog& catalog);

/// After that: adds a perpetual for each of the markets in USDT that has none.
[[nodiscard]] std::vector<Action> set_up_perpetuals(std::span<const ReplayedMarket> markets, const Catalog& catalog);

}  // namespace pitside::sandbox

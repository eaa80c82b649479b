#pragma once

#include "pitside/trader/strategy/registry.hpp"

namespace pitside::cli {

/// All of `main` for a program with strategies of its own: it has the subcommands `trade` and `backtest`, as `pitside`
/// does. Returns the exit status.
[[nodiscard]] int trader_main(int argc, char** argv, const trader::Registry& strategies);

}  // namespace pitside::cli

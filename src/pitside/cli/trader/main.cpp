#include "pitside/cli/trader/main.hpp"

#include "pitside/cli/subcommands.hpp"

namespace pitside::cli {

int trader_main(int argc, char** argv, const trader::Registry& strategies) {
    return CommandLine::run(argc, argv, [&](CommandLine root) {
        declare_trade(root, strategies);
        declare_backtest(root, strategies);
    });
}

}  // namespace pitside::cli

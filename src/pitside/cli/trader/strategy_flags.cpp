#include "pitside/cli/trader/strategy_flags.hpp"

#include <fmt/core.h>

#include "pitside/cli/streams.hpp"

namespace pitside::cli {

void StrategyFlags::declare(CommandLine& command, const trader::Registry& strategies) {
    registry = &strategies;
    std::string help = "What to run; give it again for more, with a LABEL to tell two of a kind apart";
    for (const trader::Registry::Entry& entry : strategies.entries()) {
        help += fmt::format("\n  {}: {}", entry.name, entry.summary);
    }
    command.option("--strategy", "[LABEL=]NAME", &choices, help)
        .option("--market", "NAME", &markets, "Where to trade; give it again for more")
        .option("--params", "FILE", &file, "Parameters and limits in TOML")
        .option("--set", "KEY=VALUE", &assignments, "One of them, over the file: gamma=0.2, limits.max_loss=100")
        .flag("--print-params", &print_parameters, "Print such a file with every default, and stop");
}

Result<std::string> StrategyFlags::read_file() const { return file ? read_small_file(*file) : std::string{}; }

Result<std::vector<protocol::SettingText>> StrategyFlags::settings(std::string_view file_text) const {
    auto all = protocol::read_settings(file_text, file.value_or(""));
    if (!all) return all;
    for (const std::string& assignment : assignments) {
        const std::size_t equals = assignment.find('=');
        if (equals == std::string::npos) return Error{fmt::format("--set {} is not KEY=VALUE", quote(assignment))};
        all->push_back({assignment.substr(0, equals), assignment.substr(equals + 1), "--set"});
    }
    return all;
}

}  // namespace pitside::cli

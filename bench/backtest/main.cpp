// How long `pitside backtest` takes for an hour of a market, from the program's start to its end.
#include <fmt/core.h>

#include <chrono>

#include "bench/support/lobster_hour.hpp"
#include "bench/support/process.hpp"
#include "bench/support/program.hpp"

namespace pitside::bench {
namespace {

void time_backtests(Report& report, std::string_view name, const std::vector<std::string>& data_flags) {
    for (const auto& [maker, strategy] :
         {std::pair{"avellaneda_stoikov", "avellaneda-stoikov"}, {"join_best", "join-best"}}) {
        std::vector<std::string> command{pitside_program(), "backtest", "--json", "--strategy", strategy};
        command.insert(command.end(), data_flags.begin(), data_flags.end());
        std::vector<double> times(rounds);
        for (double& milliseconds : times) {
            const auto start = std::chrono::steady_clock::now();
            output_of(command).or_throw();
            milliseconds = std::chrono::duration<double, std::milli>{std::chrono::steady_clock::now() - start}.count();
        }
        report.figure(fmt::format("{}_{}_ms", name, maker), median(times));
    }
}

void measure(Report& report, bool /*quick*/) {
    time_backtests(report, "synthetic", {"--synthetic", "--seconds", "3600"});
    if (!std::filesystem::exists(lobster_hour())) return report.note(no_lobster_hour);
    time_backtests(report, "lobster", {"--lobster", lobster_hour()});
}

}  // namespace
}  // namespace pitside::bench

int main(int count, char** arguments) {
    return pitside::bench::run_program("backtest", {arguments, arguments + count}, pitside::bench::measure);
}

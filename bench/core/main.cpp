// The core beside a textbook order book and exchange-core, and on its hard cases. docs/performance.md has the method.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string_view>

#include "bench/core/exchange_core.hpp"
#include "bench/core/race.hpp"
#include "bench/core/scaling.hpp"
#include "bench/support/paths.hpp"

namespace pitside::bench {
namespace {

struct NamedShape {
    std::string_view name;
    FlowShape shape;
};

std::array<NamedShape, 4> shapes_of(std::size_t steps) {
    return {{{"10k", {.resting = 10'000, .steps = steps}},
             {"1m", {.resting = 1'000'000, .steps = steps}},
             {"drift", {.resting = 10'000, .steps = steps, .drift = 0.5}},
             {"1000_markets", {.resting = 100'000, .steps = steps, .markets = 1000}}}};
}

Race race_with_baseline(const Flow& flow) {
    return Race{{{"baseline", baseline_contestant(flow.markets)},
                 {"book", book_contestant(flow.markets)},
                 {"core", core_contestant(flow.markets)}}};
}

void add_ratio(Report& report, const Race::Times& times, const char* ours, const char* theirs, std::string_view flow) {
    report.ratio(fmt::format("{}_vs_{}_{}", ours, theirs, flow), median_ratio(times.at(theirs), times.at(ours)));
}

void report_baseline(Report& report, const Race::Times& times, std::string_view flow) {
    for (const auto& [name, each] : times) report.figure(fmt::format("{}_{}_ns", name, flow), median(each));
    add_ratio(report, times, "book", "baseline", flow);
    add_ratio(report, times, "core", "baseline", flow);
}

void compare_with_baseline(Report& report, std::size_t steps) {
    for (const auto& [name, shape] : shapes_of(steps)) {
        fmt::print(stderr, "flow {}\n", name);
        const Flow flow = synthetic_flow(shape);
        Race race = race_with_baseline(flow);
        race.run_untimed(flow.opening);
        report_baseline(report, race.run_rounds(flow.steps), name);
    }

    const std::optional<Flow> hour = lobster_flow();
    if (!hour) return report.note(no_lobster_hour);
    Race::Times times;
    for (int round = 0; round < rounds; ++round) race_with_baseline(*hour).run_round(hour->steps, times);
    report_baseline(report, times, "lobster");
}

/// Steps that are not timed, in several turns, so that the JIT has compiled all that a turn runs.
constexpr std::size_t warm_up_steps = 2'500'000;

void compare_with_exchange_core(Report& report, std::size_t steps) {
    if (const Status built = build_exchange_core(); !built) {
        return report.note("exchange-core is left out, as it could not be built: " + built.error().message);
    }
    for (const auto& [name, shape] : shapes_of(warm_up_steps + steps)) {
        fmt::print(stderr, "flow {}, with exchange-core\n", name);
        const Flow flow = synthetic_flow(shape);
        Race race{{{"book", book_contestant(flow.markets)},
                   {"exchange_book", exchange_core_contestant("book", flow.markets)},
                   {"exchange_inline", exchange_core_contestant("inline", flow.markets)},
                   {"core", core_contestant(flow.markets)},
                   {"exchange_pipeline", exchange_core_contestant("pipeline", flow.markets)}}};
        race.run_untimed(flow.opening);
        static_cast<void>(race.run_rounds(std::span{flow.steps}.first(warm_up_steps)));

        const Race::Times times = race.run_rounds(std::span{flow.steps}.last(steps));
        for (const auto& [ours, theirs] :
             {std::pair{"book", "exchange_book"}, {"core", "exchange_inline"}, {"core", "exchange_pipeline"}}) {
            report.figure(fmt::format("{}_{}_ns", theirs, name), median(times.at(theirs)));
            add_ratio(report, times, ours, theirs, name);
        }
    }
}

struct CoreOptions {
    bool quick = false;
    bool json = false;
    std::string_view only;

    [[nodiscard]] bool wants(std::string_view part) const { return only.empty() || only == part; }
};

constexpr const char* core_usage =
    "usage: ./run bench core [--quick] [--json] [--only memory|baseline|exchange-core|scaling]\n";

std::optional<CoreOptions> parse_options(std::span<char*> words) {
    constexpr std::array<std::string_view, 4> parts{"memory", "baseline", "exchange-core", "scaling"};
    CoreOptions options;
    for (std::size_t index = 0; index < words.size(); ++index) {
        const std::string_view word = words[index];
        if (word == "--quick" || word == "--json") {
            (word == "--quick" ? options.quick : options.json) = true;
        } else if (word == "--only" && index + 1 < words.size() && std::ranges::count(parts, words[index + 1]) != 0) {
            options.only = words[++index];
        } else {
            return std::nullopt;
        }
    }
    return options;
}

void run_all(const CoreOptions& options) {
    const std::size_t steps = rounds * (options.quick ? 500'000 : 3'000'000);
    Report report{"core"};
    if (options.wants("memory")) measure_memory(report);
    if (options.wants("baseline")) compare_with_baseline(report, steps);
    if (options.wants("exchange-core")) compare_with_exchange_core(report, steps);
    if (options.wants("scaling")) measure_scaling(report);
    report.print(options.json);
}

}  // namespace
}  // namespace pitside::bench

int main(int count, char** arguments) try {
    const auto options = pitside::bench::parse_options({arguments + 1, arguments + count});
    if (!options) {
        const bool asked = std::string_view{arguments[1]} == "--help";
        std::fputs(pitside::bench::core_usage, asked ? stdout : stderr);
        return asked ? 0 : 2;
    }
    pitside::bench::run_all(*options);
    return 0;
} catch (const std::exception& failure) {
    std::fprintf(stderr, "bench core: %s\n", failure.what());
    return 1;
}

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <string_view>

#include "bench/core/bare_book.hpp"
#include "bench/core/baseline.hpp"
#include "bench/core/scaling.hpp"
#include "bench/core/whole_core.hpp"

namespace pitside::bench {
namespace {

/// Hands a book its batch as the core is handed its own: freshly written, and so in the cache.
template <class Book>
class Timed {
public:
    explicit Timed(std::size_t markets) : book_{markets} {}

    Duration run(std::span<const Step> batch, std::vector<Execution>& executions) {
        std::ranges::copy(batch, steps_.begin());
        fresh_.clear();
        const Duration time = time_of([&] { book_.run({steps_.data(), batch.size()}, fresh_); });
        executions.insert(executions.end(), fresh_.begin(), fresh_.end());
        return time;
    }

private:
    Book book_;
    std::array<Step, batch_size> steps_;
    std::vector<Execution> fresh_;
};

/// Nanoseconds an operation, in each round.
struct Times {
    std::vector<double> baseline;
    std::vector<double> book;
    std::vector<double> core;
};

class Race {
public:
    explicit Race(const Flow& flow) : baseline_{flow.markets}, book_{flow.markets}, core_{flow.markets} {
        Times ignored;
        run(flow.opening, ignored);
    }

    /// Each contestant in turn takes all the steps.
    void run(std::span<const Step> steps, Times& times) {
        const std::vector<Execution> expected = run(baseline_, steps, times.baseline);
        if (run(book_, steps, times.book) != expected || run(core_, steps, times.core) != expected) {
            throw std::runtime_error{"the contestants' trades differ"};
        }
    }

private:
    static std::vector<Execution> run(auto& contestant, std::span<const Step> steps, std::vector<double>& times) {
        std::vector<Execution> executions;
        Duration total{};
        for (std::size_t first = 0; first < steps.size(); first += batch_size) {
            total += contestant.run(steps.subspan(first, std::min(batch_size, steps.size() - first)), executions);
        }
        times.push_back(static_cast<double>(total.count()) /
                        static_cast<double>(std::max<std::size_t>(steps.size(), 1)));
        return executions;
    }

    Timed<Baseline> baseline_;
    Timed<BareBook> book_;
    WholeCore core_;
};

void add_results(Report& report, std::string_view flow, const Times& times) {
    report.figure(fmt::format("baseline_{}_ns", flow), median(times.baseline));
    report.figure(fmt::format("book_{}_ns", flow), median(times.book));
    report.figure(fmt::format("core_{}_ns", flow), median(times.core));
    report.ratio(fmt::format("book_vs_baseline_{}", flow), median_ratio(times.baseline, times.book));
    report.ratio(fmt::format("core_vs_baseline_{}", flow), median_ratio(times.baseline, times.core));
}

/// Each round takes the next part of one long flow.
void race_synthetic(Report& report, std::string_view name, FlowShape shape) {
    fmt::print(stderr, "flow {}\n", name);
    const Flow flow = synthetic_flow(shape);
    Race race{flow};
    Times times;
    const std::size_t part = flow.steps.size() / rounds;
    for (int round = 0; round < rounds; ++round) race.run(std::span{flow.steps}.subspan(round * part, part), times);
    add_results(report, name, times);
}

/// Each round takes the whole hour, from an empty book.
void race_lobster(Report& report) {
    const std::optional<Flow> flow = lobster_flow();
    if (!flow)
        return report.note("the LOBSTER hour was skipped: set PITSIDE_SHARED to the folder that holds data/lobster");
    Times times;
    for (int round = 0; round < rounds; ++round) Race{*flow}.run(flow->steps, times);
    add_results(report, "lobster", times);
}

void run_all(bool quick, bool json) {
    const std::size_t steps = rounds * (quick ? 500'000 : 3'000'000);
    Report report{"core"};
    measure_memory(report);
    race_synthetic(report, "10k", {.resting = 10'000, .steps = steps});
    race_synthetic(report, "1m", {.resting = 1'000'000, .steps = steps});
    race_synthetic(report, "drift", {.resting = 10'000, .steps = steps, .drift = 0.5});
    race_synthetic(report, "1000_markets", {.resting = 100'000, .steps = steps, .markets = 1000});
    race_lobster(report);
    measure_scaling(report);
    report.print(json);
}

}  // namespace
}  // namespace pitside::bench

int main(int count, char** arguments) try {
    bool quick = false;
    bool json = false;
    for (const std::string_view flag : std::span{arguments + 1, arguments + count}) {
        if (flag != "--quick" && flag != "--json") {
            std::fputs("usage: ./run bench core [--quick] [--json]\n", flag == "--help" ? stdout : stderr);
            return flag == "--help" ? 0 : 2;
        }
        (flag == "--quick" ? quick : json) = true;
    }
    pitside::bench::run_all(quick, json);
    return 0;
} catch (const std::exception& failure) {
    std::fprintf(stderr, "bench core: %s\n", failure.what());
    return 1;
}

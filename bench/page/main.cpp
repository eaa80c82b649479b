// The page in a browser, on an idle venue and then on a saturated one. web/bench/load.spec.ts takes the samples.
#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <map>

#include "bench/support/process.hpp"
#include "bench/support/program.hpp"
#include "tests/support/environment.hpp"

namespace pitside::bench {
namespace {

using PageSamples = std::map<std::string, std::vector<double>>;

PageSamples sample_page(int seconds) {
    const test::TemporaryDirectory scratch;
    const std::filesystem::path path = scratch.path() / "samples";
    Process::run(
        {"env", "PITSIDE_BUILD=" + pitside_program().parent_path().string(), "PITSIDE_SAMPLES=" + path.string(),
         fmt::format("PITSIDE_SECONDS={}", seconds), "npm", "--prefix", PITSIDE_WEB_FOLDER, "run", "--silent", "bench"},
        {});
    PageSamples samples;
    std::ifstream file{path};
    std::string name;
    for (double value = 0; file >> name >> value;) samples[name].push_back(value);
    return samples;
}

void measure(Report& report, bool quick) {
    const PageSamples samples = sample_page(quick ? 10 : 120);
    for (const char* const name : {"commands_per_second", "trades_per_second", "idle_click_ms", "click_ms"}) {
        report.figure(name, median(samples.at(name)));
    }
    report.figure("slowest_click_ms", std::ranges::max(samples.at("click_ms")));
    report.ratio("click_over_floor", median(samples.at("click_ms")) / median(samples.at("idle_click_ms")));

    const std::span heaps{samples.at("heap_mib")};
    report.figure("first_half_heap_mib", std::ranges::max(heaps.first(heaps.size() / 2)));
    report.figure("second_half_heap_mib", std::ranges::max(heaps.subspan(heaps.size() / 2)));
}

}  // namespace
}  // namespace pitside::bench

int main(int count, char** arguments) {
    return pitside::bench::run_program("page", {arguments, arguments + count}, pitside::bench::measure);
}

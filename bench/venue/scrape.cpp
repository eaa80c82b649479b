#include "bench/venue/scrape.hpp"

#include <fmt/core.h>

#include <cmath>
#include <map>
#include <stdexcept>
#include <utility>

namespace pitside::bench {
namespace {

/// How many samples each bucket holds, by its end.
std::map<Duration, std::uint64_t> stage_buckets(const std::string& page, std::string_view stage) {
    const std::string start = fmt::format(R"(pitside_stage_seconds_bucket{{stage="{}",le=")", stage);
    std::map<Duration, std::uint64_t> counts;
    std::uint64_t seen = 0;
    for (std::size_t at = page.find(start); at != std::string::npos; at = page.find(start, at + 1)) {
        const double end = std::strtod(&page[at + start.size()], nullptr);
        if (std::isinf(end)) return counts;
        const std::uint64_t up_to_end = std::strtoull(&page[page.find(' ', at)], nullptr, 10);
        counts[Duration{std::llround(end * 1e9)}] = up_to_end - std::exchange(seen, up_to_end);
    }
    throw std::runtime_error{fmt::format("the venue's metrics lack the stage {}", stage)};
}

}  // namespace

double Scrape::value(std::string_view name) const {
    const std::string start = fmt::format("\n{} ", name);
    const std::size_t at = page_.find(start);
    if (at == std::string::npos) throw std::runtime_error{fmt::format("the venue's metrics lack {}", name)};
    return std::strtod(&page_[at + start.size()], nullptr);
}

Histogram Scrape::stage_since(const Scrape& earlier, std::string_view stage) const {
    auto before = stage_buckets(earlier.page_, stage);
    Histogram times;
    for (const auto& [end, count] : stage_buckets(page_, stage)) {
        if (count > before[end]) times.record(end, count - before[end]);
    }
    return times;
}

}  // namespace pitside::bench

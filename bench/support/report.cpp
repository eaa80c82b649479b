#include "bench/support/report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "pitside/base/invariant.hpp"
#include "pitside/base/json_writer.hpp"

namespace pitside::bench {

double median(std::vector<double> values) {
    PITSIDE_INVARIANT(!values.empty());
    std::ranges::sort(values);
    return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

double median_ratio(const std::vector<double>& numerators, const std::vector<double>& denominators) {
    PITSIDE_INVARIANT(numerators.size() == denominators.size());
    std::vector<double> ratios(numerators.size());
    std::ranges::transform(numerators, denominators, ratios.begin(), std::divides{});
    return median(std::move(ratios));
}

void Report::print(bool json) const { json ? print_json() : print_table(); }

void Report::print_json() const {
    std::string out;
    JsonWriter json{out};
    const auto object = [&](std::string_view key, const Values& values) {
        json.key(key).begin_object();
        for (const auto& [name, value] : values) json.field(name, std::round(value * 1000) / 1000);
        json.end_object();
    };
    json.begin_object().field("benchmark", benchmark_);
    object("ratios", ratios_);
    object("figures", figures_);
    json.key("notes").begin_array();
    for (const std::string& text : notes_) json.value(text);
    json.end_array().end_object();
    fmt::print("{}\n", out);
}

void Report::print_table() const {
    fmt::print("{}\n", benchmark_);
    for (const auto& [name, value] : figures_) fmt::print("  {:<52}{:>14.1f}\n", name, value);
    for (const auto& [name, value] : ratios_) fmt::print("  {:<52}{:>13.2f}x\n", name, value);
    for (const std::string& text : notes_) fmt::print("  note: {}\n", text);
}

}  // namespace pitside::bench

#pragma once

#include <fmt/format.h>

#include <map>

#include "pitside/base/approximate.hpp"
#include "pitside/base/histogram.hpp"

#include "bench/support/report.hpp"

namespace pitside::bench {

/// One value a round, for each name.
class Samples {
public:
    void add(const std::string& name, double value) { values_[name].push_back(value); }

    /// As `NAME_p50_us` and `NAME_p99_us`.
    void add_percentiles(std::string_view name, const Histogram& times) {
        for (const int percent : {50, 99}) {
            add(fmt::format("{}_p{}_us", name, percent), in_microseconds(times.percentile(percent)));
        }
    }

    [[nodiscard]] double median(const std::string& name) const { return bench::median(values_.at(name)); }

    /// The median of the rounds' ratios.
    [[nodiscard]] double ratio(const std::string& numerator, const std::string& denominator) const {
        return median_ratio(values_.at(numerator), values_.at(denominator));
    }

    /// Each name's median, as a figure.
    void report(Report& report) const {
        for (const auto& [name, values] : values_) report.figure(name, bench::median(values));
    }

private:
    std::map<std::string, std::vector<double>> values_;
};

}  // namespace pitside::bench

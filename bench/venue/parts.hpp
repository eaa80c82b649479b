#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>

#include "pitside/base/histogram.hpp"

#include "bench/support/report.hpp"

namespace pitside::bench {

/// What each part of the venue's benchmark is given.
struct Bench {
    bool quick = false;
    /// With each stage's figures under every setting, which are too many for a table.
    bool json = false;
    /// An empty folder on the disk to measure.
    std::filesystem::path scratch;
    std::filesystem::path plot;
    Report report{"venue"};
};

void measure_lone_orders(Bench& bench);
void measure_throughput(Bench& bench);
void measure_rising_load(Bench& bench);
void measure_in_process(Bench& bench);
void measure_scaling(Bench& bench);
void measure_history(Bench& bench);

inline constexpr std::array percents{50.0, 99.0, 99.9, 99.99};

[[nodiscard]] inline double in_microseconds(Duration time) noexcept {
    return std::chrono::duration<double, std::micro>{time}.count();
}

/// Figures that are taken once a round.
class Samples {
public:
    void add(const std::string& name, double value) { values_[name].push_back(value); }

    /// As `NAME_p50_us` and so on.
    void add(std::string_view name, const Histogram& times, std::span<const double> wanted = percents);

    [[nodiscard]] double ratio(const std::string& over, const std::string& under) const {
        return median_ratio(values_.at(over), values_.at(under));
    }

    void report_medians(Report& report) const {
        for (const auto& [name, values] : values_) report.figure(name, median(values));
    }

private:
    std::map<std::string, std::vector<double>> values_;
};

}  // namespace pitside::bench

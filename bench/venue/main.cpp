#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>
#include <map>
#include <span>

#include "pitside/lab/synthetic_load.hpp"

#include "bench/support/report.hpp"
#include "bench/venue/floor.hpp"
#include "bench/venue/served_venue.hpp"

namespace pitside::bench {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// So slow that an order is nearly always alone.
constexpr double lone_rate = 1000;
constexpr double busy_rate = 100'000;
constexpr std::uint32_t saturating_connections = 4;

/// A venue that has just started is still writing zeros to its next segment.
constexpr Duration warm_up = 500ms;

struct Options {
    bool quick = false;
    bool json = false;
    /// The build folder is on a real disk more often than /tmp is.
    fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
};

Options read_options(std::span<char*> arguments) {
    Options options;
    for (std::size_t index = 1; index < arguments.size(); ++index) {
        const std::string_view flag = arguments[index];
        if (flag == "--quick") {
            options.quick = true;
        } else if (flag == "--json") {
            options.json = true;
        } else if (flag == "--dir" && index + 1 < arguments.size()) {
            options.folder = arguments[++index];
        } else {
            throw BadInput{"usage: ./run bench venue [--quick] [--json] [--dir FOLDER_ON_THE_DISK_TO_MEASURE]"};
        }
    }
    return options;
}

class Benchmark {
public:
    explicit Benchmark(const Options& options)
        : scratch_{options.folder / fmt::format("venue-{}", ::getpid())},
          saturated_for_{options.quick ? 1s : 6s},
          paced_for_{options.quick ? 1s : 4s} {
        fs::create_directory(scratch_);
    }
    Benchmark(const Benchmark&) = delete;
    Benchmark& operator=(const Benchmark&) = delete;
    ~Benchmark() {
        std::error_code ignored;
        fs::remove_all(scratch_, ignored);
    }

    void run_round() {
        record_latency("floor", measure_floor(scratch_ / "floor", lone_rate, paced_for_), {50, 99});
        {
            const ServedVenue venue{binary_, scratch_ / "data", "sync"};
            measure(venue, {}, {.rate = lone_rate, .length = warm_up});
            record_latency("ack", paced(venue, lone_rate).latency, {50, 99});
            record_latency("ack_at_100k", paced(venue, busy_rate).latency, {50, 99, 99.9, 99.99});
            saturate("durable", venue);
        }
        saturate("volatile", ServedVenue{binary_, scratch_ / "data", "none"});
    }

    [[nodiscard]] Report report() const {
        Report report{"venue"};
        const auto ratio = [&](const char* name, const char* over, const char* under) {
            report.ratio(name, median_ratio(samples_.at(over), samples_.at(under)));
        };
        ratio("ack_p50_over_floor", "ack_p50_us", "floor_p50_us");
        ratio("ack_p99_over_floor", "ack_p99_us", "floor_p99_us");
        ratio("durable_vs_volatile", "durable_commands_per_second", "volatile_commands_per_second");
        for (const auto& [name, values] : samples_) report.figure(name, median(values));
        report.figure("rejected_commands", static_cast<double>(rejected_));
        if (unsent_ > 0)
            report.note(fmt::format("{} scheduled commands were never sent: a rate was out of reach", unsent_));
        return report;
    }

private:
    lab::Measurement measure(const ServedVenue& venue, const lab::SyntheticLoad& load, const lab::Pace& pace) {
        lab::Measurement measurement = lab::run(*loop_, venue.as_admin(), load, pace);
        rejected_ += measurement.rejected();
        unsent_ += measurement.unsent;
        return measurement;
    }

    lab::Measurement paced(const ServedVenue& venue, double rate) {
        return measure(venue, {}, {.rate = rate, .length = paced_for_, .spin = true});
    }

    void saturate(const std::string& name, const ServedVenue& venue) {
        const Duration cpu_before = venue.cpu_time();
        const lab::Measurement measurement =
            measure(venue, {.connections = saturating_connections}, {.length = saturated_for_});
        const auto cpu_ns = static_cast<double>((venue.cpu_time() - cpu_before).count());
        samples_[name + "_commands_per_second"].push_back(measurement.answered_per_second());
        samples_[name + "_venue_cpu_ns_per_command"].push_back(cpu_ns / static_cast<double>(measurement.answered));
    }

    void record_latency(std::string_view name, const Histogram& latency, std::initializer_list<double> percents) {
        for (const double percent : percents) {
            const std::chrono::duration<double, std::micro> value = latency.percentile(percent);
            samples_[fmt::format("{}_p{}_us", name, percent)].push_back(value.count());
        }
    }

    std::unique_ptr<transport::Loop> loop_ = transport::make_loop().or_throw();
    fs::path binary_ = fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "pitside";
    fs::path scratch_;
    Duration saturated_for_;
    Duration paced_for_;
    /// One value a round.
    std::map<std::string, std::vector<double>> samples_;
    std::uint64_t rejected_ = 0;
    std::uint64_t unsent_ = 0;
};

void run(const Options& options) {
    Benchmark benchmark{options};
    for (int round = 1; round <= rounds; ++round) {
        if (::isatty(STDERR_FILENO) != 0) fmt::print(stderr, "round {} of {}\n", round, rounds);
        benchmark.run_round();
    }
    benchmark.report().print(options.json);
}

}  // namespace
}  // namespace pitside::bench

int main(int argc, char** argv) {
    try {
        pitside::bench::run(pitside::bench::read_options({argv, static_cast<std::size_t>(argc)}));
        return 0;
    } catch (const std::exception& failure) {
        std::fprintf(stderr, "%s\n", failure.what());
        return dynamic_cast<const pitside::BadInput*>(&failure) != nullptr ? 2 : 1;
    }
}

#include <fmt/core.h>
#include <unistd.h>

#include <map>
#include <span>

#include "pitside/lab/synthetic_load.hpp"

#include "bench/failover/trial.hpp"
#include "bench/support/report.hpp"

namespace pitside::bench {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_nodes = 3;
constexpr auto fault_names = std::to_array<std::string_view>({"sigterm", "kill", "sigstop", "partition"});

struct Options {
    bool quick = false;
    bool json = false;
    std::optional<std::string_view> only;
    fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();

    [[nodiscard]] bool wants(std::string_view part) const { return part == only.value_or(part); }
};

Options read_options(std::span<char*> arguments) {
    const BadInput usage{
        "usage: ./run bench failover [--quick] [--json] [--only sigterm|kill|sigstop|partition|nodes] "
        "[--dir FOLDER_ON_THE_DISK_TO_MEASURE]"};
    Options options;
    for (auto word = arguments.begin() + 1; word != arguments.end(); ++word) {
        const std::string_view flag = *word;
        const bool has_value = word + 1 != arguments.end();
        if (flag == "--only" && has_value) {
            options.only = *++word;
        } else if (flag == "--dir" && has_value) {
            options.folder = *++word;
        } else if (flag == "--quick" || flag == "--json") {
            (flag == "--quick" ? options.quick : options.json) = true;
        } else {
            throw BadInput{usage};
        }
    }
    if (!options.wants("nodes") && std::ranges::count(fault_names, *options.only) == 0) throw BadInput{usage};
    return options;
}

class Benchmark {
public:
    explicit Benchmark(Options options) : options_{std::move(options)} {}

    void run() {
        try {
            for (const Fault fault : {Fault::sigterm, Fault::kill, Fault::sigstop, Fault::partition}) {
                const std::string_view name = fault_names[static_cast<std::size_t>(fault)];
                if (options_.wants(name)) measure_pauses(fault, name);
            }
            if (options_.wants("nodes")) compare_sizes();
        } catch (const std::runtime_error& failure) {
            throw std::runtime_error{fmt::format("{}; the logs are in {}", failure.what(), scratch_.string())};
        }
        report_.print(options_.json);
    }

private:
    [[nodiscard]] ServedCluster::Options on_loopback(std::size_t nodes) const {
        return {.binary = fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "pitside",
                .folder = scratch_,
                .places = std::vector<Place>(nodes)};
    }

    void measure_pauses(Fault fault, std::string_view name) {
        if (::isatty(STDERR_FILENO) != 0) fmt::print(stderr, "{}\n", name);
        ServedCluster::Options layout = on_loopback(most_nodes);
        layout.with_follower = true;
        std::optional<BridgedNetwork> network;
        if (fault == Fault::partition) {
            if (!own_network_) return report_.note("no partition was tried: " + own_network_.error().message);
            layout.places = network.emplace(most_nodes).places();
            layout.hub = BridgedNetwork::hub();
        }
        ServedCluster cluster{*loop_, layout};
        std::vector<double> pauses;
        for (const Duration pause : run_trials(*loop_, cluster, fault, options_.quick ? 3 : 20)) {
            pauses.push_back(std::chrono::duration<double, std::milli>{pause}.count());
        }
        report_.figure(fmt::format("{}_pause_median_ms", name), median(pauses));
        report_.figure(fmt::format("{}_pause_longest_ms", name), std::ranges::max(pauses));
    }

    void compare_sizes() {
        for (int round = 1; round <= rounds; ++round) {
            if (::isatty(STDERR_FILENO) != 0) fmt::print(stderr, "one, two and three nodes: round {}\n", round);
            for (std::size_t nodes = 1; nodes <= most_nodes; ++nodes) measure_size(nodes);
        }
        for (const auto& [name, values] : samples_) report_.figure(name, median(values));
        for (std::size_t nodes = 2; nodes <= most_nodes; ++nodes) {
            report_.ratio(fmt::format("nodes_{}_throughput_vs_one", nodes),
                          median_ratio(samples_.at(fmt::format("nodes_{}_commands_per_second", nodes)),
                                       samples_.at("nodes_1_commands_per_second")));
        }
    }

    void measure_size(std::size_t nodes) {
        using namespace std::chrono_literals;
        ServedCluster::Options layout = on_loopback(nodes);
        layout.history = false;
        ServedCluster cluster{*loop_, layout};
        const venue::View before = cluster.view();
        const std::size_t primary = cluster.primary();
        const std::string prefix = fmt::format("nodes_{}_", nodes);
        const Duration length = options_.quick ? 1s : 4s;

        load(cluster.as_admin(primary), {}, {.rate = 1000, .length = 500ms});  // while the first segments are zeroed
        time_answers(prefix + "ack", cluster.as_admin(primary), {.rate = 1000, .length = length});
        if (nodes == most_nodes) {
            time_answers(prefix + "ack_at_backup", cluster.as_admin((primary + 1) % nodes),
                         {.rate = 1000, .length = length});
        }
        time_answers(prefix + "ack_at_100k", cluster.as_admin(primary), {.rate = 100'000, .length = length});
        const lab::Measurement saturated = load(cluster.as_admin(primary), {.connections = 4}, {.length = length});
        samples_[prefix + "commands_per_second"].push_back(saturated.answered_per_second());
        if (cluster.view() != before) throw std::runtime_error{"the view changed under load, with no fault"};
    }

    void time_answers(const std::string& name, const lab::Connection::Options& node, const lab::Pace& pace) {
        const lab::Measurement measurement = load(node, {}, pace);
        for (const int percent : {50, 99}) {
            const std::chrono::duration<double, std::micro> latency = measurement.latency.percentile(percent);
            samples_[fmt::format("{}_p{}_us", name, percent)].push_back(latency.count());
        }
        if (measurement.unsent > 0) report_.note(fmt::format("{}: the rate was out of reach", name));
    }

    lab::Measurement load(const lab::Connection::Options& node, const lab::SyntheticLoad& flow, const lab::Pace& pace) {
        lab::Measurement measurement = lab::run(*loop_, node, flow, pace);
        if (measurement.rejected() > 0) throw std::runtime_error{"the load had commands rejected"};
        return measurement;
    }

    Options options_;
    Status own_network_ = enter_own_network();  // before the loop has threads
    std::unique_ptr<transport::Loop> loop_ = transport::make_loop().or_throw();
    fs::path scratch_ = options_.folder / fmt::format("failover-{}", ::getpid());
    /// One value a round.
    std::map<std::string, std::vector<double>> samples_;
    Report report_{"failover"};
};

}  // namespace
}  // namespace pitside::bench

int main(int argc, char** argv) {
    using namespace pitside;
    try {
        bench::Benchmark{bench::read_options({argv, static_cast<std::size_t>(argc)})}.run();
        return 0;
    } catch (const std::exception& failure) {
        std::fprintf(stderr, "%s\n", failure.what());
        return dynamic_cast<const BadInput*>(&failure) != nullptr ? 2 : 1;
    }
}

// A whole venue, against what the kernel and the disk cost. docs/performance.md has the method.
#include <fmt/core.h>
#include <unistd.h>

#include "pitside/base/result.hpp"

#include "bench/venue/parts.hpp"

namespace pitside::bench {
namespace {

namespace fs = std::filesystem;

struct Part {
    std::string_view name;
    void (*measure)(Bench&);
};

constexpr std::array parts{
    Part{"lone", measure_lone_orders}, Part{"throughput", measure_throughput}, Part{"load", measure_rising_load},
    Part{"process", measure_in_process}, Part{"scaling", measure_scaling},     Part{"history", measure_history},
};

constexpr const char* usage =
    "usage: ./run bench venue [--quick] [--json] [--dir FOLDER_ON_THE_DISK_TO_MEASURE] [--plot FILE.svg]\n"
    "                         [--only lone|throughput|load|process|scaling|history]";

/// Removes a folder when it goes.
class Scratch {
public:
    explicit Scratch(fs::path path) : path_{std::move(path)} { fs::create_directory(path_); }
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch() {
        std::error_code ignored;
        fs::remove_all(path_, ignored);
    }

private:
    fs::path path_;
};

void run(std::span<char*> arguments) {
    // The build folder is on a real disk more often than /tmp is.
    fs::path folder = fs::read_symlink("/proc/self/exe").parent_path();
    Bench bench{.plot = folder / "venue.svg"};
    std::span<const Part> wanted = parts;
    for (std::size_t index = 0; index < arguments.size(); ++index) {
        const std::string_view flag = arguments[index];
        const bool has_value = index + 1 < arguments.size();
        if (flag == "--quick" || flag == "--json") {
            (flag == "--quick" ? bench.quick : bench.json) = true;
        } else if (has_value && (flag == "--dir" || flag == "--plot")) {
            (flag == "--dir" ? folder : bench.plot) = arguments[++index];
        } else if (has_value && flag == "--only") {
            const auto* const part = std::ranges::find(parts, std::string_view{arguments[++index]}, &Part::name);
            if (part == parts.end()) throw BadInput{usage};
            wanted = {part, 1};
        } else {
            throw BadInput{usage};
        }
    }

    bench.scratch = folder / fmt::format("venue-{}", ::getpid());
    for (const Part& part : wanted) {
        if (::isatty(STDERR_FILENO) != 0) fmt::print(stderr, "{}\n", part.name);
        const Scratch scratch{bench.scratch};
        part.measure(bench);
    }
    bench.report.print(bench.json);
}

}  // namespace

void Samples::add(std::string_view name, const Histogram& times, std::span<const double> wanted) {
    for (const double percent : wanted) {
        add(fmt::format("{}_p{}_us", name, percent), in_microseconds(times.percentile(percent)));
    }
}

}  // namespace pitside::bench

int main(int argc, char** argv) try {
    pitside::bench::run({argv + 1, argv + argc});
    return 0;
} catch (const std::exception& failure) {
    fmt::print(stderr, "{}\n", failure.what());
    return dynamic_cast<const pitside::BadInput*>(&failure) != nullptr ? 2 : 1;
}

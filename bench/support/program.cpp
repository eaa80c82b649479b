#include "bench/support/program.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>

#include "pitside/base/result.hpp"

namespace pitside::bench {
namespace {

std::string usage_of(const std::string& name, std::initializer_list<std::string_view> options) {
    std::string usage = fmt::format("usage: ./run bench {} [--quick] [--json]", name);
    for (const std::string_view option : options) usage += fmt::format(" [{}]", option);
    return usage;
}

}  // namespace

std::optional<std::string_view> Given::value(std::string_view flag) const {
    const auto found = values.find(flag);
    return found == values.end() ? std::nullopt : std::optional{found->second};
}

int run_program(const std::string& name, std::span<char*> arguments, std::initializer_list<std::string_view> options,
                const std::function<void(Report&, const Given&)>& measure) {
    Given given;
    bool json = false;
    for (std::size_t index = 1; index < arguments.size(); ++index) {
        const std::string_view flag = arguments[index];
        const auto is_it = [&](std::string_view option) { return option.substr(0, option.find(' ')) == flag; };
        if (flag == "--quick" || flag == "--json") {
            (flag == "--quick" ? given.quick : json) = true;
        } else if (std::ranges::any_of(options, is_it) && index + 1 < arguments.size()) {
            given.values[flag] = arguments[++index];
        } else {
            fmt::print(stderr, "{}\n", usage_of(name, options));
            return 2;
        }
    }
    try {
        Report report{name};
        measure(report, given);
        report.print(json);
        return 0;
    } catch (const std::exception& failure) {
        fmt::print(stderr, "bench {}: {}\n", name, failure.what());
        return dynamic_cast<const BadInput*>(&failure) != nullptr ? 2 : 1;
    }
}

int run_program(const std::string& name, std::span<char*> arguments, void (*measure)(Report&, bool quick)) {
    return run_program(name, arguments, {}, [&](Report& report, const Given& given) { measure(report, given.quick); });
}

std::filesystem::path program_folder() { return std::filesystem::read_symlink("/proc/self/exe").parent_path(); }

std::filesystem::path pitside_program() { return program_folder().parent_path() / "pitside"; }

void show_progress(std::string_view text) {
    if (::isatty(STDERR_FILENO) != 0) fmt::print(stderr, "{}\n", text);
}

}  // namespace pitside::bench

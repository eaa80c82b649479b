#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string_view>

#include "bench/support/report.hpp"

namespace pitside::bench {

/// What a benchmark was asked for.
struct Given {
    bool quick = false;
    std::map<std::string_view, std::string_view> values;

    [[nodiscard]] std::optional<std::string_view> value(std::string_view flag) const;
};

/// The whole of `main`. Beside --quick and --json it takes the `options`, each written as "--dir FOLDER". The exit
/// status is 2 for any other flag or a `BadInput`, and 1 for any other exception.
int run_program(const std::string& name, std::span<char*> arguments, std::initializer_list<std::string_view> options,
                const std::function<void(Report&, const Given&)>& measure);

/// For a benchmark that has no options.
int run_program(const std::string& name, std::span<char*> arguments, void (*measure)(Report&, bool quick));

/// The build's `bench` folder, which is where scratch files go by default.
[[nodiscard]] std::filesystem::path program_folder();

/// The `pitside` of the same build.
[[nodiscard]] std::filesystem::path pitside_program();

/// A line on standard error, if that is a terminal.
void show_progress(std::string_view text);

}  // namespace pitside::bench

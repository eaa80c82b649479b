#pragma once

#include <string>
#include <string_view>
#include <vector>

// A fuzz target defines the first two of these, and target.cpp joins them to libFuzzer.
namespace pitside::fuzz {

/// Sound inputs, as random bytes seldom get far into a format.
[[nodiscard]] std::vector<std::string> seeds();

/// Must end the process if anything is wrong.
void run(std::string_view input);

[[nodiscard]] std::string read_file(const std::string& path);
void write_file(const std::string& path, std::string_view content);

/// An error may quote the input, but must not let it write to a terminal or begin a log line.
void check_message(std::string_view message);

/// Gives the result back, once its error has been checked.
auto checked(auto result) {
    if (!result) check_message(result.error().message);
    return result;
}

}  // namespace pitside::fuzz

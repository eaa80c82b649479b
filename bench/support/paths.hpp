#pragma once

#include <cstdlib>
#include <filesystem>

namespace pitside::bench {

/// The program that was built beside this benchmark.
[[nodiscard]] inline std::filesystem::path pitside_binary() {
    return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "pitside";
}

/// An hour of Nasdaq's AAPL book. It is not ours to redistribute, and so may be missing.
[[nodiscard]] inline std::filesystem::path lobster_hour() {
    const char* const shared = std::getenv("PITSIDE_SHARED");
    return std::filesystem::path{shared != nullptr ? shared : "../shared"} / "data/lobster/AAPL_clean_message.csv";
}

constexpr const char* no_lobster_hour =
    "the LOBSTER hour was skipped: set PITSIDE_SHARED to the folder that holds data/lobster";

}  // namespace pitside::bench

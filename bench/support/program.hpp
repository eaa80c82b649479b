#pragma once

#include <fmt/core.h>

#include <span>

#include "pitside/base/text.hpp"

#include "bench/support/report.hpp"

namespace pitside::bench {

/// The whole of `main`, for a benchmark whose only flags are --quick and --json.
inline int run_program(const std::string& name, std::span<char*> arguments, void (*measure)(Report&, bool quick)) {
    bool quick = false;
    bool json = false;
    for (const std::string_view word : arguments.subspan(1)) {
        if (word != "--quick" && word != "--json") {
            fmt::print(stderr, "bench {}: {} is not --quick or --json\n", name, quote(word));
            return 2;
        }
        (word == "--quick" ? quick : json) = true;
    }
    try {
        Report report{name};
        measure(report, quick);
        report.print(json);
        return 0;
    } catch (const std::exception& error) {
        fmt::print(stderr, "bench {}: {}\n", name, error.what());
        return 1;
    }
}

}  // namespace pitside::bench

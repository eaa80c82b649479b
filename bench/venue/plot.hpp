#pragma once

#include <array>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "bench/venue/parts.hpp"

namespace pitside::bench {

/// A line for each of `percents`, against load.
struct Panel {
    struct Column {
        double commands_per_second = 0;
        std::array<double, percents.size()> microseconds{};
    };

    std::string title;
    std::vector<Column> columns;
};

/// As SVG: three panels to a row, all on the same logarithmic axes.
void write_plot(const std::filesystem::path& file, std::span<const Panel> panels);

}  // namespace pitside::bench

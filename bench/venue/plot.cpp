#include "bench/venue/plot.hpp"

#include <fmt/core.h>

#include <cmath>
#include <fstream>

namespace pitside::bench {
namespace {

constexpr std::size_t panels_in_a_row = 3;
constexpr std::size_t panel_width = 320;
constexpr std::size_t panel_height = 230;
constexpr std::size_t legend_height = 30;
constexpr std::array colours{"#0072b2", "#009e73", "#e69f00", "#d55e00"};

/// One label a power of ten, from `least`, which lies at the pixel `from`.
template <std::size_t count>
struct Axis {
    std::array<const char*, count> labels;
    double least;
    double from;
    double to;

    [[nodiscard]] double at_power(double power) const noexcept { return from + (to - from) * power / (count - 1); }
    [[nodiscard]] double at(double value) const noexcept {
        return at_power(std::clamp<double>(std::log10(value / least), 0, count - 1));
    }
};

constexpr Axis<3> load_axis{{"10k/s", "100k/s", "1M/s"}, 1e4, 60, 295};
constexpr Axis<7> time_axis{{"0.1 µs", "1 µs", "10 µs", "100 µs", "1 ms", "10 ms", "100 ms"}, 0.1, 200, 30};

std::string label(double x, double y, std::string_view text, std::string_view style) {
    return fmt::format("<text x='{:.0f}' y='{:.0f}' {}>{}</text>\n", x, y, style, text);
}

std::string grid() {
    std::string svg;
    for (double power = 0; const char* const text : load_axis.labels) {
        const double x = load_axis.at_power(power++);
        svg += fmt::format("<path d='M{:.0f} {}V{}' stroke='#ddd'/>", x, time_axis.from, time_axis.to);
        svg += label(x, time_axis.from + 15, text, "text-anchor='middle'");
    }
    for (double power = 0; const char* const text : time_axis.labels) {
        const double y = time_axis.at_power(power++);
        svg += fmt::format("<path d='M{} {:.0f}H{}' stroke='#ddd'/>", load_axis.from, y, load_axis.to);
        svg += label(load_axis.from - 5, y + 4, text, "text-anchor='end'");
    }
    return svg;
}

std::string draw(const Panel& panel) {
    std::string svg = label(load_axis.from, 20, panel.title, "font-weight='bold'") + grid();
    for (std::size_t line = 0; line < percents.size(); ++line) {
        svg += fmt::format("<polyline fill='none' stroke='{}' stroke-width='2' points='", colours[line]);
        for (const auto& [load, times] : panel.columns) {
            svg += fmt::format("{:.1f},{:.1f} ", load_axis.at(load), time_axis.at(times[line]));
        }
        svg += "'/>\n";
    }
    return svg;
}

}  // namespace

void write_plot(const std::filesystem::path& file, std::span<const Panel> panels) {
    const std::size_t rows = (panels.size() + panels_in_a_row - 1) / panels_in_a_row;
    std::string svg = fmt::format(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {} {}' font-family='sans-serif' font-size='12'>\n"
        "<rect width='100%' height='100%' fill='white'/>\n",
        panels_in_a_row * panel_width, legend_height + rows * panel_height);
    for (std::size_t line = 0; line < percents.size(); ++line) {
        svg += label(load_axis.from * static_cast<double>(line + 1), 20, fmt::format("p{}", percents[line]),
                     fmt::format("font-weight='bold' fill='{}'", colours[line]));
    }
    for (std::size_t index = 0; index < panels.size(); ++index) {
        svg += fmt::format("<g transform='translate({} {})'>\n{}</g>\n", index % panels_in_a_row * panel_width,
                           legend_height + index / panels_in_a_row * panel_height, draw(panels[index]));
    }
    std::ofstream out{file};
    out << svg << "</svg>\n" << std::flush;
    if (!out) throw std::runtime_error{"cannot write " + file.string()};
}

}  // namespace pitside::bench

#include "pitside/base/metrics.hpp"

#include <fmt/core.h>

namespace pitside {
namespace {

constexpr Duration first_bucket = std::chrono::nanoseconds{32};
constexpr Duration last_bucket = std::chrono::seconds{20};

double seconds(Duration duration) { return std::chrono::duration<double>{duration}.count(); }

void append_label(std::string& out, MetricsPage::Label label) {
    out += fmt::format("{}{}=\"", out.empty() ? '{' : ',', label.name);
    for (const char c : label.value) {
        if (c == '"' || c == '\\' || c == '\n') out += '\\';
        out += c == '\n' ? 'n' : c;
    }
    out += '"';
}

}  // namespace

void MetricsPage::label_all(Label label) {
    shared_label_.clear();
    if (!label.name.empty()) append_label(shared_label_, label);
}

std::string MetricsPage::braced(Labels labels, std::string_view upper_bound) const {
    std::string out = shared_label_;
    for (const auto& label : labels) append_label(out, label);
    if (!upper_bound.empty()) append_label(out, {"le", upper_bound});
    return out.empty() ? out : out + '}';
}

void MetricsPage::counter(std::string_view name, std::string_view help, std::uint64_t value, Labels labels) {
    lines_of(name, help, "counter") += fmt::format("{}{} {}\n", name, braced(labels), value);
}

void MetricsPage::gauge(std::string_view name, std::string_view help, double value, Labels labels) {
    lines_of(name, help, "gauge") += fmt::format("{}{} {}\n", name, braced(labels), value);
}

void MetricsPage::histogram(std::string_view name, std::string_view help, const Histogram& samples, Labels labels) {
    std::string& lines = lines_of(name, help, "histogram");
    const auto add_bucket = [&](Duration limit, std::uint64_t count) {
        lines += fmt::format("{}_bucket{} {}\n", name, braced(labels, fmt::format("{}", seconds(limit))), count);
    };
    if (buckets_ == Buckets::fine) {
        for (std::uint64_t seen = 0; const auto& [end, count] : samples.buckets()) add_bucket(end, seen += count);
    } else {
        for (Duration limit = first_bucket; limit <= last_bucket; limit *= 2) {
            add_bucket(limit, samples.count_up_to(limit));
        }
    }
    lines += fmt::format("{}_bucket{} {}\n", name, braced(labels, "+Inf"), samples.count());
    lines += fmt::format("{}_sum{} {}\n", name, braced(labels), seconds(samples.sum()));
    lines += fmt::format("{}_count{} {}\n", name, braced(labels), samples.count());
}

std::string MetricsPage::text() const {
    std::string page;
    for (const Family& family : families_) page += family.lines;
    return page;
}

std::string& MetricsPage::lines_of(std::string_view name, std::string_view help, std::string_view type) {
    if (const auto found = std::ranges::find(families_, name, &Family::name); found != families_.end()) {
        return found->lines;
    }
    families_.push_back({std::string{name}, fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help, type)});
    return families_.back().lines;
}

}  // namespace pitside

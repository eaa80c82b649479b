#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "pitside/base/histogram.hpp"

namespace pitside {

/// One scrape in Prometheus's text format. Each part of the program keeps plain counters, and reports them here.
class MetricsPage {
public:
    struct Label {
        std::string_view name;
        std::string_view value;
    };
    using Labels = std::initializer_list<Label>;

    void counter(std::string_view name, std::string_view help, std::uint64_t value, Labels labels = {});
    void gauge(std::string_view name, std::string_view help, double value, Labels labels = {});

    /// In seconds. Every histogram has the same buckets, so that any of them can be summed.
    void histogram(std::string_view name, std::string_view help, const Histogram& samples, Labels labels = {});

    /// The samples of each name stand together, in whatever order they were reported.
    [[nodiscard]] std::string text() const;

private:
    struct Family {
        std::string name;
        std::string lines;
    };

    std::string& lines_of(std::string_view name, std::string_view help, std::string_view type);

    std::vector<Family> families_;
};

}  // namespace pitside

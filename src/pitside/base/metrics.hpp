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

    enum class Buckets : std::uint8_t {
        shared,  ///< Powers of two, the same for every histogram, so that any of them can be summed.
        fine,    ///< Each histogram's own, of which only those that hold a sample are listed.
    };

    explicit MetricsPage(Buckets buckets = Buckets::shared) noexcept : buckets_{buckets} {}

    void counter(std::string_view name, std::string_view help, std::uint64_t value, Labels labels = {});
    void gauge(std::string_view name, std::string_view help, double value, Labels labels = {});

    /// In seconds.
    void histogram(std::string_view name, std::string_view help, const Histogram& samples, Labels labels = {});

    /// What is reported from now on has this label too. An empty name ends that.
    void label_all(Label label);

    /// The samples of each name stand together, in whatever order they were reported.
    [[nodiscard]] std::string text() const;

private:
    struct Family {
        std::string name;
        std::string lines;
    };

    std::string& lines_of(std::string_view name, std::string_view help, std::string_view type);
    [[nodiscard]] std::string braced(Labels labels, std::string_view upper_bound = {}) const;

    Buckets buckets_;
    std::vector<Family> families_;
    std::string shared_label_;
};

}  // namespace pitside

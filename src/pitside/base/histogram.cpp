#include "pitside/base/histogram.hpp"

#include <cmath>

namespace pitside {

void Histogram::add(const Histogram& other) noexcept {
    for (std::size_t bucket = 0; bucket < counts_.size(); ++bucket) counts_[bucket] += other.counts_[bucket];
    count_ += other.count_;
    sum_ += other.sum_;
    max_ = std::max(max_, other.max_);
}

void Histogram::clear() noexcept {
    std::ranges::fill(counts_, 0);
    count_ = 0;
    sum_ = max_ = {};
}

Duration Histogram::percentile(double percent) const noexcept {
    const double rank = std::max(1.0, std::ceil(percent * static_cast<double>(count_) / 100));
    std::uint64_t seen = 0;
    for (std::size_t bucket = 0; bucket < counts_.size(); ++bucket) {
        seen += counts_[bucket];
        if (static_cast<double>(seen) >= rank) return std::min(end_of(bucket), max_);
    }
    return max_;
}

std::uint64_t Histogram::count_up_to(Duration limit) const noexcept {
    std::uint64_t seen = 0;
    for (std::size_t bucket = 0; bucket < counts_.size() && end_of(bucket) <= limit; ++bucket) seen += counts_[bucket];
    return seen;
}

std::vector<Histogram::Bucket> Histogram::buckets() const {
    std::vector<Bucket> used;
    for (std::size_t bucket = 0; bucket < counts_.size(); ++bucket) {
        if (counts_[bucket] != 0) used.push_back({end_of(bucket), counts_[bucket]});
    }
    return used;
}

Duration Histogram::end_of(std::size_t bucket) noexcept {
    const std::size_t shift = std::max<std::size_t>(bucket >> precision_bits, 1) - 1;
    return Duration{((bucket - (shift << precision_bits) + 1) << shift) - 1};
}

}  // namespace pitside

#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "pitside/base/time.hpp"

namespace pitside {

/// Counts durations from 0 to 18 minutes in buckets at most 1/64 of their value wide. Recording never allocates.
class Histogram {
public:
    Histogram() : counts_(bucket_of(longest) + 1) {}

    /// A duration out of range counts as the nearest one in range.
    void record(Duration duration, std::uint64_t times = 1) noexcept {
        const std::int64_t nanoseconds = std::clamp<std::int64_t>(duration.count(), 0, longest);
        counts_[bucket_of(nanoseconds)] += times;
        count_ += times;
        sum_ += Duration{nanoseconds * static_cast<std::int64_t>(times)};
        max_ = std::max(max_, Duration{nanoseconds});
    }

    void add(const Histogram& other) noexcept;
    void clear() noexcept;

    [[nodiscard]] std::uint64_t count() const noexcept { return count_; }
    [[nodiscard]] Duration sum() const noexcept { return sum_; }
    [[nodiscard]] Duration max() const noexcept { return max_; }

    /// A duration that `percent` of the samples do not exceed. Zero if there are none.
    [[nodiscard]] Duration percentile(double percent) const noexcept;

    /// How many samples are in buckets that end at or below `limit`.
    [[nodiscard]] std::uint64_t count_up_to(Duration limit) const noexcept;

    struct Bucket {
        Duration end;
        std::uint64_t count;
    };
    /// Those that hold a sample, in order.
    [[nodiscard]] std::vector<Bucket> buckets() const;

private:
    static constexpr int precision_bits = 6;
    static constexpr std::int64_t longest = (std::int64_t{1} << 40) - 1;

    static constexpr std::size_t bucket_of(std::int64_t nanoseconds) noexcept {
        const auto value = static_cast<std::uint64_t>(nanoseconds);
        const auto shift = static_cast<std::size_t>(std::bit_width(value >> (precision_bits + 1)));
        return (shift << precision_bits) + (value >> shift);
    }

    static Duration end_of(std::size_t bucket) noexcept;

    std::vector<std::uint64_t> counts_;
    std::uint64_t count_ = 0;
    Duration sum_{};
    Duration max_{};
};

}  // namespace pitside

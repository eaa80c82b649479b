#pragma once

#include <array>
#include <string_view>

#include "pitside/base/histogram.hpp"
#include "pitside/base/metrics.hpp"
#include "pitside/transport/latency/sample.hpp"

namespace pitside::transport {

enum class Stage { receive_to_plaintext, plaintext_to_message, receive_to_message };
enum class ChunkPosition { first, queued };
enum class Callbacks { included, excluded };

inline constexpr std::array all_stages{Stage::receive_to_plaintext, Stage::plaintext_to_message,
                                       Stage::receive_to_message};

[[nodiscard]] std::string_view name_of(Stage stage) noexcept;

/// The distribution of each stage over some samples. About 180 KiB.
class StageHistograms {
public:
    void record(const LatencySample& sample) noexcept;
    void add(const StageHistograms& other) noexcept;

    [[nodiscard]] const Histogram& of(Stage stage, ChunkPosition position,
                                      Callbacks callbacks = Callbacks::included) const noexcept;

    /// Over first and queued messages together.
    [[nodiscard]] Histogram of(Stage stage, Callbacks callbacks = Callbacks::included) const;

    /// From the kernel's timestamp to the loop, once a chunk.
    [[nodiscard]] const Histogram& kernel_to_receive() const noexcept { return kernel_to_receive_; }

    /// As Prometheus histograms with the label `source`. Their buckets are fixed, so they can be summed over it.
    void report(MetricsPage& page, std::string_view source) const;

    /// As gauges of the median, the tail and the maximum: for an interval, whose counts do not only rise.
    void report_quantiles(MetricsPage& page, std::string_view source) const;

private:
    using ByStage = std::array<Histogram, all_stages.size()>;

    // No callback precedes a first message, so it needs only one set.
    ByStage first_;
    ByStage queued_;
    ByStage queued_without_callbacks_;
    Histogram kernel_to_receive_;
};

/// Stage histograms since the start and by interval, for one connection or for many on one thread.
class LatencyRecorder {
public:
    void record(const LatencySample& sample) noexcept { current_.record(sample); }

    /// Every sample so far.
    [[nodiscard]] StageHistograms cumulative() const;

    /// The samples since the last call.
    [[nodiscard]] StageHistograms take_interval();

private:
    StageHistograms earlier_;
    StageHistograms current_;
};

}  // namespace pitside::transport

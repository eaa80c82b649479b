#include "pitside/transport/latency/histograms.hpp"

#include <utility>

namespace pitside::transport {
namespace {

void record_each(std::array<Histogram, all_stages.size()>& histograms, const StageTimes& times) noexcept {
    histograms[0].record(times.receive_to_plaintext);
    histograms[1].record(times.plaintext_to_message);
    histograms[2].record(times.receive_to_message);
}

std::string_view name_of(ChunkPosition position) noexcept {
    return position == ChunkPosition::first ? "first" : "queued";
}

constexpr std::array<std::pair<std::string_view, double>, 4> quantiles{
    {{"0.5", 50}, {"0.99", 99}, {"0.999", 99.9}, {"1", 100}}};

}  // namespace

std::string_view name_of(Stage stage) noexcept {
    switch (stage) {
    case Stage::receive_to_plaintext: return "receive_to_plaintext";
    case Stage::plaintext_to_message: return "plaintext_to_message";
    case Stage::receive_to_message: return "receive_to_message";
    }
    return {};
}

void StageHistograms::record(const LatencySample& sample) noexcept {
    if (sample.first_in_chunk) {
        record_each(first_, sample.elapsed);
        if (sample.kernel_received_at) kernel_to_receive_.record(sample.received_at - *sample.kernel_received_at);
    } else {
        record_each(queued_, sample.elapsed);
        record_each(queued_without_callbacks_, sample.without_callbacks);
    }
}

void StageHistograms::add(const StageHistograms& other) noexcept {
    for (std::size_t stage = 0; stage < all_stages.size(); ++stage) {
        first_[stage].add(other.first_[stage]);
        queued_[stage].add(other.queued_[stage]);
        queued_without_callbacks_[stage].add(other.queued_without_callbacks_[stage]);
    }
    kernel_to_receive_.add(other.kernel_to_receive_);
}

const Histogram& StageHistograms::of(Stage stage, ChunkPosition position, Callbacks callbacks) const noexcept {
    const auto index = static_cast<std::size_t>(stage);
    if (position == ChunkPosition::first) return first_[index];
    return callbacks == Callbacks::included ? queued_[index] : queued_without_callbacks_[index];
}

Histogram StageHistograms::of(Stage stage, Callbacks callbacks) const {
    Histogram both = of(stage, ChunkPosition::first, callbacks);
    both.add(of(stage, ChunkPosition::queued, callbacks));
    return both;
}

void StageHistograms::report(MetricsPage& page, std::string_view source) const {
    for (const Stage stage : all_stages) {
        for (const ChunkPosition position : {ChunkPosition::first, ChunkPosition::queued}) {
            const MetricsPage::Labels labels{
                {"source", source}, {"stage", name_of(stage)}, {"position", name_of(position)}};
            page.histogram("pitside_transport_stage_seconds", "Time that sampled messages spent in each stage.",
                           of(stage, position, Callbacks::included), labels);
            page.histogram("pitside_transport_stage_without_callbacks_seconds",
                           "The same, less the callbacks of earlier messages in the chunk.",
                           of(stage, position, Callbacks::excluded), labels);
        }
    }
    if (kernel_to_receive_.count() == 0) return;
    page.histogram("pitside_transport_kernel_to_receive_seconds", "From the kernel's receive timestamp to the loop.",
                   kernel_to_receive_, {{"source", source}});
}

void StageHistograms::report_quantiles(MetricsPage& page, std::string_view source) const {
    for (const Stage stage : all_stages) {
        const Histogram samples = of(stage);
        if (samples.count() == 0) continue;
        for (const auto& [quantile, percent] : quantiles) {
            page.gauge("pitside_transport_interval_stage_seconds", "Quantiles of each stage over the last interval.",
                       std::chrono::duration<double>{samples.percentile(percent)}.count(),
                       {{"source", source}, {"stage", name_of(stage)}, {"quantile", quantile}});
        }
    }
}

StageHistograms LatencyRecorder::cumulative() const {
    StageHistograms all = earlier_;
    all.add(current_);
    return all;
}

StageHistograms LatencyRecorder::take_interval() {
    earlier_.add(current_);
    return std::exchange(current_, {});
}

}  // namespace pitside::transport

#include "pitside/transport/latency/probe.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pitside/transport/latency/histograms.hpp"

namespace pitside::transport {

Status validate(const LatencySettings& settings) {
    if (settings.sample_basis_points > LatencySettings::every_receive) {
        return Error{fmt::format("sample_basis_points is {}; it runs from 0 (off) to {} (every receive)",
                                 settings.sample_basis_points, LatencySettings::every_receive)};
    }
    return {};
}

LatencyProbe::LatencyProbe(const LatencySettings& settings) noexcept
    : LatencyProbe{settings, settings.sample_basis_points == 0 ? CycleClock::portable() : CycleClock::calibrated()} {}

LatencyProbe::LatencyProbe(const LatencySettings& settings, CycleClock clock) noexcept
    : basis_points_{std::min(settings.sample_basis_points, LatencySettings::every_receive)},
      credit_{LatencySettings::every_receive - 1},
      recorder_{settings.recorder},
      clock_{clock} {}

void LatencyProbe::begin_chunk(std::optional<Timestamp> kernel_time) noexcept {
    ++receives_;
    credit_ += basis_points_;
    sampling_ = credit_ >= LatencySettings::every_receive;
    if (!sampling_) return;
    credit_ -= LatencySettings::every_receive;

    sample_.receive_number = receives_ - 1;
    sample_.received_at = std::chrono::system_clock::now();
    sample_.kernel_received_at = kernel_time;
    sample_.first_in_chunk = true;
    in_callbacks_ = in_callbacks_when_decrypted_ = 0;
    received_ = decrypted_ = clock_.now();
}

void LatencyProbe::mark_plaintext() noexcept {
    decrypted_ = clock_.now();
    in_callbacks_when_decrypted_ = in_callbacks_;
}

const LatencySample& LatencyProbe::take_sample() noexcept {
    delivered_ = clock_.now();
    const auto stages = [this](Cycles to_plaintext, Cycles to_message) {
        const Duration first = clock_.to_duration(to_plaintext);
        const Duration both = clock_.to_duration(to_message);
        return StageTimes{first, both - first, both};
    };
    sample_.message_number = messages_ - 1;
    sample_.elapsed = stages(decrypted_ - received_, delivered_ - received_);
    sample_.without_callbacks =
        stages(decrypted_ - received_ - in_callbacks_when_decrypted_, delivered_ - received_ - in_callbacks_);
    return sample_;
}

// Recording waits for the callback, so that it never delays the message that it describes.
void LatencyProbe::finish_sample() noexcept {
    if (recorder_ != nullptr) recorder_->record(sample_);
    sample_.first_in_chunk = false;
    in_callbacks_ += clock_.now() - delivered_;
}

}  // namespace pitside::transport

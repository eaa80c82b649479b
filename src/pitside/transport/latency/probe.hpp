#pragma once

#include <cstdint>
#include <optional>

#include "pitside/base/result.hpp"
#include "pitside/transport/latency/cycle_clock.hpp"
#include "pitside/transport/latency/sample.hpp"

namespace pitside::transport {

class LatencyRecorder;

struct LatencySettings {
    static constexpr std::uint32_t every_receive = 10'000;

    /// How many receives in 10,000 are sampled, evenly spaced, each with all its messages. Zero is off.
    std::uint32_t sample_basis_points = 0;
    /// Asks the kernel for the time at which it received each chunk.
    bool kernel_timestamps = false;
    /// Takes every sample, if set. Connections of one thread may share one, which must outlive them.
    LatencyRecorder* recorder = nullptr;
};

[[nodiscard]] Status validate(const LatencySettings& settings);

/// Times one connection's messages. Outside a sampled receive it reads no clock, and each call is one branch.
///
///     probe.received();
///     for each record:  probe.decrypted();                    // in plain text, leave this out
///         for each message:  callback(message, probe.message());  probe.callback_returned();
class LatencyProbe {
public:
    /// Off.
    LatencyProbe() = default;
    explicit LatencyProbe(const LatencySettings& settings) noexcept;
    LatencyProbe(const LatencySettings& settings, CycleClock clock) noexcept;

    void received(std::optional<Timestamp> kernel_time = {}) noexcept {
        if (basis_points_ != 0) [[unlikely]]
            begin_chunk(kernel_time);
    }

    void decrypted() noexcept {
        if (sampling_) [[unlikely]]
            mark_plaintext();
    }

    /// The sample of the message that is about to be delivered, or null. It lasts until the next call.
    [[nodiscard]] const LatencySample* message() noexcept {
        ++messages_;
        if (sampling_) [[unlikely]]
            return &take_sample();
        return nullptr;
    }

    void callback_returned() noexcept {
        if (sampling_) [[unlikely]]
            finish_sample();
    }

private:
    using Cycles = CycleClock::Cycles;

    void begin_chunk(std::optional<Timestamp> kernel_time) noexcept;
    void mark_plaintext() noexcept;
    const LatencySample& take_sample() noexcept;
    void finish_sample() noexcept;

    std::uint32_t basis_points_ = 0;
    bool sampling_ = false;
    std::uint64_t messages_ = 0;
    std::uint64_t receives_ = 0;
    std::uint32_t credit_ = 0;
    LatencyRecorder* recorder_ = nullptr;
    CycleClock clock_ = CycleClock::portable();

    Cycles received_ = 0;
    Cycles decrypted_ = 0;
    Cycles delivered_ = 0;
    Cycles in_callbacks_ = 0;
    Cycles in_callbacks_when_decrypted_ = 0;
    LatencySample sample_;
};

}  // namespace pitside::transport

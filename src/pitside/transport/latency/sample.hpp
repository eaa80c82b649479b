#pragma once

#include <cstdint>
#include <optional>

#include "pitside/base/time.hpp"

namespace pitside::transport {

struct StageTimes {
    Duration receive_to_plaintext{};
    Duration plaintext_to_message{};
    Duration receive_to_message{};
};

/// How one message got from the socket to its callback. Its chunk is the receive that brought its last byte.
struct LatencySample {
    /// Both count from 0 on each connection, sampled or not.
    std::uint64_t receive_number = 0;
    std::uint64_t message_number = 0;
    /// When the loop took up the chunk.
    Timestamp received_at{};
    /// When the kernel received it, if it was asked to say.
    std::optional<Timestamp> kernel_received_at;
    /// False if it was queued behind another message of its chunk.
    bool first_in_chunk = true;
    StageTimes elapsed;
    /// The same, less the time spent in the callbacks of the chunk's earlier messages.
    StageTimes without_callbacks;
};

}  // namespace pitside::transport

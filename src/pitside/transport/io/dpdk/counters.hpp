#pragma once

#include <cstdint>

namespace pitside {
class MetricsPage;
}

namespace pitside::transport::dpdk {

struct Counters {
    std::uint64_t packets_received = 0;
    std::uint64_t packets_sent = 0;
    /// Received, and copied out of their buffers because half of the pool was waiting behind lost packets.
    std::uint64_t packets_copied = 0;

    // Packets that were dropped.
    std::uint64_t ring_full = 0;
    std::uint64_t no_buffer = 0;
    std::uint64_t damaged = 0;
    std::uint64_t not_ours = 0;
    std::uint64_t not_sent = 0;

    std::uint32_t buffers = 0;
    /// A real card's rings hold some at all times.
    std::uint32_t free_buffers = 0;

    void report(MetricsPage& page) const;
};

}  // namespace pitside::transport::dpdk

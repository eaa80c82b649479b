#pragma once

#include <cstdint>
#include <functional>

namespace pitside::bench {

/// A plain-text server's job. It ends once all its connections have come and gone.
struct Service {
    /// Each message goes to every connection, and not just back to its sender.
    bool fan_out = false;
    unsigned connections = 1;
    /// To be called with the loopback port, once it listens.
    std::function<void(std::uint16_t)> on_listening;
};

void pitside_server(const Service& service);
void beast_server(const Service& service);

struct ServerLoad {
    bool fan_out = false;
    unsigned connections = 1;
    /// How many messages a sender sends before it waits for them all. In a fan-out there is one sender.
    unsigned burst = 1;
    std::uint64_t deliveries = 0;
};

/// The server's CPU nanoseconds for each message that it delivers. Throws unless all arrive intact.
[[nodiscard]] double measure_server(void (*server)(const Service&), const ServerLoad& load);

}  // namespace pitside::bench

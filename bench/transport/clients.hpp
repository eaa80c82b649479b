#pragma once

#include <optional>
#include <string>

#include "pitside/transport/io/dpdk/settings.hpp"
#include "pitside/transport/io/loop_settings.hpp"
#include "pitside/transport/latency/probe.hpp"

#include "bench/transport/feed.hpp"

namespace pitside::bench {

struct PitsideSettings {
    transport::LoopSettings loop;
    transport::TlsEngine engine = transport::TlsEngine::automatic;
    transport::LatencySettings latency;
    /// With it, the loop is on DPDK.
    std::optional<transport::dpdk::Settings> port;
    /// Is given each sample, once its message has been timed.
    std::function<void(const transport::LatencySample&)> on_sample;
};

[[nodiscard]] Client pitside_client(const PitsideSettings& settings = {});

/// Synchronous for one connection that may block, as that is its fastest, and else asynchronous.
[[nodiscard]] Outcome beast_client(const Job& job);

/// The floor: `recv`, and a frame parser that checks nothing. Under TLS, it borrows Pitside's direct path.
[[nodiscard]] Outcome bare_client(const Job& job);

/// Builds the programs of bench/peers, if they are out of date.
[[nodiscard]] Status build_peers();

/// Runs one of them in a process that inherits this thread's core.
[[nodiscard]] Client peer_client(const std::string& name);

}  // namespace pitside::bench

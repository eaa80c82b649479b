#pragma once

#include <optional>

#include "pitside/transport/io/address.hpp"

namespace pitside::venue {

struct FixGatewayOptions {
    /// Without it, there is no FIX port.
    std::optional<transport::Address> listen;
    /// No setting: a demo does not fail for a port that nobody asked for.
    bool takes_any_port_if_busy = false;

    std::uint64_t max_connections = 1024;
    /// The sessions that keep their sequence numbers, and also an account's connections of all kinds.
    std::uint64_t sessions_per_account = 32;
    /// A connection with more than this unsent is dropped unless it gains ground.
    std::uint64_t max_backlog_bytes = 16 << 20;
};

}  // namespace pitside::venue

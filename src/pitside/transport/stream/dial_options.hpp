#pragma once

#include <optional>

#include "pitside/transport/io/address.hpp"
#include "pitside/transport/io/socket.hpp"

namespace pitside::transport {

/// How a client reaches its server.
struct DialOptions {
    /// For the name lookup, the TCP connection and the TLS handshake together.
    Duration connect_timeout = std::chrono::seconds{10};
    std::optional<Address> local_address;
    SocketOptions socket;
};

}  // namespace pitside::transport

#pragma once

#include <optional>

#include "pitside/transport/io/address.hpp"
#include "pitside/transport/io/socket.hpp"
#include "pitside/transport/tls/context.hpp"

namespace pitside::transport {

/// How a client reaches its server.
struct DialOptions {
    /// For the name lookup, the TCP connection and the TLS handshake together.
    Duration connect_timeout = std::chrono::seconds{10};
    std::optional<Address> local_address;
    SocketOptions socket;
    /// For https and wss. By default, one that verifies servers against the system's certificates.
    std::optional<TlsClientContext> tls;
    /// Dialled in place of the host's addresses. The host's name is still the one that TLS checks.
    std::optional<Address> remote_address;
};

}  // namespace pitside::transport

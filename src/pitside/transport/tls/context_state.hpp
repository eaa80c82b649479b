#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "pitside/transport/tls/context.hpp"
#include "pitside/transport/tls/openssl.hpp"
#include "pitside/transport/tls/ticket_cache.hpp"

namespace pitside::transport {

struct TlsClientContext::State {
    openssl::Owned<SSL_CTX> context;
    /// Never `automatic`.
    TlsEngine engine;
    std::vector<std::string> alpn;
    TicketCache tickets;
};

struct TlsServerContext::State {
    TlsServerSettings settings;
    /// Guards `context`, which a reload replaces.
    std::mutex mutex;
    openssl::Owned<SSL_CTX> context;
};

/// What OpenSSL tells a client about one connection. It finds the listener in the SSL object's app data.
class ClientListener {
public:
    virtual void on_ticket(const SSL_SESSION& session) = 0;
    /// One line in the format of SSLKEYLOGFILE.
    virtual void on_key_log(std::string_view line) = 0;

protected:
    ~ClientListener() = default;
};

}  // namespace pitside::transport

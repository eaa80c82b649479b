#pragma once

#include <deque>
#include <mutex>
#include <string>
#include <string_view>

#include "pitside/transport/tls/openssl.hpp"

namespace pitside::transport {

/// The sessions that a client may resume, by `host:port`. Any thread may use it.
class TicketCache {
public:
    explicit TicketCache(std::size_t capacity) noexcept : capacity_{capacity} {}

    /// Keeps a copy, because OpenSSL spoils the original when its connection is cut.
    void put(std::string_view server, const SSL_SESSION& session);

    /// The server's newest session, or null. A TLS 1.3 ticket is handed out once (RFC 8446, C.4).
    [[nodiscard]] openssl::Owned<SSL_SESSION> take(std::string_view server);

private:
    struct Ticket {
        std::string server;
        openssl::Owned<SSL_SESSION> session;
    };

    std::size_t capacity_;
    std::mutex mutex_;
    std::deque<Ticket> newest_first_;
};

}  // namespace pitside::transport

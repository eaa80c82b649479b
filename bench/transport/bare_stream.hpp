#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pitside/base/descriptor.hpp"
#include "pitside/transport/io/address.hpp"
#include "pitside/transport/tls/session.hpp"

namespace pitside::bench {

/// A blocking loopback socket, with TLS or without, and no event loop. It throws on any failure.
class BareStream {
public:
    BareStream(Descriptor socket, std::optional<transport::TlsSession> tls);

    [[nodiscard]] static Descriptor listen(const transport::Address& host = {});
    [[nodiscard]] static std::uint16_t port_of(const Descriptor& listener);
    [[nodiscard]] static Descriptor accept(const Descriptor& listener);
    [[nodiscard]] static Descriptor connect(std::uint16_t port);

    /// Appends to `wire` what would carry `plaintext`: under TLS, one record.
    void seal(std::string_view plaintext, std::string& wire);
    void write(std::string_view wire) const;
    void send(std::string_view plaintext);

    /// One `recv` into `buffer`; `take` gets the plaintext in pieces.
    template <class Take>
    void receive(MutableBytes buffer, int flags, Take&& take) {
        MutableBytes received = read(buffer, flags);
        if (!tls_) return take(Bytes{received});
        while (!received.empty()) take(Bytes{open(received)});
    }

    /// Up to the blank line of an HTTP head. The peer must then wait.
    [[nodiscard]] std::string receive_head();

    /// Returns when the peer hangs up, or has taken too long to.
    void await_hang_up() const;

    [[nodiscard]] int descriptor() const noexcept { return socket_.get(); }

private:
    [[nodiscard]] MutableBytes read(MutableBytes buffer, int flags) const;
    MutableBytes open(MutableBytes& received);

    Descriptor socket_;
    std::optional<transport::TlsSession> tls_;
};

}  // namespace pitside::bench

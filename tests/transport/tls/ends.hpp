#pragma once

#include <optional>
#include <string>

#include "pitside/transport/tls/record_cipher.hpp"
#include "pitside/transport/tls/session.hpp"

#include "tests/support/certificates.hpp"

namespace pitside::test {

/// A session, with what it has sent and delivered.
struct TlsEnd {
    explicit TlsEnd(Result<transport::TlsSession> made);

    /// Takes ciphertext for the peer: an end is its own `Wire`.
    void operator()(Bytes bytes) { unsent += as_text(bytes); }

    void feed(std::string bytes);
    void send(std::string_view text) { session.send(as_bytes(text), *this); }
    std::string take_output() { return std::exchange(unsent, {}); }

    transport::TlsSession session;
    std::string unsent;
    std::string delivered;
};

/// OpenSSL as a server with none of our code around it. It knows its secret, so it can also forge any record.
class ForgingServer {
public:
    static transport::openssl::Owned<SSL_CTX> make_context(const CertificateFiles& files);
    explicit ForgingServer(SSL_CTX& context);

    void feed(const std::string& bytes);
    std::string take_output();

    /// The next record, after the handshake. From the first of these on, OpenSSL's own would be out of step.
    std::string forge(transport::tls_record::Type type, std::string_view content, std::size_t padding = 0);
    std::string forge_data(std::string_view content) {
        return forge(transport::tls_record::Type::application_data, content);
    }
    std::string forge_key_update(bool ask_peer);

    /// A NewSessionTicket message that is well formed, though of no use.
    static std::string ticket_message();

    [[nodiscard]] SSL* ssl() const noexcept { return ssl_.get(); }

    std::string delivered;
    int key_updates_received = 0;
    std::optional<int> alert_received;

private:
    transport::openssl::Owned<SSL> ssl_;
    std::optional<transport::RecordCipher> cipher_;
};

/// Carries bytes both ways until neither end has more to say.
void converse(auto& one, auto& other) {
    for (bool spoke = true; spoke;) {
        const std::string there = one.take_output();
        other.feed(there);
        const std::string back = other.take_output();
        one.feed(back);
        spoke = !there.empty() || !back.empty();
    }
}

}  // namespace pitside::test

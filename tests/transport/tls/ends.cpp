#include "tests/transport/tls/ends.hpp"

#include <openssl/err.h>

namespace pitside::test {

using namespace std::string_literals;
namespace tls_record = transport::tls_record;

TlsEnd::TlsEnd(Result<transport::TlsSession> made) : session{std::move(made).or_throw()} { session.start(*this); }

void TlsEnd::feed(std::string bytes) {
    MutableBytes received = std::as_writable_bytes(std::span{bytes});
    while (!received.empty()) delivered += as_text(session.open(received, *this));
}

transport::openssl::Owned<SSL_CTX> ForgingServer::make_context(const CertificateFiles& files) {
    transport::openssl::Owned<SSL_CTX> context{SSL_CTX_new(TLS_server_method())};
    SSL_CTX_use_certificate_chain_file(context.get(), files.certificate.c_str());
    SSL_CTX_use_PrivateKey_file(context.get(), files.key.c_str(), SSL_FILETYPE_PEM);
    SSL_CTX_set_num_tickets(context.get(), 0);
    SSL_CTX_set_keylog_callback(context.get(), [](const SSL* ssl, const char* text) {
        const std::string_view line = text;
        if (!line.starts_with("SERVER_TRAFFIC_SECRET_0 ")) return;
        std::array<std::byte, 48> secret{};
        std::size_t size = 0;
        OPENSSL_hexstr2buf_ex(transport::openssl::raw(secret.data()), secret.size(), &size, text + line.rfind(' ') + 1,
                              '\0');
        auto& server = *static_cast<ForgingServer*>(SSL_get_app_data(ssl));
        server.cipher_.emplace(transport::TlsEngine::evp, Bytes{secret.data(), size});
    });
    return context;
}

ForgingServer::ForgingServer(SSL_CTX& context) : ssl_{SSL_new(&context)} {
    SSL_set_bio(ssl(), BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
    SSL_set_app_data(ssl(), this);
    SSL_set_accept_state(ssl());
    SSL_set_msg_callback(ssl(), [](int sent, int, int type, const void* message, std::size_t, SSL* ssl, void*) {
        if (sent != 0) return;
        auto& server = *static_cast<ForgingServer*>(SSL_get_app_data(ssl));
        const auto* bytes = static_cast<const std::uint8_t*>(message);
        if (type == SSL3_RT_ALERT) server.alert_received = bytes[1];
        if (type == SSL3_RT_HANDSHAKE && bytes[0] == SSL3_MT_KEY_UPDATE) ++server.key_updates_received;
    });
}

void ForgingServer::feed(const std::string& bytes) {
    BIO_write(SSL_get_rbio(ssl()), bytes.data(), static_cast<int>(bytes.size()));
    std::array<char, 4096> buffer;
    std::size_t size = 0;
    while (SSL_read_ex(ssl(), buffer.data(), buffer.size(), &size) == 1) delivered.append(buffer.data(), size);
    ERR_clear_error();
}

std::string ForgingServer::take_output() {
    std::string bytes(BIO_ctrl_pending(SSL_get_wbio(ssl_.get())), '\0');
    BIO_read(SSL_get_wbio(ssl_.get()), bytes.data(), static_cast<int>(bytes.size()));
    return bytes;
}

std::string ForgingServer::forge(tls_record::Type type, std::string_view content, std::size_t padding) {
    const std::size_t length = content.size() + 1 + padding + tls_record::tag_size;
    std::string record{23, 3, 3, static_cast<char>(length >> 8), static_cast<char>(length)};
    record += content;
    record += static_cast<char>(type);
    record.append(padding + tls_record::tag_size, '\0');
    cipher_->seal(std::as_writable_bytes(std::span{record}));
    return record;
}

std::string ForgingServer::forge_key_update(bool ask_peer) {
    std::string record = forge(tls_record::Type::handshake, "\x18\0\0\1"s + static_cast<char>(ask_peer));
    cipher_->update_key();
    return record;
}

std::string ForgingServer::ticket_message() {
    const std::string lifetime = "\0\0\1\0"s;
    const std::string body = lifetime + "salt" + "\1n" + "\0\6ticket"s + "\0\0"s;
    return "\4\0\0"s + static_cast<char>(body.size()) + body;
}

}  // namespace pitside::test

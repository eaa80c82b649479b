#include "pitside/transport/tls/session.hpp"

#include <arpa/inet.h>
#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <vector>

#include "pitside/base/text.hpp"
#include "pitside/transport/tls/byte_bio.hpp"
#include "pitside/transport/tls/context_state.hpp"
#include "pitside/transport/tls/record_reader.hpp"
#include "pitside/transport/tls/record_writer.hpp"

namespace pitside::transport {
namespace {

using Outcome = RecordReader::Outcome;
using tls_record::Type;

/// One direction's first traffic secret, from when OpenSSL logs it until the handshake ends.
class LoggedSecret {
public:
    LoggedSecret() = default;
    LoggedSecret(const LoggedSecret&) = delete;
    LoggedSecret& operator=(const LoggedSecret&) = delete;
    ~LoggedSecret() { forget(); }

    /// The line's last word, which ends in a null.
    void read(std::string_view line) noexcept {
        const char* hex = &line[line.rfind(' ') + 1];
        if (OPENSSL_hexstr2buf_ex(openssl::raw(bytes_.data()), bytes_.size(), &size_, hex, '\0') != 1) size_ = 0;
    }

    [[nodiscard]] Bytes bytes() const noexcept { return {bytes_.data(), size_}; }
    void forget() noexcept { OPENSSL_cleanse(bytes_.data(), bytes_.size()); }

private:
    std::array<std::byte, 48> bytes_{};
    std::size_t size_ = 0;
};

/// What a client needs to open and seal records itself.
///
/// OpenSSL still gets and makes every message that is not application data, so tickets, alerts and KeyUpdate follow its
/// rules. As it has not counted the other records, `for_openssl` seals each that it gets again, under the number that
/// it expects, and `writer` each that it makes. The records under its numbers never leave the process, so the reuse of
/// a nonce shows nothing to anyone.
struct DirectPath {
    DirectPath(TlsEngine engine, Bytes servers_secret, Bytes clients_secret)
        : reader{engine, servers_secret}, writer{engine, clients_secret}, for_openssl{TlsEngine::evp, servers_secret} {}

    /// OpenSSL has read or written a message of this record type, whole.
    void follow(bool sent, int type, Bytes message) {
        const bool is_handshake = type == SSL3_RT_HANDSHAKE;
        const bool updates_key = is_handshake && load<std::uint8_t>(message.data()) == SSL3_MT_KEY_UPDATE;
        if (sent && (is_handshake || type == SSL3_RT_ALERT)) {
            writer.write(static_cast<Type>(type), message, *wire);
            if (updates_key) writer.update_key();
        } else if (is_handshake) {
            unfinished_message -= message.size();
            if (!updates_key) return;
            reader.update_key();
            for_openssl.update_key();
        }
    }

    /// Bytes of a handshake message that OpenSSL has only in part. Data may not come between them and the rest.
    std::size_t unfinished_message = 0;
    /// OpenSSL has had a record since the last write, and so may have something to say before the next.
    bool disturbed = false;
    RecordReader reader;
    RecordWriter writer;
    RecordCipher for_openssl;
    /// During a call of OpenSSL's.
    const TlsSession::Wire* wire = nullptr;
};

bool is_ip_address(const std::string& host) noexcept {
    in6_addr unused;
    return ::inet_pton(AF_INET, host.c_str(), &unused) == 1 || ::inet_pton(AF_INET6, host.c_str(), &unused) == 1;
}

/// To OpenSSL an empty name means "check nothing", and a leading dot "any subdomain".
bool is_checkable(std::string_view host) noexcept {
    return !host.empty() && host.size() <= 253 && host.front() != '.' &&
           std::ranges::all_of(host, [](char c) { return c > ' ' && c <= '~'; });
}

bool expect_host(SSL* ssl, const std::string& host) noexcept {
    if (is_ip_address(host)) return X509_VERIFY_PARAM_set1_ip_asc(SSL_get0_param(ssl), host.c_str()) == 1;
    SSL_set_hostflags(ssl, X509_CHECK_FLAG_NO_PARTIAL_WILDCARDS);
    return SSL_set1_host(ssl, host.c_str()) == 1 &&
           SSL_ctrl(ssl, SSL_CTRL_SET_TLSEXT_HOSTNAME, TLSEXT_NAMETYPE_host_name, const_cast<char*>(host.c_str())) == 1;
}

std::string_view describe(Outcome fault) noexcept {
    switch (fault) {
    case Outcome::too_long: return "a record is longer than TLS allows";
    case Outcome::unexpected: return "a record is of an unexpected type";
    default: return "a record's tag is wrong: it was altered, replayed or reordered";
    }
}

}  // namespace

class TlsSession::Machine final : ClientListener {
public:
    Machine() = default;
    Machine(const Machine&) = delete;
    Machine& operator=(const Machine&) = delete;
    ~Machine() = default;

    bool become_client(std::shared_ptr<TlsClientContext::State> context, std::string_view host, std::uint16_t port) {
        client_ = std::move(context);
        host_ = host;
        ticket_key_ = fmt::format("{}:{}", host, port);
        ssl_.reset(SSL_new(client_->context.get()));
        if (!ssl_ || !attach_bio(*ssl_, ends_) || !expect_host(ssl_.get(), host_)) return false;
        SSL_set_app_data(ssl_.get(), static_cast<ClientListener*>(this));
        if (const auto ticket = client_->tickets.take(ticket_key_)) SSL_set_session(ssl_.get(), ticket.get());
        SSL_set_connect_state(ssl_.get());
        return true;
    }

    bool become_server(std::shared_ptr<TlsServerContext::State> context) {
        server_ = std::move(context);
        const std::lock_guard lock{server_->mutex};
        ssl_.reset(SSL_new(server_->context.get()));
        if (!ssl_ || !attach_bio(*ssl_, ends_)) return false;
        SSL_set_accept_state(ssl_.get());
        return true;
    }

    MutableBytes open(MutableBytes& received, const Wire& wire) {
        if (state_ == TlsState::open && direct_) [[likely]]
            return open_directly(received, wire);
        return open_with_openssl(received, wire);
    }

    void send(Bytes plaintext, const Wire& wire) {
        if (closing_ || state_ == TlsState::failed || plaintext.empty()) return;
        if (held_back_.empty() && write(plaintext, wire)) return;
        held_back_.insert(held_back_.end(), plaintext.begin(), plaintext.end());
    }

    bool update_keys(bool ask_peer, const Wire& wire) {
        return state_ == TlsState::open && !closing_ && announce_new_key(ask_peer, wire);
    }

    void close(const Wire& wire) {
        closing_ = true;
        catch_up(wire);
    }

    [[nodiscard]] TlsState state() const noexcept { return state_; }
    [[nodiscard]] std::size_t held_back() const noexcept { return held_back_.size(); }
    [[nodiscard]] const std::string& error() const noexcept { return error_; }

    [[nodiscard]] TlsAgreement agreement() const noexcept {
        const unsigned char* alpn = nullptr;
        unsigned alpn_size = 0;
        SSL_get0_alpn_selected(ssl_.get(), &alpn, &alpn_size);
        return {.version = SSL_version(ssl_.get()) == TLS1_3_VERSION ? TlsVersion::v1_3 : TlsVersion::v1_2,
                .cipher = SSL_CIPHER_standard_name(SSL_get_current_cipher(ssl_.get())),
                .alpn = {reinterpret_cast<const char*>(alpn), alpn_size},
                .resumed = SSL_session_reused(ssl_.get()) == 1,
                .engine = direct_ ? client_->engine : TlsEngine::openssl};
    }

private:
    void on_ticket(const SSL_SESSION& session) override { client_->tickets.put(ticket_key_, session); }

    void on_key_log(std::string_view line) override {
        if (line.starts_with("SERVER_TRAFFIC_SECRET_0 ")) servers_secret_.read(line);
        if (line.starts_with("CLIENT_TRAFFIC_SECRET_0 ")) clients_secret_.read(line);
    }

    /// Readies OpenSSL for one call.
    SSL* enter(const Wire& wire, MutableBytes* input = nullptr) noexcept {
        ends_ = {input, direct_ ? nullptr : &wire};
        if (direct_) direct_->wire = &wire;
        ERR_clear_error();
        return ssl_.get();
    }

    /// After a call of OpenSSL's that did not succeed: it waits for input, met close_notify, or failed.
    void settle(int result) {
        const int cause = SSL_get_error(ssl_.get(), result);
        if (cause == SSL_ERROR_WANT_READ) return;
        if (cause == SSL_ERROR_ZERO_RETURN) {
            if (state_ == TlsState::handshaking) return fail("the peer closed the connection during the TLS handshake");
            state_ = TlsState::closed;
            return;
        }
        if (ERR_GET_REASON(ERR_peek_last_error()) == SSL_R_CERTIFICATE_VERIFY_FAILED) {
            return fail(fmt::format("the certificate of {} was refused: {}", client_ ? quote(host_) : "the client",
                                    X509_verify_cert_error_string(SSL_get_verify_result(ssl_.get()))));
        }
        fail((state_ == TlsState::handshaking ? "the TLS handshake failed: " : "TLS failed: ") + openssl::take_error());
    }

    void fail(std::string error) {
        ERR_clear_error();
        state_ = TlsState::failed;
        error_ = std::move(error);
        held_back_.clear();
    }

    /// False if OpenSSL waits for a handshake message, and so has written none of it.
    bool write(Bytes plaintext, const Wire& wire) {
        if (state_ == TlsState::handshaking) return false;
        if (direct_) [[likely]]
            return write_directly(plaintext, wire);
        std::size_t written = 0;
        if (SSL_write_ex(enter(wire), plaintext.data(), plaintext.size(), &written) == 1) return true;
        settle(0);
        return state_ == TlsState::failed;
    }

    bool write_directly(Bytes plaintext, const Wire& wire) {
        if (direct_->disturbed) [[unlikely]] {
            if (SSL_in_init(ssl_.get()) != 0) return false;
            // As in `SSL_write`, any number of requests for a new key get one answer, before the next data.
            const bool asked = SSL_get_key_update_type(ssl_.get()) != SSL_KEY_UPDATE_NONE;
            if (asked && !announce_new_key(false, wire)) {
                fail("TLS failed: the key could not be updated");
                return true;
            }
            direct_->disturbed = false;
        }
        direct_->writer.write(Type::application_data, plaintext, wire);
        return true;
    }

    bool announce_new_key(bool ask_peer, const Wire& wire) {
        SSL* ssl = enter(wire);
        const bool sent =
            SSL_key_update(ssl, ask_peer ? SSL_KEY_UPDATE_REQUESTED : SSL_KEY_UPDATE_NOT_REQUESTED) == 1 &&
            SSL_do_handshake(ssl) == 1;
        ERR_clear_error();
        return sent;
    }

    /// Sends what `send` and `close` could not.
    void catch_up(const Wire& wire) {
        if (state_ == TlsState::handshaking || state_ == TlsState::failed) return;
        if (!held_back_.empty() && write(held_back_, wire)) held_back_ = std::vector<std::byte>{};
        const bool notified = (SSL_get_shutdown(ssl_.get()) & SSL_SENT_SHUTDOWN) != 0;
        if (closing_ && !notified && held_back_.empty() && SSL_in_init(ssl_.get()) == 0) SSL_shutdown(enter(wire));
    }

    MutableBytes open_with_openssl(MutableBytes& received, const Wire& wire) {
        MutableBytes plaintext;
        if (state_ == TlsState::handshaking) {
            const int result = SSL_do_handshake(enter(wire, &received));
            result == 1 ? finish_handshake() : settle(result);
        } else if (state_ == TlsState::open) {
            if (!plaintext_) plaintext_ = std::make_unique_for_overwrite<std::byte[]>(tls_record::max_content);
            plaintext = read(received, {plaintext_.get(), tls_record::max_content}, wire);
        }
        if (state_ == TlsState::closed || state_ == TlsState::failed) received = {};
        if (closing_ || !held_back_.empty()) catch_up(wire);
        return plaintext;
    }

    MutableBytes read(MutableBytes& input, MutableBytes into, const Wire& wire) {
        std::size_t size = 0;
        if (SSL_read_ex(enter(wire, &input), into.data(), into.size(), &size) != 1) settle(0);
        return into.first(size);
    }

    void finish_handshake() {
        state_ = TlsState::open;
        if (!client_) return;
        const std::string_view alpn = agreement().alpn;
        if (!alpn.empty() && std::ranges::find(client_->alpn, alpn) == client_->alpn.end()) {
            return fail(fmt::format("the server chose the protocol {}, which was not offered", quote(alpn)));
        }
        const std::uint32_t suite = SSL_CIPHER_get_id(SSL_get_current_cipher(ssl_.get()));
        const bool is_gcm = suite == TLS1_3_CK_AES_128_GCM_SHA256 || suite == TLS1_3_CK_AES_256_GCM_SHA384;
        if (is_gcm && !servers_secret_.bytes().empty() && !clients_secret_.bytes().empty()) take_direct_path();
        servers_secret_.forget();
        clients_secret_.forget();
    }

    // OpenSSL does not read ahead, and has written no data, so the next record each way is number 0.
    void take_direct_path() {
        direct_ = std::make_unique<DirectPath>(client_->engine, servers_secret_.bytes(), clients_secret_.bytes());
        SSL_set_msg_callback_arg(ssl_.get(), direct_.get());
        SSL_set_msg_callback(
            ssl_.get(), [](int sent, int, int type, const void* at, std::size_t size, SSL*, void* path) {
                static_cast<DirectPath*>(path)->follow(sent != 0, type, {static_cast<const std::byte*>(at), size});
            });
    }

    MutableBytes open_directly(MutableBytes& received, const Wire& wire) {
        while (!received.empty()) {
            const RecordReader::Record record = direct_->reader.next(received);
            if (record.type == Type::application_data && direct_->unfinished_message == 0) [[likely]] {
                if (!record.content.empty()) return record.content;
            } else if (record.outcome != Outcome::incomplete) {
                take_unusual(record, wire);
                if (state_ != TlsState::open) received = {};
            }
        }
        return {};
    }

    [[gnu::cold]] void take_unusual(const RecordReader::Record& record, const Wire& wire) {
        if (record.outcome != Outcome::opened) return refuse(record.outcome, wire);
        if (record.type == Type::application_data) return refuse(Outcome::unexpected, wire);
        if (record.type == Type::handshake) direct_->unfinished_message += record.content.size();
        direct_->disturbed = true;
        direct_->for_openssl.seal(record.whole);
        show_openssl(record.whole, wire);
        catch_up(wire);
    }

    /// OpenSSL has no call that sends an alert, so it is shown a record with the same fault, and sends its own.
    void refuse(Outcome fault, const Wire& wire) {
        std::array<std::uint8_t, tls_record::header_size + 1 + tls_record::tag_size> bytes{
            SSL3_RT_APPLICATION_DATA, 3, 3, 0, 1 + tls_record::tag_size};
        const MutableBytes faulty = std::as_writable_bytes(std::span{bytes});
        if (fault == Outcome::too_long) bytes[3] = 0xff;
        if (fault == Outcome::unexpected) direct_->for_openssl.seal(faulty);
        show_openssl(faulty, wire);
        fail(fmt::format("TLS failed: {}", describe(fault)));
    }

    void show_openssl(MutableBytes record, const Wire& wire) {
        std::array<std::byte, 1> none;
        const bool held_data = !read(record, none, wire).empty();
        PITSIDE_INVARIANT(!held_data);
    }

    TlsState state_ = TlsState::handshaking;
    bool closing_ = false;
    std::unique_ptr<DirectPath> direct_;
    std::shared_ptr<TlsClientContext::State> client_;
    std::shared_ptr<TlsServerContext::State> server_;
    BioEnds ends_;
    openssl::Owned<SSL> ssl_;
    std::unique_ptr<std::byte[]> plaintext_;
    std::vector<std::byte> held_back_;
    std::string host_;
    std::string ticket_key_;
    std::string error_;
    LoggedSecret servers_secret_;
    LoggedSecret clients_secret_;
};

Result<TlsSession> TlsSession::client(const TlsClientContext& context, std::string_view host, std::uint16_t port) {
    if (host.ends_with('.')) host.remove_suffix(1);
    if (!is_checkable(host))
        return Error{fmt::format("{} is not a host name that a certificate can hold", quote(host))};
    auto machine = std::make_unique<Machine>();
    if (!machine->become_client(context.state_, host, port)) return Error{"TLS cannot start: " + openssl::take_error()};
    return TlsSession{std::move(machine)};
}

Result<TlsSession> TlsSession::server(const TlsServerContext& context) {
    auto machine = std::make_unique<Machine>();
    if (!machine->become_server(context.state_)) return Error{"TLS cannot start: " + openssl::take_error()};
    return TlsSession{std::move(machine)};
}

TlsSession::TlsSession(std::unique_ptr<Machine> machine) noexcept : machine_{std::move(machine)} {}
TlsSession::TlsSession(TlsSession&&) noexcept = default;
TlsSession& TlsSession::operator=(TlsSession&&) noexcept = default;
TlsSession::~TlsSession() = default;

void TlsSession::start(Wire wire) {
    MutableBytes nothing;
    static_cast<void>(open(nothing, wire));
}

MutableBytes TlsSession::open(MutableBytes& received, Wire wire) {
    const MutableBytes plaintext = machine_->open(received, wire);
    state_ = machine_->state();
    return plaintext;
}

void TlsSession::send(Bytes plaintext, Wire wire) {
    machine_->send(plaintext, wire);
    state_ = machine_->state();
}

void TlsSession::close(Wire wire) {
    machine_->close(wire);
    state_ = machine_->state();
}

bool TlsSession::update_keys(bool ask_peer, Wire wire) { return machine_->update_keys(ask_peer, wire); }
std::size_t TlsSession::held_back() const noexcept { return machine_->held_back(); }
const std::string& TlsSession::error() const noexcept { return machine_->error(); }
TlsAgreement TlsSession::agreement() const noexcept { return machine_->agreement(); }

}  // namespace pitside::transport

#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "pitside/base/bytes.hpp"
#include "pitside/base/function_ref.hpp"
#include "pitside/base/result.hpp"
#include "pitside/transport/tls/context.hpp"

namespace pitside::transport {

enum class TlsState {
    handshaking,
    open,
    closed,  ///< The peer sent close_notify. A stream that ends in any other state was cut.
    failed,  ///< See `error()`. An alert may have gone to the wire: send it, then hang up.
};

/// What a handshake agreed. The texts live as long as the session.
struct TlsAgreement {
    TlsVersion version = TlsVersion::v1_3;
    std::string_view cipher;
    std::string_view alpn;
    bool resumed = false;
    /// The engine in use, never `automatic`.
    TlsEngine engine = TlsEngine::openssl;
};

/// One end of one TLS connection: a state machine over bytes, with no socket inside. For one thread at a time.
///
///     while (!received.empty()) deliver(session.open(received, wire));
class TlsSession {
public:
    /// Takes bytes for the peer, which it must copy. It may not call the session.
    using Wire = FunctionRef<void(Bytes)>;

    /// `host` is a name or an IP address without brackets. With `port`, it also picks the ticket to resume.
    [[nodiscard]] static Result<TlsSession> client(const TlsClientContext& context, std::string_view host,
                                                   std::uint16_t port);
    [[nodiscard]] static Result<TlsSession> server(const TlsServerContext& context);

    TlsSession(TlsSession&&) noexcept;
    TlsSession& operator=(TlsSession&&) noexcept;
    ~TlsSession();

    /// Sends a client's hello. A server has nothing to say yet.
    void start(Wire wire);

    /// Takes bytes from the front of `received`, which it may overwrite, and returns the plaintext of one record, its
    /// tag checked. That lies in `received` or in the session, and lasts until the next `open`.
    ///
    /// It returns nothing when `received` is used up (a partial record is carried over), and when `state()` changes:
    /// so the end of the handshake is seen before the first data. Once closed or failed, it discards all it is given.
    [[nodiscard]] MutableBytes open(MutableBytes& received, Wire wire);

    /// Seals all of `plaintext`. While a handshake message is awaited it is held back, and a later `open` sends it.
    /// Does nothing after `close` or a failure.
    void send(Bytes plaintext, Wire wire);

    /// How much plaintext `send` has held back. Count it toward the connection's send limit.
    [[nodiscard]] std::size_t held_back() const noexcept;

    /// Moves to a new sending key, and may ask the peer to do the same. False unless the session is open on TLS 1.3.
    bool update_keys(bool ask_peer, Wire wire);

    /// Sends close_notify, once. The peer's data can still be opened.
    void close(Wire wire);

    [[nodiscard]] TlsState state() const noexcept { return state_; }

    /// Why it failed, for a person: `the certificate of "example.com" was refused: certificate has expired`.
    [[nodiscard]] const std::string& error() const noexcept;

    /// Meaningful once the handshake is over.
    [[nodiscard]] TlsAgreement agreement() const noexcept;

private:
    class Machine;
    explicit TlsSession(std::unique_ptr<Machine> machine) noexcept;

    std::unique_ptr<Machine> machine_;
    TlsState state_ = TlsState::handshaking;
};

}  // namespace pitside::transport

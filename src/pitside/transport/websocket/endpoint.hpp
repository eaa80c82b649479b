#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "pitside/base/time.hpp"
#include "pitside/transport/io/handle.hpp"
#include "pitside/transport/latency/probe.hpp"
#include "pitside/transport/stream/send_result.hpp"
#include "pitside/transport/websocket/message.hpp"

namespace pitside::transport {

using ConnectionId = Handle<struct ConnectionTag>;

/// Limits and time-outs of one WebSocket connection. A time-out of zero is off.
struct WebSocketOptions {
    /// A larger message, before or after decompression, closes the connection with 1009.
    std::size_t max_message_size = 16 << 20;
    /// Past this, sending gives `back_pressure`. An empty queue takes a message of any size.
    std::size_t max_queued_bytes = 4 << 20;

    /// Pings the peer once nothing has come from it for this long, and drops it if nothing comes in `pong_timeout`
    /// more.
    Duration ping_interval{};
    Duration pong_timeout = std::chrono::seconds{10};
    /// Drops a peer that sends no message for this long, however many pings and pongs it sends.
    Duration silence_timeout{};
    /// How long a close waits for what is queued to get out, and for the peer's answer.
    Duration close_timeout = std::chrono::seconds{2};

    /// Offers or accepts permessage-deflate.
    bool deflate = false;

    LatencySettings latency;
};

/// Why a connection ended, or an attempt at one failed.
struct Closure {
    enum class Cause : std::uint8_t {
        closed_here,     ///< By `close`.
        closed_by_peer,  ///< With a close frame.
        connect_failed,  ///< In the lookup, TCP or TLS.
        refused,         ///< The answer to the upgrade was not a valid 101.
        protocol_error,  ///< The peer broke a rule or a limit.
        timed_out,
        cut,  ///< The connection ended with no close frame.
    };

    Cause cause = Cause::cut;
    CloseCode code = CloseCode::abnormal;
    /// The close frame's reason, or else what went wrong, for a person to read.
    std::string reason;
    /// The status of a refusal.
    int http_status = 0;
    /// A client will try again, under the same id.
    bool reconnecting = false;
    /// How long a refusal asked the client to wait.
    Duration retry_after{};
};

/// What happens to connections. Each is called from the loop, never from within a call of the user's, and may call
/// anything on the endpoint but its destructor.
class WebSocketHandler {
public:
    virtual ~WebSocketHandler() = default;

    /// Before any message; and again after each reconnection, so this is where a client subscribes.
    virtual void on_open(ConnectionId /*connection*/) {}
    virtual void on_message(ConnectionId connection, const Message& message) = 0;

    /// The pong has been queued already.
    virtual void on_ping(ConnectionId /*connection*/, Bytes /*payload*/) {}
    virtual void on_pong(ConnectionId /*connection*/, Bytes /*payload*/) {}

    /// The send queue has become empty.
    virtual void on_drained(ConnectionId /*connection*/) {}

    /// Once for each connection or failed attempt, whoever ended it. Unless `reconnecting`, the id is dead afterwards.
    virtual void on_close(ConnectionId /*connection*/, const Closure& /*closure*/) {}
};

/// A handler for data only: `OnMessage print{[](ConnectionId, const Message& message) { ... }};`
template <class Callback>
class OnMessage final : public WebSocketHandler {
public:
    explicit OnMessage(Callback callback) : callback_{std::move(callback)} {}
    void on_message(ConnectionId connection, const Message& message) override { callback_(connection, message); }

private:
    Callback callback_;
};

class Session;

/// What a server and a client pool can both do with their connections. A dead id is harmless everywhere.
/// Destroying an endpoint drops its connections, and calls nobody back.
class WebSocketEndpoint {
public:
    WebSocketEndpoint(const WebSocketEndpoint&) = delete;
    WebSocketEndpoint& operator=(const WebSocketEndpoint&) = delete;

    /// Copies the payload into the queue. All that a turn queues for a connection leaves in one write.
    SendResult send(ConnectionId connection, MessageType type, Bytes payload);
    SendResult send_binary(ConnectionId connection, Bytes payload) {
        return send(connection, MessageType::binary, payload);
    }
    SendResult send_text(ConnectionId connection, std::string_view text) {
        return send(connection, MessageType::text, as_bytes(text));
    }
    SendResult ping(ConnectionId connection, Bytes payload = {});
    SendResult pong(ConnectionId connection, Bytes payload = {});

    /// Sends a close frame after what is queued, however full the queue is. No further message is delivered, and
    /// `on_close` follows within `close_timeout`. The reason is cut to 123 bytes. A client does not reconnect.
    void close(ConnectionId connection, CloseCode code = CloseCode::normal, std::string_view reason = {});

    /// No further message is delivered until `resume`, not even from bytes already received, and TCP pushes back.
    /// The ping and silence time-outs rest meanwhile.
    void pause(ConnectionId connection);
    void resume(ConnectionId connection);

    [[nodiscard]] bool is_open(ConnectionId connection) const noexcept;
    [[nodiscard]] std::size_t queued_bytes(ConnectionId connection) const noexcept;

protected:
    WebSocketEndpoint() = default;
    virtual ~WebSocketEndpoint() = default;

    /// The first step of `close`, for a connection that may not be open.
    virtual void stop_connecting(ConnectionId /*connection*/) {}
    [[nodiscard]] virtual Session* find_session(ConnectionId connection) const noexcept = 0;

    /// If set, it sees each message to send, and returns true to keep it from the wire.
    std::function<bool(ConnectionId, MessageType, Bytes)> diverts_;
};

}  // namespace pitside::transport

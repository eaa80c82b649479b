#pragma once

#include "pitside/transport/server/server.hpp"

namespace pitside::transport {

/// Stands between a server's clients and its routes, and may change, hold back or drop what passes either way. What it
/// gives to `Server::respond` or `send` from within these calls, or later, comes past it again.
class ServerTap {
public:
    /// Either calls `route` before it returns, or answers or cuts the request itself.
    virtual void on_request(const ServerRequest& request, FunctionRef<void()> route) = 0;

    /// Returns whether the response is sent. If not, the request still awaits one.
    virtual bool on_response(RequestId request, HttpResponse& response) = 0;

    /// The request has become a WebSocket.
    virtual void on_upgrade(RequestId request) = 0;

    /// The handler hears of the message only if `deliver` is called before this returns.
    virtual void on_message(ConnectionId connection, const Message& message, FunctionRef<void()> deliver) = 0;

    /// Returns whether the message is sent. Its sender is told `queued` either way.
    virtual bool on_send(ConnectionId connection, MessageType type, Bytes payload) = 0;

    /// Once for each connection, whether or not it brought a request.
    virtual void on_gone(ConnectionId connection) = 0;

protected:
    ~ServerTap() = default;
};

/// Passes a WebSocket's messages through a tap, and the rest straight to its handler.
class TappedHandler final : public WebSocketHandler {
public:
    TappedHandler(ServerTap& tap, WebSocketHandler& handler) noexcept : tap_{tap}, handler_{handler} {}

    void on_open(ConnectionId connection) override { handler_.on_open(connection); }
    void on_message(ConnectionId connection, const Message& message) override {
        tap_.on_message(connection, message, [&] { handler_.on_message(connection, message); });
    }
    void on_ping(ConnectionId connection, Bytes payload) override { handler_.on_ping(connection, payload); }
    void on_pong(ConnectionId connection, Bytes payload) override { handler_.on_pong(connection, payload); }
    void on_drained(ConnectionId connection) override { handler_.on_drained(connection); }

private:
    ServerTap& tap_;
    WebSocketHandler& handler_;
};

}  // namespace pitside::transport

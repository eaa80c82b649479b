#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "pitside/transport/http/message.hpp"
#include "pitside/transport/http/url.hpp"
#include "pitside/transport/io/loop.hpp"
#include "pitside/transport/stream/dial_options.hpp"
#include "pitside/transport/websocket/backoff.hpp"
#include "pitside/transport/websocket/endpoint.hpp"

namespace pitside::transport {

struct ConnectOptions {
    HttpHeaders headers;
    /// Offered in order of preference.
    std::vector<std::string> subprotocols;
    DialOptions dial;
    /// For the server's answer to the upgrade.
    Duration handshake_timeout = std::chrono::seconds{10};
    WebSocketOptions websocket;
    /// If set, the connection is made again whenever it fails or ends, until `close` is called.
    std::optional<BackoffOptions> reconnect;
};

/// Any number of WebSocket client connections on one loop.
class ClientPool final : public WebSocketEndpoint {
public:
    explicit ClientPool(Loop& loop);
    ~ClientPool() override;

    /// Returns at once; `on_open` or `on_close` follows. The handler must outlive the connection.
    ConnectionId connect(const Url& url, WebSocketHandler& handler, ConnectOptions options = {});

    /// Runs the loop until the connection is open or its first attempt has failed, so it is not for use within a
    /// callback. The handler is called meanwhile, as for `connect`. After a failure it does not try again.
    Result<ConnectionId> connect_and_wait(const Url& url, WebSocketHandler& handler, ConnectOptions options = {});

    /// The one that the server chose, if any.
    [[nodiscard]] std::string_view subprotocol(ConnectionId connection) const noexcept;

    void report(MetricsPage& page) const;

private:
    class Connection;
    struct State;

    void stop_connecting(ConnectionId connection) override;
    [[nodiscard]] Session* find_session(ConnectionId connection) const noexcept override;

    std::unique_ptr<State> state_;
};

}  // namespace pitside::transport

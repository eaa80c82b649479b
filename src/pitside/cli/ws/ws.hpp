#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pitside/cli/command_line.hpp"
#include "pitside/transport/server/server.hpp"
#include "pitside/transport/websocket/client_pool.hpp"

// The two halves of `pitside ws`.
namespace pitside::cli {

/// Sends each message back, and stops reading from a peer that does not read the echoes.
class Echo : public transport::WebSocketHandler {
public:
    explicit Echo(transport::WebSocketEndpoint& endpoint) noexcept : endpoint_{endpoint} {}

    /// With room in the queue for the echo of any message.
    [[nodiscard]] static transport::WebSocketOptions fit(transport::WebSocketOptions options) noexcept;

    void on_message(transport::ConnectionId connection, const transport::Message& message) override;
    void on_drained(transport::ConnectionId connection) override { endpoint_.resume(connection); }

private:
    transport::WebSocketEndpoint& endpoint_;
};

Exit serve_echo(transport::Loop& loop, transport::Wait wait, transport::ServerOptions options,
                const transport::AcceptOptions& accept);

struct WsClientPlan {
    transport::Url url;
    transport::ConnectOptions options;
    /// Sent whenever the connection opens.
    std::vector<std::string> greetings;
    std::optional<std::uint64_t> count;
    std::optional<Duration> time_limit;
    bool echo = false;
    bool quiet = false;
    bool latency = false;
    bool json = false;
};

Exit run_ws_client(transport::Loop& loop, transport::Wait wait, WsClientPlan plan);

}  // namespace pitside::cli

#pragma once

#include <deque>

#include "pitside/base/histogram.hpp"
#include "pitside/protocol/binance/signature.hpp"
#include "pitside/transport/websocket/client_pool.hpp"

#include "bench/binance/keys.hpp"
#include "bench/binance/rest_connection.hpp"

namespace pitside::bench {

/// Signs and sends the orders of flow.hpp, each with a signature of its own.
class Bot final : transport::WebSocketHandler {
public:
    enum class Way : std::uint8_t { rest, websocket };
    enum class Product : std::uint8_t { spot, futures };

    /// With a `rate`, of orders a second, a WebSocket keeps to its schedule whatever the answers do. Without, it keeps
    /// 256 orders unanswered: on one WebSocket, or on as many HTTP connections.
    Bot(transport::Loop& loop, const BotKey& key, Way way, std::optional<double> rate, Product product = Product::spot);

    /// Sends until `is_over`, and then waits for the answers. Throws if an order is refused.
    void run(FunctionRef<bool()> is_over);

    /// When the order of this number, from 0, is due.
    [[nodiscard]] Instant due(std::uint64_t order) const noexcept;
    [[nodiscard]] std::uint64_t answered() const noexcept { return answered_; }
    /// From when each order was due.
    [[nodiscard]] const Histogram& latency() const noexcept { return latency_; }

private:
    void send();
    void write_message();
    void write_request();
    void on_answer(bool succeeded, std::string_view text);
    void on_message(transport::ConnectionId connection, const transport::Message& message) override;
    void on_close(transport::ConnectionId, const transport::Closure& closure) override { failure_ = closure.reason; }

    transport::Loop& loop_;
    std::string api_key_;
    binance::SigningKey signing_key_;
    std::optional<double> rate_;
    /// The `newOrderRespType` that tells the most.
    std::string_view answer_form_;
    std::string request_start_;
    std::deque<RestConnection> connections_;
    std::vector<RestConnection*> idle_;
    transport::ClientPool sockets_;
    transport::ConnectionId socket_;

    std::string payload_;
    std::string text_;

    Instant start_;
    std::uint64_t sent_ = 0;
    std::uint64_t answered_ = 0;
    Histogram latency_;
    std::optional<std::string> failure_;
};

}  // namespace pitside::bench

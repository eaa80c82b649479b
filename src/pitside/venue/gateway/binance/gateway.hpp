#pragma once

#include "pitside/venue/gateway/binance/options.hpp"
#include "pitside/venue/gateway/gateway.hpp"

namespace pitside::transport {
struct ServerRequest;
}

namespace pitside::venue {

namespace binance_gateway {
struct Context;
}

/// Binance's spot and USD-M APIs, as docs/binance.md and docs/futures.md describe them: REST, streams and the WebSocket
/// API.
class BinanceGateway final : public Gateway {
public:
    BinanceGateway(const GatewayServices& services, const BinanceGatewayOptions& options);
    ~BinanceGateway() override;

    void open() override;
    void serve_on(const GatewayPort& port) override;
    void on_applied(const ServedShard& shard, const Command& command, Outcome outcome, const Effects& effects) override;
    void on_batch_end(const ServedShard& shard) override;
    void on_room_changed(const ServedShard& shard) override;
    void on_clock_step(Timestamp from, Timestamp to) override;
    void report(MetricsPage& page) const override;

    /// Of the first listen key that it names, or `none`.
    [[nodiscard]] AccountId account_streamed_by(const transport::ServerRequest& request) const;

private:
    std::unique_ptr<binance_gateway::Context> context_;
};

}  // namespace pitside::venue

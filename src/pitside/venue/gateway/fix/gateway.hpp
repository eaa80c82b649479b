#pragma once

#include <memory>
#include <optional>

#include "pitside/transport/tls/context.hpp"
#include "pitside/venue/gateway/fix/options.hpp"
#include "pitside/venue/gateway/gateway.hpp"

namespace pitside::venue {

class FixConnection;
class FixTap;
struct FixContext;

/// FIX 4.4, on a port of its own. It serves the home shard.
class FixGateway final : public Gateway {
public:
    struct Port {
        std::optional<transport::TlsServerContext> tls;
        transport::SocketOptions socket;
    };

    FixGateway(const GatewayServices& services, const FixGatewayOptions& options, Port port);
    ~FixGateway() override;

    /// Throws if it cannot listen.
    void open() override;
    /// Only the dictionary is served over HTTP.
    void serve_on(const GatewayPort& port) override;
    void on_applied(const ServedShard& shard, const Command& command, Outcome outcome, const Effects& effects) override;
    void on_batch_end(const ServedShard& shard) override;
    void on_room_changed(const ServedShard& shard) override;
    void stop() override;
    void report(MetricsPage& page) const override;

    /// Nothing if it has no port.
    [[nodiscard]] std::optional<transport::Address> address() const noexcept;

    /// The tap must outlive the gateway.
    void set_tap(FixTap& tap) noexcept;
    /// Cuts each connection that has proved a key and that `is_doomed` picks, by its account and its `TargetCompID`.
    void cut_connections(FunctionRef<bool(AccountId, std::string_view)> is_doomed);

private:
    [[nodiscard]] transport::SocketHandler* accept(transport::SocketId socket);
    void stop_listening();
    void wake_waiting();
    void sweep();

    std::unique_ptr<FixContext> context_;
    Port port_;
    std::optional<transport::Loop::Listening> listening_;
    bool is_listening_ = false;
    std::vector<std::unique_ptr<FixConnection>> connections_;
    transport::Timer sweep_timer_;
};

}  // namespace pitside::venue

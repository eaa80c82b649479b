#pragma once

#include <optional>

#include "pitside/transport/server/server.hpp"
#include "pitside/venue/gateway/gateway.hpp"

namespace pitside::sandbox {

/// The admin routes that only a demo or a sandbox serves: faults, scenarios, marks, the clock and the reset.
class PracticeGateway final : public venue::Gateway {
public:
    /// What it needs of the venue behind it.
    class Venue {
    public:
        /// The request is an admin's. Returns nothing if it answers later.
        virtual std::optional<transport::HttpResponse> serve(std::string_view route,
                                                             const transport::ServerRequest& request) = 0;
        virtual void on_applied(const Command& command, Outcome outcome) = 0;
        /// Commands have been applied, or there may be room for more.
        virtual void on_progress() = 0;
        virtual void on_stop() = 0;

    protected:
        ~Venue() = default;
    };

    /// For a node's hooks. With no venue, the routes only say which kind of venue has them.
    [[nodiscard]] static venue::GatewayFactory factory(Venue* behind = nullptr);

    PracticeGateway(const venue::Keyring& keyring, Venue* behind) noexcept : keyring_{keyring}, venue_{behind} {}

    void serve_on(const venue::GatewayPort& port) override;
    void on_applied(const venue::ServedShard& shard, const Command& command, Outcome outcome,
                    const venue::Effects& effects) override;
    void on_batch_end(const venue::ServedShard& shard) override;
    void on_room_changed(const venue::ServedShard& shard) override { on_batch_end(shard); }
    void stop() override;

private:
    [[nodiscard]] std::optional<transport::HttpResponse> serve(const transport::ServerRequest& request);

    const venue::Keyring& keyring_;
    Venue* venue_;
};

}  // namespace pitside::sandbox

#include "pitside/sandbox/gateway.hpp"

#include "pitside/venue/gateway/admin/caller.hpp"
#include "pitside/venue/gateway/admin/responses.hpp"

namespace pitside::sandbox {

venue::GatewayFactory PracticeGateway::factory(Venue* behind) {
    return [behind](const venue::GatewayServices& services) {
        return std::make_unique<PracticeGateway>(services.keyring, behind);
    };
}

void PracticeGateway::serve_on(const venue::GatewayPort& port) {
    if (!port.is_for_admins) return;
    const auto add = [&](const char* method, const char* name) {
        port.server.route(method, std::string{venue::admin_prefix} + name,
                          [this, &server = port.server](const transport::ServerRequest& request) {
                              if (auto response = serve(request)) server.respond(request.id, *std::move(response));
                          });
    };
    for (const char* const name : {"faults", "scenario", "clock"}) add("GET", name);
    for (const char* const name :
         {"fault", "clear_faults", "scenario", "advance", "reset", "funding_rate", "follow_spot"}) {
        add("POST", name);
    }
}

void PracticeGateway::on_applied(const venue::ServedShard& /*shard*/, const Command& command, Outcome outcome,
                                 const venue::Effects& /*effects*/) {
    if (venue_ != nullptr) venue_->on_applied(command, outcome);
}

void PracticeGateway::on_batch_end(const venue::ServedShard& /*shard*/) {
    if (venue_ != nullptr) venue_->on_progress();
}

void PracticeGateway::stop() {
    if (venue_ != nullptr) venue_->on_stop();
}

std::optional<transport::HttpResponse> PracticeGateway::serve(const transport::ServerRequest& request) {
    if (const auto admin = venue::admin_of(request, keyring_); !admin) return admin.error();
    if (venue_ == nullptr) {
        return venue::failure(403, "forbidden",
                              "only a venue that was started with --demo or --sandbox has this route");
    }
    return venue_->serve(request.path().substr(venue::admin_prefix.size()), request);
}

}  // namespace pitside::sandbox

#include "pitside/venue/gateway/fix/gateway.hpp"

#include "pitside/base/log.hpp"
#include "pitside/transport/server/server.hpp"
#include "pitside/venue/gateway/fix/connection.hpp"
#include "pitside/venue/gateway/keyring.hpp"

namespace pitside::venue {
namespace {

constexpr std::chrono::milliseconds sweep_interval{100};

/// Past this much unsent over all connections, the one that is furthest behind is dropped.
constexpr std::size_t total_backlog_bytes = 1 << 30;

}  // namespace

FixGateway::FixGateway(const GatewayServices& services, const FixGatewayOptions& options, Port port)
    : context_{std::make_unique<FixContext>(services, options)},
      port_{std::move(port)},
      sweep_timer_{services.loop, [this] { sweep(); }} {}

FixGateway::~FixGateway() { stop_listening(); }

void FixGateway::open() {
    if (!context_->options.listen) return;
    transport::Address address = *context_->options.listen;
    const auto listen = [&] {
        return context_->services.loop.listen(
            address, port_.socket, [this](transport::SocketId socket, const auto& /*peer*/) { return accept(socket); });
    };
    auto listening = listen();
    if (!listening && context_->options.takes_any_port_if_busy) {
        address.port = 0;
        listening = listen();
    }
    listening_ = std::move(listening).or_throw();
    is_listening_ = true;
    log::info("the FIX port is " + to_string(listening_->address));
    if (!address.is_loopback() && !port_.tls)
        log::warning(to_string(listening_->address) + " is open to the network without TLS");
    sweep_timer_.start_after(sweep_interval);
}

void FixGateway::serve_on(const GatewayPort& port) {
    port.server.route("GET", "/fix/dictionary.xml", [&server = port.server](const transport::ServerRequest& request) {
        server.respond(request.id,
                       {200, {{"Content-Type", "application/xml"}}, std::string{fix::venue_dictionary_xml()}});
    });
}

/// When it is full, the oldest connection that has proved no key makes way.
transport::SocketHandler* FixGateway::accept(transport::SocketId socket) {
    if (connections_.size() >= context_->options.max_connections) {
        const auto stranger = std::ranges::find(connections_, nullptr, &FixConnection::key);
        if (stranger == connections_.end()) return nullptr;
        connections_.erase(stranger);
    }
    return connections_.emplace_back(std::make_unique<FixConnection>(*context_, connections_))
        ->adopt(socket, port_.tls);
}

void FixGateway::on_applied(const ServedShard& shard, const Command& command, Outcome outcome, const Effects& effects) {
    if (connections_.empty() || &shard != &context_->shard) return;
    context_->audience.report(shard.core(), command, outcome, effects);
    context_->markets.on_applied(effects);
    if (!Keyring::may_lock_out(command, effects)) return;
    for (const auto& connection : connections_) {
        const Key* const key = connection->key();
        if (key != nullptr && !context_->services.keyring.still_admits(*key)) connection->end("the key was revoked");
    }
}

void FixGateway::on_batch_end(const ServedShard& shard) {
    if (connections_.empty() || &shard != &context_->shard) return;
    context_->markets.on_batch_end();
    wake_waiting();
}

void FixGateway::on_room_changed(const ServedShard& shard) {
    if (&shard != &context_->shard) return;
    if (!shard.is_lost()) return wake_waiting();
    for (const auto& connection : connections_) connection->close();
}

void FixGateway::stop() {
    stop_listening();
    for (const auto& connection : connections_) connection->end("the venue is stopping");
}

void FixGateway::report(MetricsPage& page) const {
    if (!listening_) return;
    page.gauge("pitside_fix_connections", "Connections at the FIX gateway.", static_cast<double>(connections_.size()));
    page.counter("pitside_fix_messages_total", "Messages that FIX clients sent.", context_->received);
    page.counter("pitside_fix_garbled_total", "Runs of FIX input that were no sound message.", context_->garbled);
    page.counter("pitside_fix_resends_total", "Resends from the journal that FIX clients asked for.",
                 context_->resends.total());
}

std::optional<transport::Address> FixGateway::address() const noexcept {
    return listening_ ? std::optional{listening_->address} : std::nullopt;
}

void FixGateway::set_tap(FixTap& tap) noexcept { context_->tap = &tap; }

void FixGateway::cut_connections(FunctionRef<bool(AccountId, std::string_view)> is_doomed) {
    for (const auto& connection : connections_) {
        const FixTap::Client& client = connection->tap_client();
        if (connection->key() != nullptr && is_doomed(client.account, client.service)) connection->cut();
    }
}

void FixGateway::stop_listening() {
    if (std::exchange(is_listening_, false))
        context_->services.loop.stop_listening(listening_.value_or(transport::Loop::Listening{}).id);
}

void FixGateway::wake_waiting() {
    for (FixLink* const link : context_->waiting) link->wake_from_list();
    context_->waiting.clear();
}

void FixGateway::sweep() {
    sweep_timer_.start_after(sweep_interval);
    std::erase_if(connections_, [](const auto& connection) { return connection->is_closed(); });
    const Instant now = context_->services.loop.now();
    std::size_t backlog = 0;
    for (const auto& connection : connections_) {
        connection->check_progress(now);
        backlog += connection->backlog();
    }
    if (backlog > total_backlog_bytes) (*std::ranges::max_element(connections_, {}, &FixConnection::backlog))->cut();
    context_->resends.advance();
    wake_waiting();
}

}  // namespace pitside::venue

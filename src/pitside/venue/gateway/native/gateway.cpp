#include "pitside/venue/gateway/native/gateway.hpp"

#include <algorithm>

#include "pitside/venue/gateway/keyring.hpp"
#include "pitside/venue/gateway/native/connection.hpp"

namespace pitside::venue {
namespace {

constexpr std::chrono::milliseconds sweep_interval{250};

}  // namespace

NativeGateway::NativeGateway(const GatewayServices& services, const NativeGatewayOptions& options)
    : loop_{services.loop},
      shard_{services.shards.home()},
      sequencer_{services.shards.home().sequencer()},
      history_{services.shards.home().history()},
      mass_cancels_{services.shards.home().mass_cancels()},
      keyring_{services.keyring},
      sessions_{services.sessions},
      thread_shares_{services.thread_shares},
      options_{options},
      schedule_{loop_},
      publisher_{options.resume_bytes},
      sweep_timer_{loop_, [this] { sweep(); }} {}

NativeGateway::~NativeGateway() = default;

void NativeGateway::open() { sweep_timer_.start_after(sweep_interval); }

void NativeGateway::serve_on(const GatewayPort& port) {
    port.server.route("GET", std::string{native::path}, [this, port](const transport::ServerRequest& request) {
        auto connection = std::make_unique<Connection>(*this, port);
        if (connection->accept(request.id, options_.ping_interval)) connections_.push_back(std::move(connection));
    });
}

void NativeGateway::on_applied(const ServedShard& shard, const Command& command, Outcome /*outcome*/,
                               const Effects& effects) {
    if (!serves(shard)) return;
    publisher_.publish(command, effects);
    if (!Keyring::may_lock_out(command, effects)) return;
    for (const auto& connection : connections_) {
        const Key& caller = connection->caller();
        if (caller.id != KeyId::none && !keyring_.still_admits(caller))
            connection->end(native::RefusalCode::bad_token, "the key was revoked");
    }
}

void NativeGateway::on_batch_end(const ServedShard& shard) {
    if (!serves(shard)) return;
    schedule_.flush();
    schedule_.wake_waiting();
}

void NativeGateway::on_room_changed(const ServedShard& shard) {
    if (!serves(shard)) return;
    if (shard.is_lost()) {
        for (const auto& connection : connections_) connection->end(native::RefusalCode::unavailable, out_of_sync_text);
    }
    schedule_.wake_waiting();
}

void NativeGateway::report(MetricsPage& page) const {
    page.gauge("pitside_native_connections", "Connections at the native gateway.",
               static_cast<double>(connections_.size()));
    page.gauge("pitside_native_sessions", "Sessions, with a connection or waiting for one.",
               static_cast<double>(sessions_.size()));
    page.counter("pitside_native_slowdowns_total", "Times that a connection waited for its rate limit.", slowdowns_);
    for (const auto& [code, count] : refusals_) {
        page.counter("pitside_native_refusals_total", "Commands and queries that the gateway refused.", count,
                     {{"cause", to_string(code)}});
    }
    for (const auto& [code, count] : drops_) {
        page.counter("pitside_native_drops_total", "Connections that the gateway ended.", count,
                     {{"cause", to_string(code)}});
    }
}

NativeGateway::AccountUse& NativeGateway::use_of(AccountId account) {
    const TokenBucket rate{TokenRate::per_second(options_.account_rate)};
    return account_uses_.try_emplace(account, AccountUse{.rate = rate}).first->second;
}

void NativeGateway::sweep() {
    const Instant now = loop_.now();
    std::erase_if(connections_, [](const auto& connection) { return connection->gone(); });
    std::size_t backlog = 0;
    for (const auto& connection : connections_) {
        connection->check_progress(now);
        backlog += connection->backlog();
    }
    while (backlog > options_.total_backlog_bytes) {
        Connection& slowest = **std::ranges::max_element(connections_, {}, &Connection::backlog);
        backlog -= slowest.backlog();
        slowest.end(native::RefusalCode::too_slow, "the client reads too slowly, and the venue is short of memory");
    }
    sweep_timer_.start_after(sweep_interval);
}

}  // namespace pitside::venue

#include "pitside/venue/gateway/binance/gateway.hpp"

#include "pitside/venue/gateway/access.hpp"
#include "pitside/venue/gateway/binance/routes.hpp"

namespace pitside::venue {

BinanceGateway::BinanceGateway(const GatewayServices& services, const BinanceGatewayOptions& options)
    : context_{std::make_unique<binance_gateway::Context>(services, options)} {}

BinanceGateway::~BinanceGateway() = default;

void BinanceGateway::open() {
    for (binance_gateway::ShardState& shard_state : context_->shards) {
        if (shard_state.last_applied == 0) shard_state.last_changes.start_after(shard_state.core().seq());
        shard_state.last_applied = shard_state.core().seq();
    }
    context_->spot.limits.configure(context_->shards.home().core().filters(MarketId::none));
}

void BinanceGateway::serve_on(const GatewayPort& port) {
    transport::Server& server = port.server;
    const auto route = [&](std::initializer_list<const char*> paths, binance_gateway::Route* serve) {
        for (const char* const path : paths) {
            server.route("", path, [this, &server, serve](const auto& request) { serve(*context_, server, request); });
        }
    };
    route({"/api/*", "/sapi/*", "/fapi/*", "/dapi/*", "/eapi/*", "/papi/*", "/futures/*"}, binance_gateway::serve_rest);
    route({"/ws", "/ws/*", "/stream", "/stream/*"}, binance_gateway::serve_streams);
    route({"/public/*", "/market/*", "/private/*", "/fstream/*"}, binance_gateway::serve_streams);
    route({"/ws-api/v3", "/ws-api/v3/", "/ws-fapi/v1", "/ws-fapi/v1/"}, binance_gateway::serve_api);
}

void BinanceGateway::on_applied(const ServedShard& shard, const Command& command, Outcome /*outcome*/,
                                const Effects& effects) {
    binance_gateway::Context& context = *context_;
    binance_gateway::ShardState& shard_state = context.shards.of(shard);
    if (std::exchange(shard_state.last_applied, command.seq) + 1 != command.seq) {
        context.sockets.close_all("the node skipped ahead to a snapshot");
        shard_state.last_changes.start_after(command.seq);
        context.spot.limits.configure(context.shards.home().core().filters(MarketId::none));
    } else if (command.action.is<SetFilters>()) {
        context.spot.limits.configure(context.shards.home().core().filters(MarketId::none));
    }
    for (const Notice& notice : effects.notices()) {
        shard_state.last_changes.follow(command.seq, notice);
        if (const auto* const revoked = std::get_if<KeyRevoked>(&notice)) {
            for (binance_gateway::Product* const product : {&context.spot, &context.perpetuals}) {
                product->subscribers.revoke(revoked->key);
                product->listen_keys.end_that_of(revoked->key);
            }
        }
    }
    if (context.is_strict && !effects.executions().empty() && &shard_state == &context.shards.home())
        context.spot.limits.follow(shard.core().catalog(), effects, context.shards.turn_time());
    shard_state.recent.follow(shard.core(), command, effects);
    context.user_streams.publish(shard, effects);
    shard_state.market_streams.publish(effects);
    shard_state.futures_streams.publish(effects);
    if (!context.perpetuals.subscribers.empty() && &shard_state == &context.shards.of_perpetuals())
        context.futures_streams.publish(shard.core(), command, effects);
}

void BinanceGateway::on_batch_end(const ServedShard& shard) {
    context_->shards.of(shard).market_streams.publish_tops();
    context_->shards.of(shard).futures_streams.publish_tops();
}

void BinanceGateway::on_room_changed(const ServedShard& shard) {
    if (!context_->services.shards.is_any_up()) return context_->sockets.close_all(out_of_sync_text);
    if (shard.is_up()) return;
    binance_gateway::ShardState& shard_state = context_->shards.of(shard);
    for (auto* const streams : {&shard_state.market_streams, &shard_state.futures_streams})
        streams->close_readers("a market's shard is out of reach");
}

void BinanceGateway::on_clock_step(Timestamp from, Timestamp to) {
    context_->spot.limits.pass(from, to);
    context_->perpetuals.limits.pass(from, to);
    context_->countdowns.pass(to - from);
    for (binance_gateway::ShardState& shard_state : context_->shards) {
        shard_state.market_streams.catch_up(to);
        shard_state.futures_streams.catch_up(to);
    }
}

AccountId BinanceGateway::account_streamed_by(const transport::ServerRequest& request) const {
    for (const std::string& name : binance_gateway::streams_in(request)) {
        for (const binance_gateway::Product* const product : {&context_->spot, &context_->perpetuals}) {
            if (const auto owner = product->listen_keys.owner_of(name)) return owner->account;
        }
    }
    return AccountId::none;
}

void BinanceGateway::report(MetricsPage& page) const {
    page.gauge("pitside_binance_websockets", "WebSockets at the Binance gateway.",
               static_cast<double>(context_->sockets.size()));
    page.counter("pitside_binance_slow_readers_total", "WebSockets closed for reading too slowly.",
                 context_->sockets.slow_readers());
    for (const auto& [code, count] : context_->answers) {
        page.counter("pitside_binance_answers_total", "Answers by error code, where 0 is success.", count,
                     {{"code", std::to_string(code)}});
    }
}

}  // namespace pitside::venue

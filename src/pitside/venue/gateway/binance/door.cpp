#include "pitside/venue/gateway/binance/door.hpp"

#include "pitside/venue/gateway/access.hpp"
#include "pitside/venue/gateway/binance/routes.hpp"

namespace pitside::venue {

BinanceDoor::BinanceDoor(transport::Loop& loop, const Shards& shards, Teller& teller, const auth::MasterSecret& master,
                         const BinanceDoorOptions& options)
    : context_{std::make_unique<binance_door::Context>(loop, shards, teller, master, options)} {}

BinanceDoor::~BinanceDoor() = default;

void BinanceDoor::serve_on(transport::Server& server) {
    for (binance_door::Branch& branch : context_->branches) branch.last_applied = branch.core().seq();
    const auto route = [&](std::initializer_list<const char*> paths, binance_door::Route* serve) {
        for (const char* const path : paths) {
            server.route("", path, [this, &server, serve](const auto& request) { serve(*context_, server, request); });
        }
    };
    route({"/api/*", "/sapi/*", "/fapi/*", "/dapi/*", "/eapi/*", "/papi/*"}, binance_door::serve_rest);
    route({"/ws", "/ws/*", "/stream", "/stream/*"}, binance_door::serve_streams);
    route({"/ws-api/v3", "/ws-api/v3/"}, binance_door::serve_api);
}

void BinanceDoor::on_applied(const ServedShard& shard, const Command& command, std::span<const Event> events) {
    binance_door::Context& context = *context_;
    binance_door::Branch& branch = context.branch_of(shard);
    if (std::exchange(branch.last_applied, command.seq) + 1 != command.seq) {
        context.outlets.close_all("the node skipped ahead to a snapshot");
    }
    for (const Event& event : events) {
        if (const auto* const trade = std::get_if<Trade>(&event)) {
            branch.tapes.follow(*trade);
        } else if (const auto* const revoked = std::get_if<KeyRevoked>(&event)) {
            context.keyring.forget(revoked->key);
            context.user_streams.revoke(revoked->key);
            context.listen_keys.end_that_of(revoked->key);
        }
    }
    branch.open_orders.follow(command.seq, events);
    context.user_streams.publish(shard, events);
    branch.market_streams.publish(events);
}

void BinanceDoor::on_batch_end(const ServedShard& shard) { context_->branch_of(shard).market_streams.publish_tops(); }

void BinanceDoor::on_room_changed(const ServedShard& shard) {
    if (context_->is_adrift()) return context_->outlets.close_all(adrift_text);
    if (!shard.is_up()) context_->branch_of(shard).market_streams.close_readers("a market's shard is out of reach");
}

AccountId BinanceDoor::account_streamed_by(const transport::ServerRequest& request) const {
    for (const std::string& name : binance_door::streams_in(request)) {
        if (const auto owner = context_->listen_keys.owner_of(name)) return owner->account;
    }
    return AccountId::none;
}

void BinanceDoor::skew_clock(Duration by) noexcept { context_->skew = by; }

void BinanceDoor::seed(MarketId market, Duration interval, std::vector<Candle> candles) {
    context_->home().tapes.seed(market, interval, std::move(candles));
}

void BinanceDoor::report(MetricsPage& page) const {
    page.gauge("pitside_binance_websockets", "WebSockets at the Binance door.",
               static_cast<double>(context_->outlets.size()));
    page.counter("pitside_binance_slow_readers_total", "WebSockets closed for reading too slowly.",
                 context_->outlets.slow_readers());
    for (const auto& [code, count] : context_->answers) {
        page.counter("pitside_binance_answers_total", "Answers by error code, where 0 is success.", count,
                     {{"code", std::to_string(code)}});
    }
}

}  // namespace pitside::venue

#include "pitside/venue/gateway/binance/door.hpp"

#include "pitside/venue/gateway/binance/routes.hpp"

namespace pitside::venue {

BinanceDoor::BinanceDoor(transport::Loop& loop, Sequencer& sequencer, History* history,
                         const auth::MasterSecret& master, const BinanceDoorOptions& options)
    : context_{std::make_unique<binance_door::Context>(loop, sequencer, history, master, options)} {}

BinanceDoor::~BinanceDoor() = default;

void BinanceDoor::serve_on(transport::Server& server) {
    last_applied_ = context_->core().seq();
    const auto route = [&](std::initializer_list<const char*> paths, binance_door::Route* serve) {
        for (const char* const path : paths) {
            server.route("", path, [this, &server, serve](const auto& request) { serve(*context_, server, request); });
        }
    };
    route({"/api/*", "/sapi/*", "/fapi/*", "/dapi/*", "/eapi/*", "/papi/*"}, binance_door::serve_rest);
    route({"/ws", "/ws/*", "/stream", "/stream/*"}, binance_door::serve_streams);
    route({"/ws-api/v3", "/ws-api/v3/"}, binance_door::serve_api);
}

void BinanceDoor::on_applied(const Command& command, std::span<const Event> events) {
    binance_door::Context& context = *context_;
    if (std::exchange(last_applied_, command.seq) + 1 != command.seq) {
        context.outlets.close_all("the node skipped ahead to a snapshot");
    }
    for (const Event& event : events) {
        if (const auto* const trade = std::get_if<Trade>(&event)) {
            context.tapes.follow(*trade);
        } else if (const auto* const revoked = std::get_if<KeyRevoked>(&event)) {
            context.keyring.forget(revoked->key);
            context.user_streams.revoke(revoked->key);
        }
    }
    context.open_orders.follow(command.seq, events);
    context.user_streams.publish(events);
    context.market_streams.publish(events);
}

void BinanceDoor::on_batch_end() { context_->market_streams.publish_tops(); }

void BinanceDoor::on_room_changed() {
    if (context_->is_adrift()) context_->outlets.close_all("the node is cut off from its cluster");
}

void BinanceDoor::skew_clock(Duration by) noexcept { context_->skew = by; }

void BinanceDoor::seed(MarketId market, Duration interval, std::vector<Candle> candles) {
    context_->tapes.seed(market, interval, std::move(candles));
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

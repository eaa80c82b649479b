#pragma once

#include <memory>
#include <vector>

#include "pitside/model/candle.hpp"
#include "pitside/venue/cluster/sequencer.hpp"
#include "pitside/venue/gateway/binance/options.hpp"

namespace pitside::auth {
class MasterSecret;
}

namespace pitside::transport {
class Server;
}

namespace pitside::venue {

class History;

namespace binance_door {
struct Context;
}

/// Binance's spot API, as docs/binance.md describes it: REST, streams and the WebSocket API.
class BinanceDoor {
public:
    /// `history` is null if the venue keeps none.
    BinanceDoor(transport::Loop& loop, Sequencer& sequencer, History* history, const auth::MasterSecret& master,
                const BinanceDoorOptions& options);
    ~BinanceDoor();

    /// Adds the door's routes, once the journal is recovered. The server's connections must be gone before the door is.
    void serve_on(transport::Server& server);

    // What the sequencer tells its listener, from the start of recovery.
    void on_applied(const Command& command, std::span<const Event> events);
    void on_batch_end();
    void on_room_changed();

    /// Moves the clock that it tells clients and checks their timestamps by. Orders and trades keep the true time.
    void skew_clock(Duration by) noexcept;

    /// Gives a market's klines and tickers a made-up past, until the node ends. The candles are a second, a minute or
    /// a quarter of an hour long, oldest first, each with `trades` above zero. Those that are not older than what is
    /// known are left out, so seed the shortest first.
    void seed(MarketId market, Duration interval, std::vector<Candle> candles);

    void report(MetricsPage& page) const;

private:
    std::unique_ptr<binance_door::Context> context_;
    Sequence last_applied_ = 0;
};

}  // namespace pitside::venue

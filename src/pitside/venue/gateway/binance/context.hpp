#pragma once

#include <map>

#include "pitside/venue/gateway/binance/deadlines.hpp"
#include "pitside/venue/gateway/binance/keyring.hpp"
#include "pitside/venue/gateway/binance/limits.hpp"
#include "pitside/venue/gateway/binance/market_streams.hpp"
#include "pitside/venue/gateway/binance/open_orders.hpp"
#include "pitside/venue/gateway/binance/user_streams.hpp"

namespace pitside::venue::binance_door {

/// All that the door's requests and connections share.
struct Context {
    Context(transport::Loop& node_loop, Sequencer& node_sequencer, History* history, const auth::MasterSecret& master,
            const BinanceDoorOptions& options)
        : loop{node_loop},
          sequencer{node_sequencer},
          inquiries{history},
          tapes{sequencer, inquiries},
          open_orders{sequencer},
          keyring{master},
          limits{options},
          deadlines{loop, options.answer_timeout},
          outlets{loop, options},
          market_streams{loop, sequencer, tapes},
          user_streams{loop, sequencer, options.listen_key_lifetime} {}

    [[nodiscard]] const Core& core() const noexcept { return sequencer.core(); }
    [[nodiscard]] bool is_adrift() const noexcept { return !sequencer.is_following(); }

    /// As clients are told it.
    [[nodiscard]] Timestamp server_time() const noexcept { return loop.wall_time() + skew; }
    /// No trade is later.
    [[nodiscard]] Timestamp market_time() const noexcept { return std::max(loop.wall_time(), core().time()); }

    /// For an order that was sent without one.
    [[nodiscard]] ClientId make_id();

    transport::Loop& loop;
    Sequencer& sequencer;
    Inquiries inquiries;
    Tapes tapes;
    OpenOrders open_orders;
    Keyring keyring;
    Limits limits;
    Deadlines deadlines;
    Outlets outlets;
    MarketStreams market_streams;
    UserStreams user_streams;

    Duration skew{};
    /// By error code.
    std::map<int, std::uint64_t> answers;

private:
    std::uint64_t id_prefix_ = 0;
    std::uint64_t ids_made_ = 0;
};

}  // namespace pitside::venue::binance_door

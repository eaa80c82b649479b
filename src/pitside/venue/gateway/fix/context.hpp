#pragma once

#include <vector>

#include "pitside/venue/gateway/fix/market_publisher.hpp"
#include "pitside/venue/gateway/fix/options.hpp"
#include "pitside/venue/gateway/fix/resend_queue.hpp"
#include "pitside/venue/gateway/fix/tap.hpp"
#include "pitside/venue/gateway/gateway.hpp"
#include "pitside/venue/journal/readers.hpp"

namespace pitside::venue {

class FixLink;

/// What the connections of one FIX gateway share.
struct FixContext {
    FixContext(const GatewayServices& given, const FixGatewayOptions& settings)
        : services{given},
          shard{given.shards.home()},
          sequencer{shard.sequencer()},
          options{settings},
          resends{given.loop, sequencer.readers().directory()},
          markets{sequencer} {}

    [[nodiscard]] const Core& core() const noexcept { return sequencer.core(); }

    GatewayServices services;
    ServedShard& shard;
    Sequencer& sequencer;
    FixGatewayOptions options;
    /// Null if there is none.
    FixTap* tap = nullptr;

    ReportAudience audience;
    ResendQueue resends;
    FixMarketPublisher markets;
    /// The links whose next message waits for the journal.
    std::vector<FixLink*> waiting;

    std::uint64_t received = 0;
    std::uint64_t garbled = 0;
};

}  // namespace pitside::venue

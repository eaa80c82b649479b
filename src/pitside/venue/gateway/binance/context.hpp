#pragma once

#include <map>
#include <set>

#include "pitside/base/log.hpp"
#include "pitside/venue/gateway/binance/call.hpp"
#include "pitside/venue/gateway/binance/deadlines.hpp"
#include "pitside/venue/gateway/binance/futures/countdowns.hpp"
#include "pitside/venue/gateway/binance/futures/user_streams.hpp"
#include "pitside/venue/gateway/binance/id_source.hpp"
#include "pitside/venue/gateway/binance/limits.hpp"
#include "pitside/venue/gateway/binance/shard_states.hpp"
#include "pitside/venue/gateway/binance/signature_checks.hpp"
#include "pitside/venue/gateway/binance/streams/listen_keys.hpp"
#include "pitside/venue/gateway/binance/streams/user_streams.hpp"
#include "pitside/venue/gateway/gateway.hpp"

namespace pitside::venue::binance_gateway {

/// What spot's API and USD-M's each have one of.
struct Product {
    Product(const GatewayServices& services, const BinanceGatewayOptions& options, bool is_futures)
        : limits{options, is_futures},
          subscribers{services.shards},
          listen_keys{services.loop, services.shards, subscribers, options.listen_key_lifetime} {}

    Limits limits;
    Subscribers subscribers;
    ListenKeys listen_keys;
};

/// Owns the gateway's parts. Only the routes and the table of methods see it: a method is handed the parts that it
/// names.
struct Context {
    Context(const GatewayServices& given, const BinanceGatewayOptions& options)
        : services{given},
          is_strict{options.strict},
          shards{services.loop, services.shards, services.market_data},
          ids{services.loop},
          deadlines{services.loop, options.answer_timeout},
          signature_checks{services.loop},
          sockets{services.loop, options},
          spot{services, options, false},
          perpetuals{services, options, true},
          user_streams{services.shards, spot.subscribers},
          futures_streams{perpetuals.subscribers},
          countdowns{services.loop, services.shards} {}

    [[nodiscard]] Product& product(Dialect dialect) noexcept { return dialect.is_futures ? perpetuals : spot; }

    void count_answer(int code, const Call& call, std::size_t bytes) {
        ++answers[code];
        product(call.dialect()).limits.count_answer(call.client, bytes, shards.turn_time());
    }

    /// The answer to a request for a route or a method that there is not. The first for each is logged.
    [[nodiscard]] Failure lacks(const std::string& what, int status) {
        constexpr std::size_t most_logged = 1000;
        if (lacked.size() < most_logged && lacked.insert(what).second) {
            log::warning("a client has asked for " + what + ", which the Binance API here lacks");
        }
        return failures::unsupported(what, status);
    }

    const GatewayServices& services;
    bool is_strict;
    ShardStates shards;
    IdSource ids;
    Deadlines deadlines;
    SignatureChecks signature_checks;
    ClientSockets sockets;
    Product spot;
    Product perpetuals;
    UserStreams user_streams;
    futures::UserStreams futures_streams;
    futures::Countdowns countdowns;
    JsonBuffer answer;
    std::set<std::string> lacked;
    /// By error code.
    std::map<int, std::uint64_t> answers;
};

}  // namespace pitside::venue::binance_gateway

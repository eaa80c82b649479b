#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "pitside/base/time.hpp"
#include "pitside/transport/io/socket.hpp"
#include "pitside/transport/tls/context.hpp"

namespace pitside::feed {

inline constexpr std::size_t max_symbols = 1024;
inline constexpr std::size_t max_symbol_size = 63;
inline constexpr std::size_t max_connections = 64;
inline constexpr std::size_t max_threads = 16;
inline constexpr std::size_t max_message_size = 16 << 20;

/// What to subscribe to. Without `depth`, a book stays `syncing`.
struct Channels {
    bool quotes = true;
    bool depth = true;
    bool trades = true;
};

struct RecordOptions {
    /// Empty for no recording. A name that ends in `.zst` is compressed.
    std::string path;
    /// A new file is begun after this many bytes of text, or this long. Zero is never.
    std::uint64_t rotate_size = 0;
    Duration rotate_every{};
};

struct Options {
    /// `binance`, `binance-futures`, `deribit`, `okx`, `kraken` or `pitside`; or `shm:NAME`, for what another process
    /// publishes.
    std::string venue;
    /// As the venue spells them, in any letter case. A live feed needs at least one; elsewhere none means all.
    std::vector<std::string> symbols;
    /// A recording to read in place of the network.
    std::string from;
    /// What errors call it, if not that.
    std::string from_name;
    /// Off for a recording that has been read before.
    bool warns = true;
    /// Where a venue says both when a change happened and when it was sent, the exchange time is the first.
    bool transaction_times = false;
    /// On a loop, it plays this many times as fast as it was recorded. Zero is as fast as it can be read.
    double speed = 0;

    /// The venue's WebSocket, or several with commas between, which connections and their attempts take in turn. Empty
    /// is its public address.
    std::string url;
    /// If set, it is asked where to go before each attempt to reconnect.
    std::function<std::string()> next_url;
    /// Where snapshots are fetched, if that is by HTTP. Empty is the host of `url`, or the public address.
    std::string rest_url;
    transport::TlsClientSettings tls;
    transport::SocketOptions socket;
    /// For a venue that needs a login. It is called for each connection.
    std::function<std::string()> token;
    /// They all carry the same stream, and the first copy of each message wins.
    std::size_t connections = 1;
    /// Symbols are dealt out to this many threads, each with its own connections, for their depth and trades. The
    /// listener is still called from the caller's loop, but `token` and `next_url` from those threads.
    std::size_t threads = 0;
    Channels channels;
    /// Levels on each side, where the venue gives a choice. It is rounded up to one that the venue offers.
    std::size_t depth = 1000;
    RecordOptions record;
    /// A name under which other processes can follow the feed, as `shm:NAME`.
    std::string publish;

    /// A listener that falls behind gets the newest quote, merged depth and a count of the trades that it missed.
    bool conflate = false;

    /// A book is stale while its updates arrive later than this, by the venue's clock against ours. Zero is off.
    Duration max_delay = std::chrono::seconds{2};
    /// A connection that brings no market data for this long is replaced. Zero is off.
    Duration max_silence = std::chrono::seconds{30};
    /// A connection that keeps losing the race, and by more than this, is replaced. Zero is off.
    Duration max_lag = std::chrono::milliseconds{50};

    /// How often shared memory is looked at. Zero is every turn, and the loop then never sleeps.
    Duration poll_interval = std::chrono::microseconds{200};
};

}  // namespace pitside::feed

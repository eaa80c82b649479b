#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pitside/model/ids.hpp"
#include "pitside/transport/io/address.hpp"
#include "pitside/transport/io/loop_settings.hpp"
#include "pitside/transport/io/socket.hpp"
#include "pitside/transport/server/proxies.hpp"
#include "pitside/venue/gateway/binance/options.hpp"
#include "pitside/venue/gateway/fix/options.hpp"
#include "pitside/venue/gateway/native/options.hpp"
#include "pitside/venue/history/options.hpp"
#include "pitside/venue/journal/options.hpp"
#include "pitside/venue/node/cluster_settings.hpp"

namespace pitside::venue {

constexpr std::string_view default_data_directory = "pitside-data";

/// Where in its data directory a front keeps each shard but the first.
[[nodiscard]] inline std::string shard_folder(std::size_t shard) { return "shard-" + std::to_string(shard); }

/// For `pitside sink`, which reads the same settings.
struct SinkSettings {
    std::string postgres;
    std::optional<transport::Address> metrics;
};

/// All that an operator can set for a node. settings.cpp names and bounds each part.
struct Config {
    std::string data{default_data_directory};
    /// An order script for an empty journal. Without one, it gets the sample markets.
    std::string setup;
    /// A saved answer of Binance's `exchangeInfo`, whose markets come before the script or take the sample's place.
    std::string markets_from;
    ShardId shard = 0;

    transport::Address listen{.port = 8080};
    /// Where the admin routes and metrics are, if not on the trading port.
    std::optional<transport::Address> admin_listen;
    /// Names that browsers may use for the venue, besides localhost and IP addresses.
    std::vector<std::string> allowed_hosts;
    std::string tls_cert;
    std::string tls_key;
    std::uint64_t max_connections = 16384;
    std::uint64_t connections_per_client = 256;
    std::vector<transport::Network> trusted_proxies;
    std::uint64_t max_held_bytes = 256 << 20;
    /// Where a cluster tells clients to find this node. By default, the address that it listens on.
    std::string advertise_url;

    EtcdSettings etcd;
    ClusterSettings cluster;

    /// Lets `Durability::sync` be used where it keeps nothing, as a cluster under test must.
    bool allow_tmpfs = false;
    JournalOptions journal;
    RetentionOptions retention;
    HistoryOptions history;
    KafkaOptions kafka;
    SinkSettings sink;
    /// An account's commands that are rejected or have no effect, at all gateways together. Zero is no limit.
    std::uint64_t rejections_per_second = 2000;
    NativeGatewayOptions native;
    BinanceGatewayOptions binance;
    FixGatewayOptions fix;
    transport::LoopSettings loop;
    transport::SocketOptions socket;
    bool spin = false;

    /// No setting, but what the machine allows the process, in bytes.
    std::uint64_t memory = UINT64_MAX;
};

}  // namespace pitside::venue

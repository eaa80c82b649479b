#include "pitside/venue/node/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "pitside/base/measure.hpp"
#include "pitside/base/text.hpp"
#include "pitside/transport/http/message.hpp"
#include "pitside/venue/cluster/operations.hpp"
#include "pitside/venue/history/postgres/store.hpp"

namespace pitside::venue {
namespace {

using transport::Address;

// Each kind of value has a parser: a function from text to a `Result`.

Result<std::string> path(std::string_view text) {
    if (text.empty()) return Error{"a path cannot be empty"};
    return std::string{text};
}

Result<std::vector<std::string>> host_names(std::string_view text) {
    std::vector<std::string> names;
    for (const std::string_view name : transport::split_items(text, ',')) {
        if (name.find_first_of(":/* ") != std::string_view::npos) {
            return Error{fmt::format("{} is not a bare host name, such as venue.example.org", quote(name))};
        }
        names.emplace_back(name);
    }
    return names;
}

Result<std::vector<transport::Network>> networks(std::string_view text) {
    std::vector<transport::Network> all;
    for (const std::string_view item : transport::split_items(text, ',')) {
        const auto network = transport::Network::parse(item);
        if (!network) return network.error();
        all.push_back(*network);
    }
    return all;
}

Result<std::string> user_name(std::string_view text) {
    if (text.find(':') != text.npos) return Error{"give the name alone; the password goes in --etcd-password-file"};
    if (text.empty() || text.size() > 255) return Error{"a user's name has 1 to 255 bytes"};
    return std::string{text};
}

Result<std::string> broker_list(std::string_view text) {
    std::string brokers;
    for (const std::string_view item : transport::split_items(text, ',')) {
        const auto broker = parse_host_and_port(item);
        if (!broker) return broker.error();
        brokers.append(brokers.empty() ? "" : ",").append(*broker);
    }
    if (brokers.empty()) return Error{"name at least one broker, such as 127.0.0.1:9092"};
    return brokers;
}

/// Shorter than Kafka allows, as it is part of a group's name.
Result<std::string> topic_name(std::string_view text) {
    if (is_plain_name(text, 200)) return std::string{text};
    return Error{fmt::format("{} is not 1 to 200 of A-Z a-z 0-9 . _ -", quote(text))};
}

/// No error quotes the text, which may hold a password.
Status assign_history_store(Config& config, std::string_view text) {
    if (equal_ignoring_case(text, "sqlite") || equal_ignoring_case(text, "off")) {
        config.history.store = equal_ignoring_case(text, "off") ? HistoryStore::off : HistoryStore::sqlite;
        return {};
    }
    if (!history::postgres::is_url(text)) return Error{"it is not one of sqlite, off, or a postgres:// URL"};
    const auto url = history::postgres::parse_url(text);
    if (!url) return url.error();
    config.history.store = HistoryStore::postgres;
    config.history.url = *url;
    return {};
}

/// The value is the word's place in the list.
template <class Value>
auto one_of(std::vector<std::string_view> words) {
    return [words = std::move(words)](std::string_view text) -> Result<Value> {
        std::string listed;
        for (std::size_t index = 0; index < words.size(); ++index) {
            if (equal_ignoring_case(text, words[index])) return static_cast<Value>(index);
            listed += fmt::format("{}{}", index == 0 ? "" : ", ", words[index]);
        }
        return Error{fmt::format("{} is not one of {}", quote(text), listed)};
    };
}

/// The bounds are text, so that an error can show them as a person would write them.
template <class Value>
auto between(Result<Value> (*parse)(std::string_view), std::string_view least, std::string_view most) {
    return [=](std::string_view text) -> Result<Value> {
        auto value = parse(text);
        if (!value || (*value >= *parse(least) && *value <= *parse(most))) return value;
        return Error{fmt::format("{} is not between {} and {}", quote(text), least, most)};
    };
}

auto count(std::string_view least, std::string_view most) { return between(parse_count, least, most); }
auto size(std::string_view least, std::string_view most) { return between(parse_size, least, most); }
auto duration(std::string_view least, std::string_view most) { return between(parse_duration, least, most); }
auto truth() { return one_of<bool>({"false", "true"}); }

// The parser's bounds keep these conversions exact.
template <class Target, class Value>
void convert(Target& target, const Value& value) {
    target = static_cast<Target>(value);
}

template <class Target, class Value>
void convert(std::optional<Target>& target, const Value& value) {
    convert(target.emplace(), value);
}

void convert(std::chrono::microseconds& target, Duration value) {
    target = std::chrono::ceil<std::chrono::microseconds>(value);
}

/// Assigns to the member that `members` lead to, from the `Config` down.
auto into(const auto& parse, auto... members) {
    return [parse = parse, members...](Config& config, std::string_view text) -> Status {
        const auto value = parse(text);
        if (!value) return value.error();
        convert((config.*....*members), *value);
        return {};
    };
}

std::vector<Setting> make_settings() {
    const auto journal = [](const auto& parse, auto member) { return into(parse, &Config::journal, member); };
    const auto retention = [](const auto& parse, auto member) { return into(parse, &Config::retention, member); };
    const auto history = [](const auto& parse, auto member) { return into(parse, &Config::history, member); };
    const auto kafka = [](const auto& parse, auto member) { return into(parse, &Config::kafka, member); };
    const auto native = [](const auto& parse, auto member) { return into(parse, &Config::native, member); };
    const auto fix = [](const auto& parse, auto member) { return into(parse, &Config::fix, member); };
    const auto etcd = [](const auto& parse, auto member) { return into(parse, &Config::etcd, member); };
    const auto cluster = [](const auto& parse, auto member) { return into(parse, &Config::cluster, member); };
    const auto binance = [](const auto& parse, auto member) { return into(parse, &Config::binance, member); };
    const auto loop = [](const auto& parse, auto member) { return into(parse, &Config::loop, member); };
    const auto socket = [](const auto& parse, auto member) { return into(parse, &Config::socket, member); };
    using transport::LoopSettings;
    using transport::SocketOptions;

    return {
        {"data", into(path, &Config::data), {"--data", "DIR", "The data directory (default: pitside-data)"}},
        {"setup",
         into(path, &Config::setup),
         {"--setup", "SCRIPT", "An order script to run on an empty journal, in place of the sample markets"}},
        {"markets_from",
         into(path, &Config::markets_from),
         {"--markets-from", "FILES",
          "Start an empty journal with the markets of saved Binance answers, with commas between: exchangeInfo, of "
          "spot or futures, and leverageBracket"}},
        {"shard",
         into(count("0", "255"), &Config::shard),
         {"--shard", "N", "Which of a venue's shards this is (default: 0; docs/shards.md)"}},
        {"listen",
         into(Address::parse, &Config::listen),
         {"--listen", "ADDR", "Where to listen; port 0 picks one (default: 127.0.0.1:8080)"}},
        {"admin_listen",
         into(Address::parse, &Config::admin_listen),
         {"--admin-listen", "ADDR", "Move the admin routes, admin logins and /metrics to this address"}},
        {"allowed_hosts",
         into(host_names, &Config::allowed_hosts),
         {"--allow-host", "NAME,...", "Names that the venue is reached by, besides localhost and IP addresses"}},
        {"max_connections", into(count("1", "1000000"), &Config::max_connections)},
        {"connections_per_client", into(count("1", "1000000"), &Config::connections_per_client)},
        {"trusted_proxies",
         into(networks, &Config::trusted_proxies),
         {"--trust-proxy", "IP[/BITS],...", "Proxies whose X-Forwarded-For names the client"}},
        {"max_held_bytes", into(size("4MiB", "1TiB"), &Config::max_held_bytes)},
        {"rejections_per_second", into(count("0", "100000000"), &Config::rejections_per_second)},
        {"advertise_url",
         into(parse_origin, &Config::advertise_url),
         {"--advertise-url", "URL", "Where a cluster tells clients to find this node, if not at --listen"}},
        {"tls.cert",
         into(path, &Config::tls_cert),
         {"--tls-cert", "FILE", "Serve TLS with this PEM certificate chain, read again on SIGHUP"}},
        {"tls.key", into(path, &Config::tls_key), {"--tls-key", "FILE", "Its PEM key"}},

        {"journal.durability",
         journal(one_of<Durability>({"sync", "none"}), &JournalOptions::durability),
         {"--durability", "sync|none", "Whether an answer waits for the disk (default: sync)"}},
        {"journal.allow_tmpfs", into(truth(), &Config::allow_tmpfs)},
        {"journal.segment_bytes", journal(size("16KiB", "1GiB"), &JournalOptions::segment_bytes)},
        {"journal.max_uncommitted_bytes", journal(size("64KiB", "256MiB"), &JournalOptions::max_uncommitted_bytes)},
        {"journal.wait_for_lone_writes", journal(truth(), &JournalOptions::wait_for_lone_writes)},
        {"journal.snapshot_bytes", retention(size("0", "1TiB"), &RetentionOptions::snapshot_bytes)},
        {"journal.old_segments",
         retention(one_of<OldSegments>({"archive", "delete"}), &RetentionOptions::old_segments)},
        {"journal.keep_archive", retention(duration("0s", "36500d"), &RetentionOptions::keep_archive)},
        {"journal.max_live_bytes", retention(size("0", "1024TiB"), &RetentionOptions::max_live_bytes)},

        {"history.store",
         assign_history_store,
         {"--history", "sqlite|off|URL",
          "Where closed orders and trades are kept; a URL is PostgreSQL's (default: sqlite)"}},
        {"history.filled_by_sink", history(truth(), &HistoryOptions::filled_by_sink)},
        {"history.tail_rows", history(count("16", "100000000"), &HistoryOptions::tail_rows)},
        {"history.cache_bytes", history(size("256KiB", "16GiB"), &HistoryOptions::cache_bytes)},
        {"history.backpressure_lag", history(count("1", "1000000000000"), &HistoryOptions::backpressure_lag)},
        {"history.backpressure_rate", history(count("0", "100000000"), &HistoryOptions::backpressure_rate)},
        {"history.keep", history(duration("0s", "36500d"), &HistoryOptions::keep)},
        {"history.query_timeout", history(duration("10ms", "1m"), &HistoryOptions::query_timeout)},

        {"kafka.brokers",
         kafka(broker_list, &KafkaOptions::brokers),
         {"--kafka", "HOST:PORT,...", "The Kafka that trades, order updates and transfers go to (docs/kafka.md)"}},
        {"kafka.topic",
         kafka(topic_name, &KafkaOptions::topic),
         {"--kafka-topic", "NAME", "Its topic (default: pitside)"}},
        {"kafka.properties_file",
         kafka(path, &KafkaOptions::properties_file),
         {"--kafka-properties", "FILE", "Lines of name=value for librdkafka, as for TLS and SASL"}},
        {"kafka.after_command", kafka(count("0", "1000000000000000000"), &KafkaOptions::after_command)},

        {"sink.postgres",
         into(history::postgres::parse_url, &Config::sink, &SinkSettings::postgres),
         {"--postgres", "URL", "The database to write to (docs/postgres.md)"}},
        {"sink.metrics",
         into(Address::parse, &Config::sink, &SinkSettings::metrics),
         {"--metrics", "ADDR", "Serve /metrics, /healthz and /readyz here"}},

        {"native.connection_rate", native(count("0", "100000000"), &NativeGatewayOptions::connection_rate)},
        {"native.account_rate", native(count("0", "100000000"), &NativeGatewayOptions::account_rate)},
        {"native.connections_per_account",
         native(count("1", "1000000"), &NativeGatewayOptions::connections_per_account)},
        {"native.login_timeout", native(duration("1ms", "1h"), &NativeGatewayOptions::login_timeout)},
        {"native.ping_interval", native(duration("10ms", "1h"), &NativeGatewayOptions::ping_interval)},
        {"native.session_timeout", native(duration("1ms", "30d"), &NativeGatewayOptions::session_timeout)},
        {"native.max_backlog_bytes", native(size("64KiB", "16GiB"), &NativeGatewayOptions::max_backlog_bytes)},
        {"native.total_backlog_bytes", native(size("64KiB", "1TiB"), &NativeGatewayOptions::total_backlog_bytes)},
        {"native.resume_bytes", native(size("16KiB", "16GiB"), &NativeGatewayOptions::resume_bytes)},

        {"fix.listen",
         fix(Address::parse, &FixGatewayOptions::listen),
         {"--fix-listen", "ADDR", "Take FIX 4.4 sessions here (docs/fix.md; default: only in a demo or a sandbox)"}},
        {"fix.max_connections", fix(count("1", "100000"), &FixGatewayOptions::max_connections)},
        {"fix.sessions_per_account", fix(count("1", "1000"), &FixGatewayOptions::sessions_per_account)},
        {"fix.max_backlog_bytes", fix(size("2MiB", "1GiB"), &FixGatewayOptions::max_backlog_bytes)},

        {"etcd.endpoints",
         etcd(parse_endpoints, &EtcdSettings::endpoints),
         {"--etcd", "URL,...", "The etcd that holds the cluster's view (docs/cluster.md)"}},
        {"etcd.ca_file",
         etcd(path, &EtcdSettings::ca_file),
         {"--etcd-ca-file", "FILE", "Trust these PEM certificates for etcd, in place of the system's"}},
        {"etcd.cert", etcd(path, &EtcdSettings::cert), {"--etcd-cert", "FILE", "Show etcd this PEM certificate"}},
        {"etcd.key", etcd(path, &EtcdSettings::key), {"--etcd-key", "FILE", "Its PEM key"}},
        {"etcd.user", etcd(user_name, &EtcdSettings::user), {"--etcd-user", "NAME", "Log in to etcd as this user"}},
        {"etcd.password_file",
         etcd(path, &EtcdSettings::password_file),
         {"--etcd-password-file", "FILE", "With the password in this file"}},

        {"cluster.name",
         cluster(operations::parse_name, &ClusterSettings::name),
         {"--cluster", "NAME", "The cluster's name in etcd"}},
        {"cluster.shards",
         cluster(parse_shards, &ClusterSettings::shards),
         {"--shards", "NAME,...", "Or be a front: follow these clusters, from shard 0 up, and serve them as one"}},
        {"cluster.node",
         cluster(operations::parse_name, &ClusterSettings::node),
         {"--name", "NAME", "This node's name in the cluster"}},
        {"cluster.follower",
         cluster(truth(), &ClusterSettings::follower),
         {"--follower", "", "Serve clients, but never lead, nor be waited for"}},
        {"cluster.secret_file",
         cluster(path, &ClusterSettings::secret_file),
         {"--secret-file", "FILE", "The secret by which the cluster's nodes know each other"}},
        {"cluster.peer_listen",
         cluster(Address::parse, &ClusterSettings::peer_listen),
         {"--peer-listen", "ADDR", "Where to listen for other nodes (default: a free port on 127.0.0.1)"}},
        {"cluster.peer_advertise",
         cluster(parse_host_and_port, &ClusterSettings::peer_advertise),
         {"--peer-advertise", "HOST:PORT", "Where they reach this one, if not at --peer-listen"}},
        {"cluster.peer_cert",
         cluster(path, &ClusterSettings::peer_cert),
         {"--peer-cert", "FILE", "Use TLS between nodes, with this PEM chain, read again on SIGHUP"}},
        {"cluster.peer_key", cluster(path, &ClusterSettings::peer_key), {"--peer-key", "FILE", "Its PEM key"}},
        {"cluster.peer_ca_file",
         cluster(path, &ClusterSettings::peer_ca_file),
         {"--peer-ca-file", "FILE", "Trust these PEM certificates for other nodes, in place of the system's"}},
        {"cluster.peer_timeout", cluster(duration("50ms", "1m"), &ClusterSettings::peer_timeout)},
        {"cluster.adrift_timeout", cluster(duration("100ms", "1h"), &ClusterSettings::adrift_timeout)},

        {"binance.strict", binance(truth(), &BinanceGatewayOptions::strict)},
        {"binance.rate_limits", binance(truth(), &BinanceGatewayOptions::rate_limits)},
        {"binance.weight_per_minute", binance(count("1", "1000000000000"), &BinanceGatewayOptions::weight_per_minute)},
        {"binance.orders_per_10s", binance(count("1", "1000000000000"), &BinanceGatewayOptions::orders_per_10s)},
        {"binance.orders_per_day", binance(count("1", "1000000000000"), &BinanceGatewayOptions::orders_per_day)},
        {"binance.max_backlog_bytes", binance(size("64KiB", "16GiB"), &BinanceGatewayOptions::max_backlog_bytes)},
        {"binance.total_backlog_bytes", binance(size("1MiB", "1TiB"), &BinanceGatewayOptions::total_backlog_bytes)},
        {"binance.answer_timeout", binance(duration("1ms", "4m"), &BinanceGatewayOptions::answer_timeout)},
        {"binance.listen_key_lifetime", binance(duration("1s", "30d"), &BinanceGatewayOptions::listen_key_lifetime)},

        {"loop.io",
         loop(transport::parse_backend, &LoopSettings::backend),
         {"--io", "auto|io_uring|epoll", "The loop's back end (default: auto)"}},
        {"loop.spin", into(truth(), &Config::spin), {"--spin", "", "Never sleep; for an isolated core"}},
        {"loop.cpu",
         loop(count("0", "1023"), &LoopSettings::cpu),
         {"--cpu", "N", "Pin the loop's thread to this core"}},
        {"loop.realtime_priority", loop(count("1", "99"), &LoopSettings::realtime_priority)},
        {"loop.lock_memory", loop(truth(), &LoopSettings::lock_memory)},
        {"loop.task_run",
         loop(one_of<transport::TaskRun>({"deferred", "cooperative", "interrupt"}), &LoopSettings::task_run)},
        {"loop.submission_entries", loop(count("1", "32768"), &LoopSettings::submission_entries)},
        {"loop.completion_entries", loop(count("1", "65536"), &LoopSettings::completion_entries)},
        {"loop.completion_batch", loop(count("1", "65536"), &LoopSettings::completion_batch)},
        {"loop.buffer_size", loop(size("1", "1GiB"), &LoopSettings::buffer_size)},
        {"loop.buffer_count", loop(count("1", "32768"), &LoopSettings::buffer_count)},
        {"loop.bytes_per_turn", loop(size("1", "1GiB"), &LoopSettings::bytes_per_turn)},

        {"socket.no_delay", socket(truth(), &SocketOptions::no_delay)},
        {"socket.receive_buffer", socket(size("0", "1GiB"), &SocketOptions::receive_buffer)},
        {"socket.send_buffer", socket(size("0", "1GiB"), &SocketOptions::send_buffer)},
        {"socket.busy_poll", socket(duration("0us", "1s"), &SocketOptions::busy_poll)},
    };
}

}  // namespace

std::span<const Setting> settings() {
    static const std::vector<Setting> all = make_settings();
    return all;
}

Status validate(const Config& config) {
    if (config.tls_cert.empty() != config.tls_key.empty()) return Error{"TLS needs both a certificate and a key"};
    if (Status valid = validate_node(config.etcd, config.cluster); !valid) return valid;
    if (config.shard != 0 && !config.cluster.shards.empty()) return Error{"a front has every shard, so no --shard"};
    if (!config.etcd.endpoints.empty() && config.journal.durability == Durability::none) {
        return Error{
            "--durability none cannot go with --etcd: a member that restarts must still hold what it confirmed"};
    }
    if (config.history.filled_by_sink && config.history.store != HistoryStore::postgres) {
        return Error{"history.filled_by_sink needs --history with the URL of the sink's database"};
    }
    if (config.history.keep != Duration{} && config.history.store == HistoryStore::postgres) {
        return Error{"history.keep prunes only a SQLite store, and --history names a PostgreSQL database"};
    }
    return transport::validate(config.loop);
}

}  // namespace pitside::venue

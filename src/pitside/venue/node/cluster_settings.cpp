#include "pitside/venue/node/cluster_settings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pitside/base/text.hpp"
#include "pitside/transport/http/message.hpp"
#include "pitside/transport/http/url.hpp"
#include "pitside/venue/cluster/etcd/options.hpp"
#include "pitside/venue/cluster/operations.hpp"

namespace pitside::venue {
namespace {

constexpr std::size_t max_origin_size = 255;

Status validate_etcd_login(const EtcdSettings& etcd) {
    if (etcd.cert.empty() != etcd.key.empty()) return Error{"--etcd-cert and --etcd-key go together"};
    if (etcd.user.empty() != etcd.password_file.empty()) {
        return Error{"--etcd-user and --etcd-password-file go together"};
    }
    const auto plain = std::ranges::find_if(etcd.endpoints, [](const auto& url) { return url.starts_with("http:"); });
    if (plain == etcd.endpoints.end() || (etcd.ca_file.empty() && etcd.cert.empty())) return {};
    return Error{fmt::format("--etcd: {} would not use the certificates given for etcd; write https://", *plain)};
}

Status validate_peer_link(const ClusterSettings& cluster) {
    if (cluster.peer_cert.empty() != cluster.peer_key.empty()) return Error{"--peer-cert and --peer-key go together"};
    if (cluster.peer_cert.empty() && !cluster.peer_ca_file.empty()) {
        return Error{"--peer-ca-file needs --peer-cert and --peer-key, on every node"};
    }
    if (cluster.peer_listen.ip == decltype(cluster.peer_listen.ip){} && cluster.peer_advertise.empty()) {
        return Error{fmt::format("other nodes cannot connect to {}: give --peer-advertise HOST:PORT as well",
                                 to_string(cluster.peer_listen))};
    }
    if (cluster.adrift_timeout >= 2 * cluster.peer_timeout) return {};
    return Error{"cluster.adrift_timeout must be at least twice cluster.peer_timeout, to outlast a failover"};
}

}  // namespace

Result<std::string> parse_origin(std::string_view text) {
    // Url::parse would quote it.
    if (text.find('@') != text.npos) return Error{"a URL here cannot hold a user or a password"};
    if (text.size() > max_origin_size) return Error{fmt::format("a URL here has at most {} bytes", max_origin_size)};
    const auto url = transport::Url::parse(text);
    if (!url) return url.error();
    if (url->target != "/")
        return Error{fmt::format("the URL {} has a path; give the host and port alone", quote(text))};
    return fmt::format("{}://{}", url->tls ? "https" : "http", url->authority());
}

Result<std::vector<std::string>> parse_endpoints(std::string_view text) {
    std::vector<std::string> endpoints;
    for (const std::string_view item : transport::split_items(text, ',')) {
        auto url = parse_origin(fmt::format("{}{}", item.find("://") == item.npos ? "http://" : "", item));
        if (!url) return url.error();
        endpoints.push_back(*std::move(url));
    }
    if (!endpoints.empty() && endpoints.size() <= etcd::max_endpoints) return endpoints;
    return Error{fmt::format("give 1 to {} URLs, such as http://127.0.0.1:2379", etcd::max_endpoints)};
}

Result<std::vector<std::string>> parse_shards(std::string_view text) {
    // A shard's number is its place in the list, so a gap must not be passed over.
    const std::size_t count = static_cast<std::size_t>(std::ranges::count(text, ',')) + 1;
    const auto items = transport::split_items(text, ',');
    if (items.size() != count || count < 2 || count > ClusterSettings::max_shards) {
        return Error{fmt::format("give the names of 2 to {} clusters, from shard 0 up, such as main,second",
                                 ClusterSettings::max_shards)};
    }
    for (const std::string_view item : items) {
        if (const auto name = operations::parse_name(item); !name) return name.error();
        if (std::ranges::count(items, item) > 1) return Error{fmt::format("{} is named twice", item)};
    }
    return std::vector<std::string>{items.begin(), items.end()};
}

Result<std::string> parse_host_and_port(std::string_view text) {
    const auto url = transport::Url::parse(fmt::format("http://{}", text));
    if (url && text.size() <= max_origin_size && url->target == "/" && text.ends_with(fmt::format(":{}", url->port))) {
        return std::string{text};
    }
    return Error{fmt::format("{} is not HOST:PORT, such as n1.example.org:7000", quote(text))};
}

Status validate_store(const EtcdSettings& etcd, const ClusterSettings& cluster) {
    if (etcd.endpoints.empty()) return Error{"a cluster needs --etcd URL, or endpoints under [etcd] in --config"};
    if (cluster.name.empty()) return Error{"--etcd needs --cluster NAME, or name under [cluster] in --config"};
    return validate_etcd_login(etcd);
}

Status validate_node(const EtcdSettings& etcd, const ClusterSettings& cluster) {
    const bool alone = etcd.endpoints.empty() && cluster.name.empty() && cluster.node.empty() && !cluster.follower &&
                       cluster.secret_file.empty() && cluster.shards.empty();
    if (alone) return {};
    ClusterSettings joined = cluster;
    if (!cluster.shards.empty()) {
        if (!cluster.name.empty()) return Error{"--shards takes the place of --cluster: give only one of them"};
        joined.name = cluster.shards.front();
    }
    if (Status valid = validate_store(etcd, joined); !valid) return valid;
    if (cluster.node.empty()) return Error{"--etcd needs --name NAME, this node's own"};
    if (cluster.secret_file.empty())
        return Error{"--etcd needs --secret-file FILE, as given to `pitside cluster init`"};
    return validate_peer_link(cluster);
}

}  // namespace pitside::venue

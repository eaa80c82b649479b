#include "pitside/venue/node/joining.hpp"

#include "pitside/base/log.hpp"
#include "pitside/venue/node/secret_files.hpp"

namespace pitside::venue {

std::unique_ptr<etcd::Store> open_view_store(transport::Loop& loop, const Config& config) {
    const EtcdSettings& given = config.etcd;
    // libcurl would read them only when it connects, and a bad file would then look like an etcd that is down.
    if (!given.ca_file.empty() || !given.cert.empty()) {
        transport::TlsClientContext::create(
            {.ca_file = given.ca_file, .certificate_file = given.cert, .key_file = given.key})
            .or_throw<BadInput>();
    }
    etcd::Options options{given.endpoints, {given.ca_file, given.cert, given.key}, given.user};
    if (!given.user.empty()) options.password = read_password(given.password_file).or_throw<BadInput>();
    return std::make_unique<etcd::Store>(loop, std::move(options), config.cluster.name);
}

std::vector<std::unique_ptr<etcd::Store>> open_view_stores(transport::Loop& loop, const Config& config) {
    std::vector<std::unique_ptr<etcd::Store>> stores;
    if (!config.cluster.name.empty()) stores.push_back(open_view_store(loop, config));
    Config of_shard = config;
    for (const std::string& name : config.cluster.shards) {
        of_shard.cluster.name = name;
        stores.push_back(open_view_store(loop, of_shard));
    }
    return stores;
}

ClusterOptions cluster_options(const Config& config, ViewStore& store) {
    const ClusterSettings& given = config.cluster;
    ClusterOptions options{.store = &store,
                           .name = given.node,
                           .follower = given.follower || !given.shards.empty(),
                           .secret = read_cluster_secret(given.secret_file).or_throw<BadInput>(),
                           .peer_listen = given.peer_listen,
                           .peer_advertise = given.peer_advertise};
    options.peer_timeout = given.peer_timeout;
    options.adrift_timeout = given.adrift_timeout;
    if (!given.peer_cert.empty()) {
        options.tls_server =
            transport::TlsServerContext::create({given.peer_cert, given.peer_key}).or_throw<BadInput>();
        options.tls_client = transport::TlsClientContext::create({.ca_file = given.peer_ca_file}).or_throw<BadInput>();
    }
    return options;
}

void reload_peer_certificate(ClusterOptions& options) {
    if (!options.tls_server) return;
    const Status reloaded = options.tls_server->reload();
    if (reloaded) return log::info("read the peer certificate again");
    log::error(reloaded.error().message + "; the old peer certificate stays in use");
}

}  // namespace pitside::venue

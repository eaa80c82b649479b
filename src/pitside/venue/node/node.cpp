#include "pitside/venue/node/node.hpp"

#include <fmt/core.h>

#include "pitside/base/log.hpp"
#include "pitside/venue/gateway/access.hpp"
#include "pitside/venue/gateway/admin/caller.hpp"
#include "pitside/venue/gateway/fix/gateway.hpp"
#include "pitside/venue/gateway/origin.hpp"
#include "pitside/venue/node/credentials.hpp"
#include "pitside/venue/node/gateways.hpp"
#include "pitside/venue/node/setup.hpp"

namespace pitside::venue {
namespace {

using namespace std::chrono_literals;
using transport::HttpResponse;
using transport::ServerRequest;

/// How long a stopping node waits for its last answers and goodbyes to get out.
constexpr Duration goodbye_time = 200ms;

/// And for history to store the last commands. What it does not manage is stored after the next start.
constexpr Duration history_time = 1s;

constexpr std::size_t connections_for_the_operator = 32;

bool is_for_the_operator(const transport::HttpRequest& request) noexcept {
    const std::string_view path = request.path();
    return path == "/healthz" || path == "/readyz" || path == "/metrics" || path.starts_with(admin_prefix);
}

std::vector<ServedShard*> served_by(std::list<ShardCopy>& copies) {
    std::vector<ServedShard*> served;
    served.reserve(copies.size());
    for (ShardCopy& copy : copies) served.push_back(&copy.served());
    return served;
}

std::optional<transport::TlsServerContext> load_tls(const Config& config) {
    if (config.tls_cert.empty()) return std::nullopt;
    return transport::TlsServerContext::create({config.tls_cert, config.tls_key}).or_throw<BadInput>();
}

/// An address that stands for every interface is no place to connect to.
transport::Address reachable(transport::Address address) {
    if (address.ip != decltype(address.ip){}) return address;
    return *transport::Address::from_ip(address.ipv6 ? "::1" : "127.0.0.1", address.port);
}

HttpResponse readiness(const ServedShard& shard) {
    if (const std::string trouble = shard.trouble(); !trouble.empty()) {
        return HttpResponse::text(503, fmt::format("this node does not follow its cluster: {}\n", trouble));
    }
    switch (shard.sequencer().refusal()) {
    case SubmitError::disk_full: return HttpResponse::text(503, fmt::format("{}\n", disk_full_text));
    case SubmitError::stopped: return HttpResponse::text(503, "the venue is stopping\n");
    default: return HttpResponse::text(200, "ready\n");
    }
}

/// A front that was taken out of service for one shard's sake would stop the others' trading too.
HttpResponse readiness(const Shards& shards) {
    if (!shards.are_several()) return readiness(shards.home());
    HttpResponse all = HttpResponse::text(503, "");
    for (const ServedShard* const shard : shards) {
        const HttpResponse one = readiness(*shard);
        all.status = std::min(all.status, one.status);
        all.body += fmt::format("shard {}: {}", shard->number(), one.body);
    }
    return all;
}

}  // namespace

Node::Node(transport::Loop& loop, const Config& config, Hooks hooks)
    : loop_{loop},
      hooks_{std::move(hooks)},
      tls_{load_tls(config)},
      copies_{make_copies(config)},
      home_{copies_.front()},
      disk_{loop, config},
      shards_{served_by(copies_)},
      relay_{loop, shards_},
      transfer_service_{loop, shards_},
      freezes_{loop, shards_},
      keyring_{sequencer(), home_.secrets()},
      sessions_{loop, sequencer(), config.native.session_timeout},
      market_data_{shards_},
      thread_shares_{loop, shards_, config.rejections_per_second},
      services_{loop,         shards_,           keyring_,       sessions_,
                market_data_, transfer_service_, thread_shares_, {shards_, hooks_.clock}},
      gateways_{make_gateways(services_, config, hooks_.mode, disk_.status(), tls_)},
      trading_port_{listen(config.listen, config)},
      admin_port_{config.admin_listen ? listen(*config.admin_listen, config) : nullptr},
      stop_timer_{loop, [this] { end_once_clients_left(); }} {
    for (const GatewayFactory& make : hooks_.gateways) gateways_.push_back(make(services_));
    const std::string& advertised = config.advertise_url;
    for (ShardCopy& copy : copies_) {
        if (hooks_.take_readers) hooks_.take_readers(copy.served().sequencer().readers());
        copy.open(advertised.empty() ? url_of(reachable(trading_port_->address())) : advertised);
    }
    sessions_.adopt_all();
    for (const auto& gateway : gateways_) gateway->open();
    freezes_.open();
    for (const std::string& file : {config.markets_from, config.setup}) {
        if (!file.empty() && !ran_setup_ && !hooks_.cluster) log::info(file + " was not run: the journal is not empty");
    }

    add_routes(*trading_port_);
    if (admin_port_) {
        add_routes(*admin_port_);
        log::info("the admin port is " + url_of(admin_port_->address()));
    }
    // A full disk must not keep the venue from serving what it has.
    const Status announced = write_address(home_.data(), local_admin_url());
    if (!announced) log::warning(announced.error().message + "; client commands will need --url");
}

Node::~Node() { remove_address(home_.data()); }

std::string Node::url() const { return url_of(trading_port_->address()); }

std::string Node::local_url() const { return url_of(reachable(trading_port_->address())); }

std::string Node::local_admin_url() const {
    return admin_port_ ? url_of(reachable(admin_port_->address())) : local_url();
}

std::optional<transport::Address> Node::fix_address() const { return find_gateway<FixGateway>()->address(); }

std::optional<transport::Address> Node::local_fix_address() const {
    const auto address = fix_address();
    return address ? std::optional{reachable(*address)} : std::nullopt;
}

void Node::reload_certificate() {
    if (!tls_) return;
    if (const Status reloaded = tls_->reload()) {
        log::info("read the TLS certificate again");
    } else {
        log::error(reloaded.error().message + "; the old certificate stays in use");
    }
}

void Node::stop() {
    if (std::exchange(stopping_, true)) return;
    for (const auto& gateway : gateways_) gateway->stop();
    for (const ServedShard* const shard : shards_) {
        shard->sequencer().stop([this] {
            if (++stopped_shards_ == copies_.size()) close_ports();
        });
    }
}

void Node::on_clock_step(Timestamp from, Timestamp to) {
    for (const auto& gateway : gateways_) gateway->on_clock_step(from, to);
}

std::list<ShardCopy> Node::make_copies(const Config& config) {
    ShardCopy::Owner& owner = *this;
    ShardCopy::Options options{.reader_threads = !hooks_.take_readers,
                               .setup =
                                   [this, config] {
                                       ran_setup_ = true;
                                       return translate_setup(scripts_for(config, hooks_.setup), loop_.wall_time());
                                   },
                               .cluster = hooks_.cluster,
                               .uptime = hooks_.uptime,
                               .clock = hooks_.clock,
                               .memory = config.memory};
    std::list<ShardCopy> copies;
    copies.emplace_back(loop_, config, options, owner);
    Config further = config;
    for (ViewStore* const store : hooks_.further_shards) {
        further.data = config.data + '/' + shard_folder(++further.shard);
        options.cluster.value().store = store;
        // Nobody calls a follower.
        options.cluster->peer_listen.port = 0;
        copies.emplace_back(loop_, further, options, owner);
    }
    return copies;
}

void Node::close_ports() {
    for (auto* const server : {trading_port_.get(), admin_port_.get()}) {
        if (server != nullptr) server->shut_down(transport::CloseCode::going_away, "the venue is stopping");
    }
    stopped_at_ = loop_.now();
    end_once_clients_left();
}

void Node::end_once_clients_left() {
    const bool all_left = trading_port_->connection_count() == 0 && admin_server().connection_count() == 0;
    bool all_stored = true;
    for (ShardCopy& copy : copies_) all_stored = copy.wind_up() && all_stored;
    const Duration waited = loop_.now() - stopped_at_;
    if ((all_left || waited >= goodbye_time) && (all_stored || waited >= history_time)) return hooks_.on_ended({});
    stop_timer_.start_after(1ms);
}

void Node::on_applied(const ServedShard& shard, const Command& command, Outcome outcome, const Effects& effects) {
    keyring_.on_applied(effects);
    market_data_.of(shard).on_applied(effects);
    for (const auto& gateway : gateways_) gateway->on_applied(shard, command, outcome, effects);
    if (is_home(shard)) sessions_.on_applied(command, outcome);
    if (shards_.are_several()) freezes_.on_applied(shard, effects);
    thread_shares_.on_applied(shard, command, outcome, effects);
}

void Node::on_batch_end(const ServedShard& shard) {
    thread_shares_.settle(shard);
    for (const auto& gateway : gateways_) gateway->on_batch_end(shard);
    if (!shards_.are_several()) return;
    relay_.review();
    transfer_service_.review();
}

void Node::on_room_changed(const ServedShard& shard) {
    thread_shares_.settle(shard);
    for (const auto& gateway : gateways_) gateway->on_room_changed(shard);
    if (is_home(shard)) sessions_.catch_up();
    if (!shards_.are_several()) return;
    relay_.review();
    const std::string trouble = shard.trouble();
    if (!trouble.empty()) log::warning(fmt::format("shard {} is out of reach: {}", shard.number(), trouble));
}

/// A front goes on for as long as it has any shard left.
void Node::on_halt(const ServedShard& shard, const Error& error) {
    if (++halted_shards_ == copies_.size()) return hooks_.on_ended(error);
    log::error(fmt::format("shard {} is not served until this node is started again", shard.number()));
    on_room_changed(shard);
}

void Node::on_restart_due() {
    wants_restart_ = !stopping_;
    hooks_.on_ended({});
}

std::shared_ptr<transport::Server> Node::listen(const transport::Address& address, const Config& config) {
    const transport::ServerOptions options{
        .address = address,
        .socket = config.socket,
        .tls = tls_,
        .max_connections = config.max_connections,
        .max_held_bytes = config.max_held_bytes,
        .screen = OriginCheck{config.allowed_hosts, address.is_loopback(), tls_.has_value()},
        .connections_per_client = config.connections_per_client,
        .reserved_connections = connections_for_the_operator,
        .may_use_reserve = is_for_the_operator,
        .trusted_proxies = config.trusted_proxies};
    if (!address.is_loopback() && !tls_) log::warning(to_string(address) + " is open to the network without TLS");
    if (hooks_.listen) return hooks_.listen(options);
    return transport::Server::listen(loop_, options).or_throw();
}

std::string Node::url_of(const transport::Address& address) const {
    return fmt::format("{}://{}", tls_ ? "https" : "http", to_string(address));
}

void Node::add_routes(transport::Server& server) {
    const auto get = [&server](const char* path, auto answer) {
        server.route("GET", path,
                     [&server, answer](const ServerRequest& request) { server.respond(request.id, answer()); });
    };
    serve_page(server, hooks_.page);
    get("/healthz", [] { return HttpResponse::text(200, "ok\n"); });
    get("/readyz", [this] { return readiness(shards_); });

    const bool for_admin = &server == &admin_server();
    for (const auto& gateway : gateways_) gateway->serve_on({server, for_admin});
    if (!for_admin) return;
    server.route("GET", "/metrics", [this, &server](const ServerRequest& request) {
        const bool fine = request.query() == "buckets=fine";
        server.respond(request.id, {200,
                                    {{"Content-Type", "text/plain; version=0.0.4; charset=utf-8"}},
                                    metrics(fine ? MetricsPage::Buckets::fine : MetricsPage::Buckets::shared)});
    });
}

std::string Node::metrics(MetricsPage::Buckets buckets) const {
    MetricsPage page{buckets};
    std::size_t number = 0;
    for (const ShardCopy& copy : copies_) {
        if (shards_.are_several()) page.label_all({"shard", std::to_string(number++)});
        copy.report(page);
    }
    page.label_all({});
    disk_.report(page);
    for (const auto& gateway : gateways_) gateway->report(page);
    thread_shares_.report(page);
    trading_port_->report(page);
    loop_.report(page);
    return page.text();
}

}  // namespace pitside::venue

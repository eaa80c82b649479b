#include "pitside/venue/node/node.hpp"

#include <fmt/core.h>

#include "pitside/base/log.hpp"
#include "pitside/venue/cluster/membership.hpp"
#include "pitside/venue/gateway/origin.hpp"
#include "pitside/venue/history/history.hpp"
#include "pitside/venue/history/sqlite/store.hpp"
#include "pitside/venue/node/credentials.hpp"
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

std::unique_ptr<History> make_history(transport::Loop& loop, Sequencer& sequencer, const DataDirectory& data,
                                      const HistoryOptions& options) {
    if (options.store == HistoryStore::off) return nullptr;
    namespace sqlite = history::sqlite;
    return std::make_unique<History>(loop, sequencer,
                                     sqlite::store_at(data.path(sqlite::file_name), options.forgetting), options);
}

Sequencer::HistoryFile history_file(const DataDirectory& data, const HistoryOptions& options) {
    namespace sqlite = history::sqlite;
    Sequencer::HistoryFile file{std::string{sqlite::file_name}};
    if (options.store == HistoryStore::off) return file;
    file.copy = [path = data.path(file.name)](const std::string& to, const std::function<bool()>& wanted) {
        return sqlite::copy_store(path, to, [wanted] { return !wanted(); });
    };
    return file;
}

/// A member that made a new one would hand it to the whole cluster as soon as it led, and no key would work.
auth::MasterSecret open_secret(const DataDirectory& data, transport::Loop& loop) {
    if (!data.open(data.path(member_file), {})) return read_or_make_secret(data, loop).or_throw();
    const auto secret = read_secret(data);
    if (!secret) throw BadInput{secret.error().message + "; copy that file from another node of the cluster"};
    return *secret;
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

HttpResponse readiness(const Sequencer& sequencer) {
    if (const std::string trouble = sequencer.standing().trouble; !trouble.empty()) {
        return HttpResponse::text(503, fmt::format("this node does not follow its cluster: {}\n", trouble));
    }
    switch (sequencer.refusal()) {
    case Refusal::disk_full: return HttpResponse::text(503, fmt::format("{}\n", disk_full_text));
    case Refusal::stopped: return HttpResponse::text(503, "the venue is stopping\n");
    default: return HttpResponse::text(200, "ready\n");
    }
}

}  // namespace

Node::Node(transport::Loop& loop, const Config& config, Hooks hooks)
    : loop_{loop},
      hooks_{std::move(hooks)},
      tls_{load_tls(config)},
      data_{loop.disk(), config.data},
      sequencer_{
          loop,
          {.data = config.data,
           .journal = config.journal,
           .retention = config.retention,
           .reader_threads = !hooks_.take_readers,
           .shard = config.shard,
           .setup = [this, config] { return translate_setup(scripts_for(config, hooks_.setup), loop_.wall_time()); },
           .cluster = hooks_.cluster,
           .history = history_file(data_, config.history)}},
      master_{open_secret(data_, loop)},
      history_{make_history(loop, sequencer_, data_, config.history)},
      native_{loop, sequencer_, history_.get(), master_, config.native},
      binance_{loop, sequencer_, history_.get(), master_, config.binance},
      trading_port_{listen(config.listen, config)},
      admin_port_{config.admin_listen ? listen(*config.admin_listen, config) : nullptr},
      admin_{loop, sequencer_, master_, admin_server(), hooks_.practice},
      stop_timer_{loop, [this] { end_once_clients_left(); }} {
    if (hooks_.take_readers) hooks_.take_readers(sequencer_.readers());
    const std::string& advertised = config.advertise_url;
    sequencer_.open(*this, advertised.empty() ? url_of(reachable(trading_port_->address())) : advertised);
    trading_metrics_ = {};
    native_.open();

    add_routes(*trading_port_);
    if (admin_port_) {
        add_routes(*admin_port_);
        log::info("the admin port is " + url_of(admin_port_->address()));
    }
    // A full disk must not keep the venue from serving what it has.
    const Status announced = write_address(data_, local_admin_url());
    if (!announced) log::warning(announced.error().message + "; client commands will need --url");
}

Node::~Node() { remove_address(data_); }

std::string Node::url() const { return url_of(trading_port_->address()); }

std::string Node::local_url() const { return url_of(reachable(trading_port_->address())); }

std::string Node::local_admin_url() const {
    return admin_port_ ? url_of(reachable(admin_port_->address())) : local_url();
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
    sequencer_.stop([this] {
        for (auto* const server : {trading_port_.get(), admin_port_.get()}) {
            if (server != nullptr) server->shut_down(transport::CloseCode::going_away, "the venue is stopping");
        }
        stopped_at_ = loop_.now();
        end_once_clients_left();
    });
}

void Node::end_once_clients_left() {
    const bool all_left = trading_port_->connection_count() == 0 && admin_server().connection_count() == 0;
    const bool all_stored = !history_ || history_->wind_up();
    const Duration waited = loop_.now() - stopped_at_;
    if ((all_left || waited >= goodbye_time) && (all_stored || waited >= history_time)) return hooks_.on_ended({});
    stop_timer_.start_after(1ms);
}

void Node::on_applied(const Command& command, Outcome outcome, std::span<const Event> events) {
    native_.on_applied(command, outcome, events);
    binance_.on_applied(command, events);
    if (history_) history_->on_applied(command.seq, events);
    trading_metrics_.count(outcome, events);
}

void Node::on_batch_end() {
    native_.on_batch_end();
    binance_.on_batch_end();
}

void Node::on_room_changed() {
    native_.on_room_changed();
    binance_.on_room_changed();
    admin_.on_room_changed();
}

void Node::on_restart_due() {
    wants_restart_ = !stopping_;
    hooks_.on_ended({});
}

Status Node::adopt_master_secret(std::string_view text) {
    if (text == master_.to_text()) return {};
    const auto secret = auth::MasterSecret::from_text(text.substr(0, text.find('\n')));
    if (!secret) return Error{"the primary's master secret cannot be read: " + secret.error().message};
    master_ = *secret;
    return write_secret(data_, master_);
}

std::shared_ptr<transport::Server> Node::listen(const transport::Address& address, const Config& config) {
    const transport::ServerOptions options{
        .address = address,
        .socket = config.socket,
        .tls = tls_,
        .max_connections = config.max_connections,
        .max_held_bytes = config.max_held_bytes,
        .screen = OriginCheck{config.allowed_hosts, address.is_loopback(), tls_.has_value()}};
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
    get("/readyz", [this] { return readiness(sequencer_); });

    const bool for_admin = &server == &admin_server();
    native_.serve_on(server, for_admin ? AdminAccess::allowed : AdminAccess::refused);
    binance_.serve_on(server);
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
    trading_metrics_.report(page, sequencer_.core());
    sequencer_.report(page);
    if (history_) history_->report(page);
    native_.report(page);
    binance_.report(page);
    trading_port_->report(page);
    loop_.report(page);
    return page.text();
}

}  // namespace pitside::venue

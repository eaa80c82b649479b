// Receive-to-book latency while N connections race over TLS, beside a client that only receives.

#include <fmt/core.h>

#include <atomic>
#include <future>
#include <random>
#include <thread>

#include "pitside/trader/feed/feed.hpp"
#include "pitside/transport/server/server.hpp"
#include "pitside/transport/websocket/client_pool.hpp"

#include "bench/feed/parts.hpp"
#include "tests/support/certificates.hpp"
#include "tests/support/environment.hpp"

namespace pitside::bench {
namespace {

using namespace std::chrono_literals;
using namespace transport;

constexpr Duration update_period = 1ms;
constexpr std::uint64_t warm_up = 100;
constexpr int book_depth = 500;

/// A Binance stream on a thread of its own. Once every connection has subscribed, it sends each update to all of them
/// when it is due, whatever the client is doing.
class StandIn final : WebSocketHandler {
public:
    StandIn(const test::CertificateFiles& files, std::size_t connections, std::uint64_t updates)
        : connections_{connections},
          updates_{updates},
          thread_{[this, &files](const std::stop_token& stop) { run(files, stop); }} {
        url_ = listening_.get_future().get();
    }

    [[nodiscard]] const std::string& url() const noexcept { return url_; }
    [[nodiscard]] Instant due(std::uint64_t update) const noexcept {
        return start_.load() + static_cast<int>(update) * update_period;
    }

private:
    static std::string level(int ticks, unsigned qty) {
        return fmt::format(R"(["{:.8f}","{}.12500000"])", 64000 + ticks / 100.0, qty);
    }

    static std::string snapshot() {
        std::string bids = level(-1, 1);
        std::string asks = level(1, 1);
        for (int rank = 2; rank <= book_depth; ++rank) {
            bids += ',' + level(-rank, 1);
            asks += ',' + level(rank, 1);
        }
        return fmt::format(R"({{"lastUpdateId":0,"bids":[{}],"asks":[{}]}})", bids, asks);
    }

    /// Four levels near the top, of which one is removed.
    std::string update(std::uint64_t id) {
        const auto near = [&] { return 1 + static_cast<int>(random_() % 50); };
        return fmt::format(
            R"({{"stream":"btcusdt@depth@100ms","data":{{"e":"depthUpdate","E":{},"s":"BTCUSDT","U":{},"u":{},)"
            R"("b":[{},["{:.8f}","0.00000000"]],"a":[{},{}]}}}})",
            std::chrono::system_clock::now().time_since_epoch() / 1ms, id, id, level(-near(), near()),
            64000 - near() / 100.0, level(near(), near()), level(near(), near()));
    }

    void on_message(ConnectionId connection, const Message& /*subscription*/) override {
        static_cast<void>(server_->send_text(connection, R"({"result":null,"id":1})"));
        readers_.push_back(connection);
        if (readers_.size() == connections_) start_ = std::chrono::steady_clock::now() + 50ms;
    }

    void run(const test::CertificateFiles& files, const std::stop_token& stop) {
        const auto loop = make_loop().or_throw();
        const auto server =
            Server::listen(*loop, {.address = Address::parse("127.0.0.1:0").or_throw(),
                                   .tls = TlsServerContext::create({files.certificate, files.key}).or_throw()})
                .or_throw();
        server_ = server.get();
        server->route("GET", "/stream", [&](const ServerRequest& request) { server->accept(request.id, *this); });
        server->route("GET", "/api/v3/depth", [&](const ServerRequest& request) {
            server->respond(request.id, HttpResponse::json(200, snapshot()));
        });
        listening_.set_value(fmt::format("wss://{}/stream", to_string(server->address())));
        for (std::uint64_t next = 1; !stop.stop_requested();) {
            const bool sending = readers_.size() == connections_ && next <= updates_;
            if (sending && loop->now() >= due(next)) {
                // Each connection is first in turn.
                std::ranges::rotate(readers_, readers_.begin() + 1);
                server->broadcast(readers_, MessageType::text, as_bytes(update(next++)),
                                  [](ConnectionId, SendResult) {});
                loop->flush();
            } else {
                loop->poll(Wait::block, sending ? due(next) - loop->now() : 5ms);
            }
        }
    }

    std::size_t connections_;
    std::uint64_t updates_;
    std::mt19937 random_{1};
    Server* server_ = nullptr;
    std::vector<ConnectionId> readers_;
    std::atomic<Instant> start_;
    std::promise<std::string> listening_;
    std::string url_;
    std::jthread thread_;
};

struct Latencies {
    /// From the kernel's receipt of the winning copy, and from when the update was due to be sent.
    Histogram from_arrival;
    Histogram from_due;
};

/// One client's run against a new stand-in.
class Heat final : feed::Listener, WebSocketHandler {
public:
    Heat(test::CertificateAuthority& authority, std::size_t connections, std::uint64_t updates)
        : files_{authority.issue()},
          tls_{.ca_file = authority.ca_file()},
          connections_{connections},
          updates_{updates} {}

    Latencies with_feed() {
        const auto source = feed::open(*loop_,
                                       {.venue = "binance",
                                        .symbols = {"BTCUSDT"},
                                        .url = stand_in_.url(),
                                        .tls = tls_,
                                        .socket = {.arrival_times = true},
                                        .connections = connections_},
                                       *this)
                                .or_throw();
        finish();
        if (source->counters().resyncs != 0 || source->counters().updates != updates_)
            throw std::runtime_error{"the feed lost updates"};
        return latencies_;
    }

    Latencies with_bare_client() {
        pool_.emplace(*loop_);
        const DialOptions dial{.socket = {.arrival_times = true}, .tls = TlsClientContext::create(tls_).or_throw()};
        brought_.resize(connections_);
        for (std::size_t index = 0; index < connections_; ++index)
            pool_->connect(Url::parse(stand_in_.url()).or_throw(), *this, {.dial = dial});
        finish();
        return latencies_;
    }

private:
    void finish() {
        if (!loop_->run_until([&] { return newest_ == updates_; }, 60s, Wait::spin))
            throw std::runtime_error{"the stream stopped"};
    }

    void note(std::uint64_t update) {
        newest_ = update;
        if (update <= warm_up) return;
        if (const auto arrived = loop_->arrival_time()) latencies_.from_arrival.record(loop_->wall_time() - *arrived);
        latencies_.from_due.record(loop_->now() - stand_in_.due(update));
    }

    void on_depth(const feed::Depth& depth, const feed::Book& /*book*/) override { note(depth.sequence); }
    void on_open(ConnectionId connection) override { static_cast<void>(pool_->send_text(connection, "subscribe")); }

    /// A connection's first message is the answer to its subscription.
    void on_message(ConnectionId connection, const Message& /*message*/) override {
        if (const std::uint64_t update = brought_.at(connection.slot)++; update > newest_) note(update);
    }

    test::CertificateFiles files_;
    TlsClientSettings tls_;
    std::size_t connections_;
    std::uint64_t updates_;
    StandIn stand_in_{files_, connections_, updates_};
    std::unique_ptr<Loop> loop_ = make_loop().or_throw();
    std::optional<ClientPool> pool_;
    std::vector<std::uint64_t> brought_;
    std::uint64_t newest_ = 0;
    Latencies latencies_;
};

double microseconds(const Histogram& samples, double percent) {
    if (samples.count() == 0) throw std::runtime_error{"the kernel gives no times of arrival"};
    return std::chrono::duration<double, std::micro>{samples.percentile(percent)}.count();
}

}  // namespace

void measure_racing(Report& report, bool quick) {
    const std::uint64_t updates = warm_up + (quick ? 400 : 4000);
    const test::TemporaryDirectory home;
    test::CertificateAuthority authority{home.path()};
    for (const std::size_t connections : {1, 4, 16, 40}) {
        Latencies all;
        std::vector<double> medians;
        std::vector<double> floors;
        for (int round = 0; round < rounds; ++round) {
            const Latencies ours = Heat{authority, connections, updates}.with_feed();
            all.from_arrival.add(ours.from_arrival);
            all.from_due.add(ours.from_due);
            medians.push_back(microseconds(ours.from_arrival, 50));
            floors.push_back(microseconds(Heat{authority, connections, updates}.with_bare_client().from_arrival, 50));
        }
        report.ratio(fmt::format("receive_to_book_{}_p50_over_floor", connections), median_ratio(medians, floors));
        for (const auto& [name, percent] : {std::pair{"p50", 50.0}, {"p90", 90.0}, {"p99", 99.0}}) {
            report.figure(fmt::format("receive_to_book_{}_{}_us", connections, name),
                          microseconds(all.from_arrival, percent));
        }
        for (const auto& [name, percent] : {std::pair{"p50", 50.0}, {"p99", 99.0}}) {
            report.figure(fmt::format("due_to_book_{}_{}_us", connections, name), microseconds(all.from_due, percent));
        }
    }
}

}  // namespace pitside::bench

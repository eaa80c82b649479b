#include "bench/transport/servers.hpp"

#include <future>

#include "pitside/transport/server/server.hpp"
#include "pitside/transport/websocket/client_pool.hpp"

#include "bench/support/pinned.hpp"
#include "bench/transport/feed.hpp"

namespace pitside::bench {
namespace {

using namespace transport;

struct Relay final : WebSocketHandler {
    Relay(const Service& given, Server& on) : service{given}, server{on} {}

    void on_open(ConnectionId connection) override { readers.push_back(connection); }
    void on_close(ConnectionId, const Closure&) override { ++gone; }

    // The driver notices a message that is not sent.
    void on_message(ConnectionId connection, const Message& message) override {
        if (service.fan_out) return server.broadcast(readers, message.type, message.payload, [](auto, auto) {});
        static_cast<void>(server.send(connection, message.type, message.payload));
    }

    const Service& service;
    Server& server;
    std::vector<ConnectionId> readers;
    unsigned gone = 0;
};

struct Driver final : WebSocketHandler {
    void on_message(ConnectionId, const Message& message) override { intact += message.text() == text; }

    std::string text = sample_message();
    std::uint64_t intact = 0;
};

/// Returns how many messages were delivered.
std::uint64_t drive(std::uint16_t port, const ServerLoad& load) {
    const auto loop = make_loop().or_throw();
    Driver driver;
    ClientPool pool{*loop};
    std::vector<ConnectionId> senders;
    for (unsigned made = 0; made < load.connections; ++made) {
        const ConnectionId connection = pool.connect_and_wait({false, "127.0.0.1", port, "/"}, driver).or_throw();
        if (!load.fan_out || made + 1 == load.connections) senders.push_back(connection);
    }
    while (driver.intact < load.deliveries) {
        const std::uint64_t expected = driver.intact + load.burst * load.connections;
        for (const ConnectionId sender : senders) {
            for (unsigned sent = 0; sent < load.burst; ++sent) static_cast<void>(pool.send_text(sender, driver.text));
        }
        if (!loop->run_until([&] { return driver.intact == expected; }, patience)) {
            throw std::runtime_error{"a server did not deliver what was sent"};
        }
    }
    return driver.intact;
}

}  // namespace

void pitside_server(const Service& service) {
    const auto loop = make_loop().or_throw();
    const auto server = Server::listen(*loop, {}).or_throw();
    Relay relay{service, *server};
    server->route("GET", "/", [&](const ServerRequest& request) { server->accept(request.id, relay); });
    service.on_listening(server->address().port);
    loop->run_until([&] { return relay.gone == service.connections; });
}

double measure_server(void (*server)(const Service&), const ServerLoad& load) {
    std::future<std::uint64_t> delivered;
    Duration start{};
    const Pinned measured_core{Pinned::As::measured};
    server({load.fan_out, load.connections, [&](std::uint16_t port) {
                delivered = std::async(std::launch::async, [&load, port] {
                    const Pinned load_core{Pinned::As::load};
                    return drive(port, load);
                });
                start = thread_cpu_time();
            }});
    const Duration cpu = thread_cpu_time() - start;
    return static_cast<double>(cpu.count()) / static_cast<double>(delivered.get());
}

}  // namespace pitside::bench

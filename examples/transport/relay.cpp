// Passes each message on to every client, drops those that fall behind, and serves its metrics on the same port.
//     relay [ADDRESS]
#include <csignal>
#include <iostream>

#include "pitside/base/metrics.hpp"
#include "pitside/transport/server/server.hpp"

using namespace pitside::transport;

struct Relay : WebSocketHandler {
    explicit Relay(Server& listening) : server{listening} {}

    void on_open(ConnectionId client) override { clients.push_back(client); }
    void on_close(ConnectionId client, const Closure&) override { std::erase(clients, client); }
    void on_message(ConnectionId, const Message& message) override {
        server.broadcast(clients, message.type, message.payload, [this](ConnectionId client, SendResult) {
            server.close(client, CloseCode::policy_violation, "you read too slowly");
        });
    }

    Server& server;
    std::vector<ConnectionId> clients;
};

int main(int argc, char** argv) try {
    const auto loop = make_loop().or_throw();
    const auto server = Server::listen(*loop, {Address::parse(argc > 1 ? argv[1] : "9001").or_throw()}).or_throw();
    Relay relay{*server};
    server->route("GET", "/", [&](const ServerRequest& request) { server->accept(request.id, relay); });
    server->route("GET", "/metrics", [&](const ServerRequest& request) {
        pitside::MetricsPage page;
        server->report(page);
        server->respond(request.id, HttpResponse::text(200, page.text()));
    });
    loop->on_signal(SIGINT, [&] { loop->stop(); });
    std::cout << "ready ws://" << to_string(server->address()) << '\n' << std::flush;
    loop->run();
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}

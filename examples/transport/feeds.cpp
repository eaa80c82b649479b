// Follows any number of feeds on one thread, and subscribes again after each reconnection.
//     feeds SUBSCRIPTION URL...
#include <iostream>

#include "pitside/transport/websocket/client_pool.hpp"

using namespace pitside::transport;
using namespace std::chrono_literals;

struct Feeds : WebSocketHandler {
    Feeds(Loop& loop, std::string text) : pool{loop}, subscription{std::move(text)} {}

    void on_open(ConnectionId feed) override {
        if (pool.send_text(feed, subscription) != SendResult::queued) std::cerr << "could not subscribe\n";
    }
    void on_message(ConnectionId feed, const Message& message) override {
        std::cout << feed.slot << ' ' << message.text() << '\n' << std::flush;
    }
    void on_close(ConnectionId feed, const Closure& closure) override {
        std::cerr << feed.slot << " is down: " << closure.reason << '\n';
    }

    ClientPool pool;
    std::string subscription;
};

int main(int argc, char** argv) try {
    if (argc < 3) throw std::runtime_error{"usage: feeds SUBSCRIPTION URL..."};
    const auto loop = make_loop().or_throw();
    Feeds feeds{*loop, argv[1]};
    const ConnectOptions options{.websocket = {.ping_interval = 15s}, .reconnect = BackoffOptions{}};
    for (int index = 2; index < argc; ++index) feeds.pool.connect(Url::parse(argv[index]).or_throw(), feeds, options);
    loop->run();
} catch (const std::exception& failure) {
    std::cerr << failure.what() << '\n';
    return 1;
}

#pragma once

#include <gtest/gtest.h>

#include <deque>
#include <string>
#include <vector>

#include "pitside/transport/server/server.hpp"
#include "pitside/transport/stream/stream.hpp"
#include "pitside/transport/websocket/client_pool.hpp"

namespace pitside::transport {

using namespace std::chrono_literals;
using Texts = std::vector<std::string>;

/// The bytes that "81 02" spells.
inline std::string hex(std::string_view digits) {
    std::string bytes;
    for (std::size_t at = 0; at < digits.size(); at += 3) {
        bytes += static_cast<char>(std::stoi(std::string{digits.substr(at, 2)}, nullptr, 16));
    }
    return bytes;
}

inline bool contains(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

/// Bytes in which a piece that is lost, repeated or moved shows.
inline std::string pattern(std::size_t size) {
    std::string text;
    for (std::size_t number = 0; text.size() < size && number < 2000; ++number) text += std::to_string(number) + ' ';
    while (text.size() < size) text += '|' + text;
    return text.substr(0, size);
}

/// What the tests run on. tests/dpdk puts its own in place before they begin.
struct Ground {
    std::vector<Backend> backends{Backend::io_uring, Backend::epoll};
    std::function<std::string(Backend)> name_of = [](Backend one) {
        return one == Backend::epoll ? "epoll" : "io_uring";
    };
    std::function<Result<std::unique_ptr<Loop>>(const LoopSettings&)> make_loop = transport::make_loop;
    /// Where servers listen.
    Address host;
};

inline Ground& ground() {
    static Ground the_ground;
    return the_ground;
}

inline std::string name_of_backend(const testing::TestParamInfo<Backend>& info) { return ground().name_of(info.param); }

#define ON_BOTH_BACKENDS(Suite) \
    INSTANTIATE_TEST_SUITE_P(On, Suite, testing::ValuesIn(ground().backends), name_of_backend)

/// One end of a raw connection, which keeps all that it receives.
struct Peer final : StreamHandler {
    explicit Peer(Loop& loop) : stream{loop, *this, SIZE_MAX / 2} {}

    std::size_t on_data(MutableBytes bytes) override {
        received += as_text(bytes);
        return bytes.size();
    }
    void on_end(const StreamEnd& how) override { end = how; }
    void send(std::string_view text) { EXPECT_EQ(stream.send(as_bytes(text)), SendResult::queued); }

    Stream stream;
    std::string received;
    std::optional<StreamEnd> end;
};

/// Keeps all that happens to WebSocket connections.
struct Recorder final : WebSocketHandler {
    void on_open(ConnectionId connection) override { opened.push_back(connection); }
    void on_message(ConnectionId connection, const Message& message) override {
        messages.emplace_back(message.text());
        if (also) also(connection, message);
    }
    void on_ping(ConnectionId, Bytes payload) override { pings.emplace_back(as_text(payload)); }
    void on_pong(ConnectionId, Bytes payload) override { pongs.emplace_back(as_text(payload)); }
    void on_drained(ConnectionId) override { ++drains; }
    void on_close(ConnectionId, const Closure& closure) override { closures.push_back(closure); }

    std::function<void(ConnectionId, const Message&)> also;
    std::vector<ConnectionId> opened;
    Texts messages;
    Texts pings;
    Texts pongs;
    int drains = 0;
    std::vector<Closure> closures;
};

/// A test with a loop on the back end that is its parameter.
class LoopTest : public testing::TestWithParam<Backend> {
protected:
    void SetUp() override {
        auto made = ground().make_loop({.backend = GetParam()});
        if (!made && GetParam() == Backend::io_uring) GTEST_SKIP() << made.error().message;
        loop_ = std::move(made).or_throw();
    }

    /// Only before anything has been made with the loop.
    void use(LoopSettings settings) {
        settings.backend = GetParam();
        loop_.reset();
        loop_ = ground().make_loop(settings).or_throw();
    }

    void await(FunctionRef<bool()> done, int line = __builtin_LINE()) {
        if (!loop_->run_until(done, 20s)) throw std::runtime_error{"waited in vain at line " + std::to_string(line)};
    }

    /// Gives what should not happen the time to.
    void idle(Duration span = 30ms) {
        loop_->run_until([] { return false; }, span);
    }

    /// Each connection to the address that this returns becomes a new member of `accepted_`.
    Address listen_raw(const std::optional<TlsServerContext>& tls = {}, const Address& address = ground().host) {
        const auto acceptor = [this, tls](SocketId socket, const Address&) {
            return accepted_.emplace_back(*loop_).stream.adopt(socket, tls);
        };
        return loop_->listen(address, {}, acceptor).or_throw().address;
    }

    Peer& dial(const Address& address, const DialOptions& options = {}) {
        Peer& peer = dialed_.emplace_back(*loop_);
        peer.stream.connect(address.ip_text(), address.port, options.tls.has_value(), options);
        await([&] { return peer.stream.is_open() || peer.end; });
        return peer;
    }

    /// The two ends of a new connection.
    std::pair<Peer&, Peer&> connected_pair(const DialOptions& options = {}) {
        const std::size_t before = accepted_.size();
        Peer& near = dial(listen_raw(), options);
        await([&] { return accepted_.size() > before; });
        return {near, accepted_.back()};
    }

    /// For a certificate of the servers' address.
    static std::string host_names() { return "IP:" + ground().host.ip_text(); }

    static Url url_of(const Address& address, std::string target = "/", bool tls = false) {
        return {tls, address.ip_text(), address.port, std::move(target)};
    }

    std::unique_ptr<Loop> loop_;
    std::deque<Peer> accepted_;
    std::deque<Peer> dialed_;
};

}  // namespace pitside::transport

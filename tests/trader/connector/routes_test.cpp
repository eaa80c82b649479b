#include "pitside/trader/connector/link/routes.hpp"

#include <gmock/gmock.h>

#include "pitside/transport/server/server.hpp"

#include "tests/support/forwarding_loop.hpp"

namespace pitside::trader {
namespace {

/// It knows one name, and its clock moves only when it is told to.
class NamingLoop final : public test::ForwardingLoop {
public:
    void resolve(const std::string& host, std::uint16_t port, Resolved done) override {
        if (host != "venue.invalid") return ForwardingLoop::resolve(host, port, std::move(done));
        post([this, done = std::move(done)] { done(addresses); });
    }

    [[nodiscard]] Instant now() const noexcept override { return time; }

    std::vector<transport::Address> addresses;
    Instant time{std::chrono::hours{1}};
};

/// It answers each text, unless it refuses to open.
class PongServer final : transport::WebSocketHandler {
public:
    PongServer(NamingLoop& loop, std::function<void(std::function<void()>)> when)
        : when_{std::move(when)}, server_{transport::Server::listen(loop, {}).or_throw()} {
        if (when_) server_->route("GET", "/ws", [this](const auto& request) { server_->accept(request.id, *this); });
        loop.addresses.push_back(address());
    }

    [[nodiscard]] transport::Address address() const { return server_->address(); }

private:
    void on_message(transport::ConnectionId connection, const transport::Message& /*message*/) override {
        when_([this, connection] { (void)server_->send_text(connection, "pong"); });
    }

    std::function<void(std::function<void()>)> when_;
    std::unique_ptr<transport::Server> server_;
};

Routes::Settings one_name() { return {.urls = {"ws://venue.invalid"}, .path = "/ws", .ping = "ping"}; }

TEST(Routes, ProbeEachAddressOfAHostAndGiveOutTheFastestThatIsFree) {
    NamingLoop loop;
    int fast_pongs = 0;
    std::function<void()> held;
    // Time passes only for the slow one, once the other is done.
    const auto release = [&] {
        if (fast_pongs < 3 || !held) return;
        loop.post([&, pong = std::exchange(held, nullptr)] { loop.time += std::chrono::milliseconds{5}, pong(); });
    };
    const PongServer refusing{loop, nullptr};
    const PongServer slow{loop, [&](const auto& pong) { held = pong, release(); }};
    const PongServer fast{loop, [&](const auto& pong) { ++fast_pongs, pong(), release(); }};

    Routes routes{loop, one_name()};
    EXPECT_EQ(routes.take(0).address, fast.address());
    EXPECT_EQ(routes.take(1).address, slow.address());
    EXPECT_EQ(routes.take(2).address, fast.address());
    routes.confirm(2);
    EXPECT_EQ(routes.take(2).address, fast.address());
    EXPECT_EQ(routes.take(2).address, slow.address()) << "its last attempt failed";
}

TEST(Routes, SayWhyNoAddressAnswers) {
    NamingLoop loop;
    const PongServer refusing{loop, nullptr};
    EXPECT_THAT([&] { Routes(loop, one_name()); },
                testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("404")));
}

}  // namespace
}  // namespace pitside::trader

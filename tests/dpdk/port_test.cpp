#include <linux/if_packet.h>
#include <net/if.h>
#include <sys/socket.h>

#include "pitside/transport/io/dpdk/dpdk.hpp"

#include "tests/dpdk/veth.hpp"
#include "tests/transport/rig.hpp"

namespace pitside::transport {
namespace {

class OnAPort : public LoopTest {
protected:
    [[nodiscard]] dpdk::Counters port() const { return *dpdk::counters_of(*loop_); }
    [[nodiscard]] bool every_buffer_is_free() const { return port().free_buffers == port().buffers; }

    std::string failure_to_reach(std::string_view ip, const DialOptions& options = {}) {
        const std::string reason = dial(*Address::from_ip(ip, 9), options).end.value().reason;
        return reason.substr(reason.rfind(": ") + 2);
    }

    /// From the server's end of the cable, to every host on it.
    static void inject(const std::string& type_and_payload) {
        const Descriptor socket{::socket(AF_PACKET, SOCK_RAW, 0)};
        const sockaddr_ll to{AF_PACKET, 0, static_cast<int>(::if_nametoindex("server0"))};
        const std::string frame = hex("02 00 00 00 00 02 02 00 00 00 00 09") + type_and_payload;
        ASSERT_GT(::sendto(socket.get(), frame.data(), frame.size(), 0, reinterpret_cast<const sockaddr*>(&to), sizeof to), 0);
    }
};
ON_BOTH_BACKENDS(OnAPort);

TEST_P(OnAPort, CarriesManyWindowsInBothDirections) {
    const auto [near, far] = connected_pair();
    const std::string text = pattern(1 << 20);
    near.send(text);
    far.send(text);
    await([&] { return near.received.size() + far.received.size() == 2 * text.size(); });
    EXPECT_TRUE(near.received == text && far.received == text);
    EXPECT_GT(std::min(port().packets_received, port().packets_sent), text.size() / 1460);
    EXPECT_EQ(port().packets_copied, 0U);
}

TEST_P(OnAPort, APausedSocketPushesBackAndHoldsNoPacketBuffer) {
    const auto [near, far] = connected_pair();
    const std::string text = pattern(500'000);
    near.stream.pause();
    far.send(text);
    await([&] { return loop_->counters().bytes_received > 50'000 && every_buffer_is_free(); });
    idle();
    EXPECT_LE(loop_->counters().bytes_received, 65'535U);
    near.stream.resume();
    await([&] { return near.received.size() == text.size(); });
    EXPECT_TRUE(near.received == text);
}

TEST_P(OnAPort, WhatWasQueuedGoesOutBeforeTheClose) {
    const auto [near, far] = connected_pair();
    const std::string text = pattern(300'000);
    near.send(text);
    near.stream.close(20s);
    await([&] { return far.end.has_value(); });
    EXPECT_TRUE(far.received == text);
}

TEST_P(OnAPort, SendingToAPeerThatHasGoneEndsEvenAPausedSocket) {
    const auto [near, far] = connected_pair();
    near.stream.pause();
    near.send(pattern(8 << 20));
    far.stream.close(Duration::zero());
    await([&] { return near.end.has_value(); });
    EXPECT_EQ(near.end->cause, StreamEnd::Cause::cut);
}

TEST_P(OnAPort, SaysWhyItCannotConnect) {
    EXPECT_EQ(failure_to_reach("192.0.2.1"), "Connection refused");
    EXPECT_EQ(failure_to_reach("192.0.2.2"), "Connection refused");
    EXPECT_EQ(failure_to_reach("198.51.100.1"), "Network is unreachable");
    EXPECT_EQ(failure_to_reach("2001:db8::1"), "Address family not supported by protocol");
    EXPECT_EQ(failure_to_reach("192.0.2.1", {.local_address = Address::from_ip("192.0.2.7")}),
              "Cannot assign requested address");
}

TEST_P(OnAPort, LoopbackStaysWithTheKernel) {
    Peer& near = dial(listen_raw({}, Address{}));
    near.send(pattern(100'000));
    await([&] { return !accepted_.empty() && accepted_[0].received.size() == 100'000; });
    EXPECT_LT(port().packets_sent, 10U);
}

TEST_P(OnAPort, APingFromItsOwnAddressIsDroppedAndCounted) {
    const std::string header = hex("08 00 45 00 00 1c 00 00 00 00 40 01 f6 dc c0 00 02 02 c0 00 02 02");
    await([&] {
        inject(header + hex("08 00 f7 ff 00 00 00 00"));
        return port().not_ours >= 50;
    });
    EXPECT_TRUE(connected_pair().first.stream.is_open());
}

TEST_P(OnAPort, AProcessHasOneSuchLoopAtATime) {
    EXPECT_PRED2(contains, ground().make_loop({}).error().message, "has a loop on DPDK already");
}

using Reconnects = OnAPort;
ON_BOTH_BACKENDS(Reconnects);

/// Each connection ends in one of four ways, with data in flight.
TEST_P(Reconnects, LeaveEveryPacketBufferInItsPool) {
    constexpr std::size_t wanted = 10'000;
    const std::string text = pattern(3000);
    const auto server = Server::listen(*loop_, {.address = ground().host}).or_throw();
    OnMessage echo{[&](ConnectionId client, const Message& message) {
        static_cast<void>(server->send_text(client, text));
        if (message.text() == "close") server->close(client);
    }};
    server->route("GET", "/", [&](const ServerRequest& request) { server->accept(request.id, echo); });

    struct Redialer final : WebSocketHandler {
        Redialer(Loop& loop, Url to) : pool{loop}, url{std::move(to)} {}

        void dial() {
            if (dialed++ < wanted) static_cast<void>(pool.connect(url, *this));
        }
        void on_open(ConnectionId id) override {
            const std::size_t way = opened++ % 4;
            static_cast<void>(pool.send_text(id, way == 0 ? "close" : "more"));
            if (way == 1) pool.pause(id);
            if (way == 1 || way == 2) pool.close(id);
        }
        void on_message(ConnectionId id, const Message& /*message*/) override { pool.close(id); }
        void on_close(ConnectionId /*id*/, const Closure& /*closure*/) override {
            ++closed;
            dial();
        }

        ClientPool pool;
        Url url;
        std::size_t dialed = 0;
        std::size_t opened = 0;
        std::size_t closed = 0;
    } client{*loop_, url_of(server->address())};

    for (int count = 0; count < 32; ++count) client.dial();
    for (std::size_t step = 1000; step <= wanted; step += 1000) await([&] { return client.closed >= step; });
    EXPECT_EQ(client.opened, wanted);
    await([&] { return every_buffer_is_free(); });
    EXPECT_GT(port().packets_received, 4 * wanted);
    EXPECT_EQ(port().packets_copied, 0U);
}

}  // namespace
}  // namespace pitside::transport

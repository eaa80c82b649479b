#include <linux/if_ether.h>
#include <linux/if_packet.h>
#include <net/if.h>
#include <netinet/in.h>
#include <sys/socket.h>

#include "pitside/base/descriptor.hpp"
#include "pitside/transport/io/dpdk/dpdk.hpp"

#include "tests/transport/rig.hpp"

namespace pitside::transport {
namespace {

/// Whole frames, at the server's end of the cable.
class ServersEnd {
public:
    ServersEnd() {
        const sockaddr_ll end{AF_PACKET, htons(ETH_P_ALL), static_cast<int>(::if_nametoindex("server0"))};
        EXPECT_EQ(::bind(socket_.get(), reinterpret_cast<const sockaddr*>(&end), sizeof end), 0);
    }

    void send(const std::string& frame) const { EXPECT_GT(::send(socket_.get(), frame.data(), frame.size(), 0), 0); }

    /// The next that has passed, or empty.
    [[nodiscard]] std::string overhear() const {
        std::string frame(ETH_FRAME_LEN, 0);
        frame.resize(std::max<ssize_t>(::recv(socket_.get(), frame.data(), frame.size(), MSG_DONTWAIT), 0));
        return frame;
    }

private:
    Descriptor socket_{::socket(AF_PACKET, SOCK_RAW, 0)};
};

/// The same TCP segment, so many bytes further on in its stream.
std::string moved_on(std::string frame, std::uint32_t bytes) {
    char* const sequence = &frame[38];
    char* const checksum = &frame[50];
    const std::uint64_t before = ntohl(load<std::uint32_t>(sequence));
    const auto after = static_cast<std::uint32_t>(before + bytes);
    // A checksum is the negative of a sum, modulo 0xffff.
    const std::uint64_t mended = (ntohs(load<std::uint16_t>(checksum)) + before + 0xffffffff - after) % 0xffff;
    store(sequence, htonl(after));
    store(checksum, htons(static_cast<std::uint16_t>(mended)));
    return frame;
}

class OnAPort : public LoopTest {
protected:
    [[nodiscard]] dpdk::Counters port() const { return *dpdk::counters_of(*loop_); }
    [[nodiscard]] bool every_buffer_is_free() const { return port().free_buffers == port().buffers; }

    std::string failure_to_reach(std::string_view ip, const DialOptions& options = {}) {
        const std::string reason = dial(*Address::from_ip(ip, 9), options).end.value().reason;
        return reason.substr(reason.rfind(": ") + 2);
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
    const ServersEnd cable;
    const std::string ethernet = hex("02 00 00 00 00 02 02 00 00 00 00 09 08 00");
    const std::string ip = hex("45 00 00 1c 00 00 00 00 40 01 f6 dc c0 00 02 02 c0 00 02 02");
    await([&] {
        cable.send(ethernet + ip + hex("08 00 f7 ff 00 00 00 00"));
        return port().not_ours >= 50;
    });
    EXPECT_TRUE(connected_pair().first.stream.is_open());
}

TEST_P(OnAPort, AProcessHasOneSuchLoopAtATime) {
    EXPECT_PRED2(contains, ground().make_loop({}).error().message, "has a loop on DPDK already");
}

/// Tests that are not repeated with packet loss.
using PacketBuffers = OnAPort;
ON_BOTH_BACKENDS(PacketBuffers);

TEST_P(PacketBuffers, AreNotAllTakenByWhatWaitsBehindAGap) {
    const auto [near, far] = connected_pair();
    const ServersEnd cable;
    far.send("x");
    std::string segment;
    await([&] {
        segment = cable.overhear();
        return segment.size() == 55 && segment.back() == 'x';
    });
    const std::uint32_t count = port().buffers + 100;
    for (std::uint32_t place = 2; place < count; ++place) {
        cable.send(moved_on(segment, place));
        loop_->poll(Wait::none);
    }
    EXPECT_EQ(near.received, "x");
    EXPECT_GT(port().packets_copied, 0U);
    cable.send(moved_on(segment, 1));
    await([&] { return near.received.size() == count && every_buffer_is_free(); });
}

/// Each connection ends in one of four ways, with data in flight.
TEST_P(PacketBuffers, AreAllBackInThePoolAfter10000Reconnects) {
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

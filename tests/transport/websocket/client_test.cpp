#include <algorithm>

#include "pitside/transport/http/parser.hpp"
#include "pitside/transport/websocket/handshake.hpp"
#include "pitside/transport/websocket/reader.hpp"

#include "tests/support/certificates.hpp"
#include "tests/support/environment.hpp"
#include "tests/transport/rig.hpp"

namespace pitside::transport {
namespace {

using Cause = Closure::Cause;

std::string acceptance_of(std::string_view head) {
    HttpRequest request;
    Bytes bytes = as_bytes(head);
    HttpParser{request, {}}.feed(bytes);
    return format_head(answer_upgrade(request, "", false).response).or_throw();
}

/// The opcode or close code, and payload, of each frame that a client sent.
Texts frames_in(std::string bytes) {
    MessageReader reader{Role::server, SIZE_MAX};
    Texts frames;
    for (MutableBytes input = std::as_writable_bytes(std::span{bytes}); !input.empty();) {
        const MessageReader::Item item = reader.next(input);
        const bool close = item.kind == MessageReader::Kind::close;
        frames.push_back(close ? std::to_string(static_cast<int>(item.code))
                               : std::to_string(static_cast<int>(item.kind)) + std::string{as_text(item.payload)});
    }
    return frames;
}

/// Our client, against a server whose every byte the test writes.
class Client : public LoopTest {
protected:
    void connect(ConnectOptions options = {}) {
        pool_.emplace(*loop_);
        id_ = pool_->connect(url_of(listen_raw()), heard_, std::move(options));
    }

    /// The next connection, once it has asked for the upgrade.
    Peer& asked() {
        await([&] { return accepted_.size() > attempts_ && accepted_[attempts_].received.ends_with("\r\n\r\n"); });
        return accepted_[attempts_++];
    }

    /// `first_bytes` go in the same write as the 101.
    Peer& upgrade(const std::string& first_bytes = "") {
        Peer& server = asked();
        server.send(acceptance_of(std::exchange(server.received, "")) + first_bytes);
        const std::size_t before = heard_.opened.size();
        await([&] { return heard_.opened.size() > before; });
        return server;
    }

    Closure closure(std::size_t index = 0) {
        await([&] { return heard_.closures.size() > index; });
        return heard_.closures[index];
    }

    Recorder heard_;
    std::optional<ClientPool> pool_;
    ConnectionId id_;
    std::size_t attempts_ = 0;
};
ON_BOTH_BACKENDS(Client);

TEST_P(Client, DeliversAMessageThatCameWithThe101AtOnce) {
    connect();
    upgrade(hex("81 02") + "hi");
    EXPECT_EQ(heard_.messages, Texts{"hi"});
}

TEST_P(Client, AnswersAPingBetweenFragmentsThoughEachReadIsOneByte) {
    use({.buffer_size = 1});
    connect();
    const Peer& server = upgrade(hex("01 02") + "ab" + hex("89 00 80 02") + "cd" + hex("01 01 c3 80 01 a9"));
    await([&] { return heard_.messages.size() == 2 && !server.received.empty(); });
    idle();
    EXPECT_EQ(heard_.messages, (Texts{"abcd", "é"}));
    EXPECT_EQ(frames_in(server.received), Texts{"10"});
}

TEST_P(Client, ClosesWith1002OnAPingWithoutFin) {
    connect();
    const Peer& server = upgrade(hex("09 01 61"));
    await([&] { return server.end.has_value(); });
    EXPECT_EQ(frames_in(server.received), Texts{"1002"});
    EXPECT_EQ(closure().cause, Cause::protocol_error);
}

TEST_P(Client, TellsACutFromAClose) {
    connect();
    upgrade(hex("81 05") + "ha").stream.close();
    EXPECT_EQ(closure().cause, Cause::cut);
    EXPECT_EQ(closure().code, CloseCode::abnormal);
    EXPECT_EQ(heard_.messages, Texts{});
}

TEST_P(Client, MasksEachFrameAfresh) {
    connect();
    const Peer& server = upgrade();
    for (int count = 0; count < 2; ++count) EXPECT_EQ(pool_->send_text(id_, "same"), SendResult::queued);
    await([&] { return server.received.size() == 20; });
    EXPECT_NE(server.received.substr(0, 10), server.received.substr(10));
    EXPECT_EQ(frames_in(server.received), (Texts{"1same", "1same"}));
}

TEST_P(Client, AnswersOnlyTheLastPingWhileItsQueueIsFull) {
    connect({.websocket = {.max_queued_bytes = 1}});
    const Peer& server = upgrade(hex("89 01 61 89 01 62 89 01 63"));
    await([&] { return server.received.size() == 14; });
    EXPECT_EQ(frames_in(server.received), (Texts{"10a", "10c"}));
}

TEST_P(Client, GivesUpOnAHandshakeThatIsNotAnswered) {
    connect({.handshake_timeout = 20ms});
    EXPECT_EQ(closure().cause, Cause::timed_out);
}

TEST_P(Client, DropsAServerThatAnswersNoPing) {
    connect({.websocket = {.ping_interval = 10ms, .pong_timeout = 50ms}});
    const Peer& server = upgrade();
    EXPECT_EQ(closure().reason, "a ping went unanswered for 0.05 s");
    await([&] { return server.end.has_value(); });
    EXPECT_EQ(frames_in(server.received), Texts{"9"});
}

TEST_P(Client, DropsAServerThatPingsButSendsNoData) {
    connect({.websocket = {.silence_timeout = 50ms}});
    Peer& server = upgrade();
    for (int count = 0; count < 2000 && heard_.closures.empty(); ++count) {
        static_cast<void>(server.stream.send(as_bytes(hex("89 00"))));
        idle(5ms);
    }
    EXPECT_EQ(heard_.closures.at(0).reason, "no message came for 0.05 s");
}

TEST_P(Client, DoesNotBlameTheServerForItsOwnPause) {
    connect({.websocket = {.silence_timeout = 300ms}});
    Peer& server = upgrade();
    pool_->pause(id_);
    server.send(hex("81 00"));
    idle(400ms);
    pool_->resume(id_);
    await([&] { return !heard_.messages.empty(); });
    EXPECT_TRUE(heard_.closures.empty());
}

TEST_P(Client, BacksOffFromAServerThatKeepsFailingAndHonoursRetryAfter) {
    connect({.reconnect = BackoffOptions{.first = 8ms}});
    const auto wait_after = [&](FunctionRef<void()> failure) {
        failure();
        const Instant failed_at = loop_->now();
        await([&] { return accepted_.size() > attempts_; });
        return loop_->now() - failed_at;
    };
    EXPECT_GE(wait_after([&] { asked().stream.close(); }), 4ms);
    EXPECT_GE(wait_after([&] { upgrade().stream.close(); }), 8ms);
    EXPECT_GE(wait_after([&] { asked().send("HTTP/1.1 429 Slow\r\nContent-Length: 99\r\n\r\n"); }), 16ms);
    EXPECT_GE(wait_after([&] { upgrade().stream.close(); }), 32ms);
    EXPECT_GE(wait_after([&] { asked().send("HTTP/1.1 429 Slow\r\nRetry-After: 1\r\n\r\n"); }), 1s);
    upgrade();
    EXPECT_EQ(heard_.opened, (std::vector{id_, id_, id_}));
    EXPECT_TRUE(closure(4).reconnecting);
    EXPECT_EQ(closure(4).http_status, 429);
}

TEST_P(Client, StopsTryingOnceClosed) {
    connect({.reconnect = BackoffOptions{.first = 1h, .longest = 1h}});
    asked().stream.close();
    EXPECT_TRUE(closure(0).reconnecting);
    pool_->close(id_);
    EXPECT_FALSE(closure(1).reconnecting);

    pool_->close(pool_->connect(url_of(listen_raw()), heard_));
    EXPECT_EQ(closure(2).cause, Cause::closed_here);
    idle();
    EXPECT_EQ(accepted_.size(), 1U);
}

/// The test does the server's TLS too, over a plain socket, so that it decides what each write holds.
class TlsClient : public Client {
protected:
    void open_tls() {
        const test::CertificateFiles files = authority_.issue(host_names());
        tls_ = TlsSession::server(TlsServerContext::create({files.certificate, files.key}).or_throw()).or_throw();
        pool_.emplace(*loop_);
        id_ = pool_->connect(url_of(listen_raw(), "/", true), heard_,
                             {.dial = {.tls = TlsClientContext::create({.ca_file = authority_.ca_file()}).or_throw()}});
        await([&] { return !accepted_.empty() && read().ends_with("\r\n\r\n"); });
        accepted_[0].send(sealed(acceptance_of(std::exchange(plaintext_, ""))));
        await([&] { return !heard_.opened.empty(); });
    }

    const std::string& read() {
        std::string received = std::exchange(accepted_[0].received, "");
        for (MutableBytes input = std::as_writable_bytes(std::span{received}); !input.empty();) {
            plaintext_ += as_text(tls_->open(input, [&](Bytes bytes) { accepted_[0].send(as_text(bytes)); }));
        }
        return plaintext_;
    }

    std::string sealed(std::string_view text) {
        std::string record;
        tls_->send(as_bytes(text), [&](Bytes bytes) { record += as_text(bytes); });
        return record;
    }

    test::TemporaryDirectory directory_;
    test::CertificateAuthority authority_{directory_.path()};
    std::optional<TlsSession> tls_;
    std::string plaintext_;
};
ON_BOTH_BACKENDS(TlsClient);

TEST_P(TlsClient, DeliversEveryRecordOfOneReadAcrossAKeyUpdate) {
    open_tls();
    for (const bool ask_for_ours : {false, true}) {
        std::string bytes = sealed(hex("81 01 61"));
        tls_->update_keys(ask_for_ours, [&](Bytes update) { bytes += as_text(update); });
        bytes += sealed(hex("81 01 62"));
        heard_.messages.clear();
        accepted_[0].send(bytes);
        await([&] { return !heard_.messages.empty(); });
        EXPECT_EQ(heard_.messages, (Texts{"a", "b"}));

        constexpr std::size_t record_overhead = 22;
        EXPECT_EQ(pool_->send_text(id_, "c"), SendResult::queued);
        await([&] { return !accepted_[0].received.empty(); });
        EXPECT_EQ(accepted_[0].received.size() > 7 + record_overhead, ask_for_ours);
        EXPECT_EQ(frames_in(read()).back(), "1c");
    }
}

TEST_P(TlsClient, EndsAtARecordThatIsReplayed) {
    open_tls();
    const std::string record = sealed(hex("81 01 61"));
    accepted_[0].send(record + record);
    EXPECT_EQ(closure().cause, Cause::protocol_error);
    EXPECT_EQ(heard_.messages, Texts{"a"});
}

TEST_P(TlsClient, AStreamTellsCloseNotifyFromACutAndHandshakesTakeTurns) {
    const test::CertificateFiles files = authority_.issue(host_names());
    const Address address = listen_raw(TlsServerContext::create({files.certificate, files.key}).or_throw());
    const DialOptions options{.tls = TlsClientContext::create({.ca_file = authority_.ca_file()}).or_throw()};
    for (int count = 0; count < 10; ++count)
        dialed_.emplace_back(*loop_).stream.connect(address.ip_text(), address.port, true, options);
    std::ptrdiff_t open = 0;
    await([&] {
        const auto is_open = [](const Peer& peer) { return peer.stream.is_open(); };
        const auto before = std::exchange(open, std::count_if(accepted_.begin(), accepted_.end(), is_open));
        EXPECT_LE(open - before, LoopSettings{}.handshakes_per_turn);
        return open == 10;
    });
    accepted_[0].stream.close();
    accepted_[1].stream.close(Duration::zero());
    const auto ended_by = [&](StreamEnd::Cause cause) {
        return std::ranges::count_if(dialed_, [&](const Peer& peer) { return peer.end && peer.end->cause == cause; });
    };
    await([&] { return ended_by(StreamEnd::Cause::closed) == 1 && ended_by(StreamEnd::Cause::cut) == 1; });
}

}  // namespace
}  // namespace pitside::transport

#include "pitside/transport/http/client.hpp"
#include "pitside/transport/latency/histograms.hpp"

#include "tests/support/allocations.hpp"
#include "tests/support/certificates.hpp"
#include "tests/support/environment.hpp"
#include "tests/transport/rig.hpp"

namespace pitside::transport {
namespace {

using Cause = Closure::Cause;

/// Our client and our server, on each back end, in plain text and under TLS.
class BothEnds : public LoopTest {
protected:
    void start(bool tls) {
        pool_.emplace(*loop_);
        served_ = {};
        heard_ = {};
        tls_ = tls;
        ServerOptions options{.address = ground().host};
        if (tls) {
            files_ = authority_.issue(host_names());
            options.tls = context_ = TlsServerContext::create({files_.certificate, files_.key}).or_throw();
            connect_.dial.tls = TlsClientContext::create({.ca_file = authority_.ca_file()}).or_throw();
        }
        server_ = Server::listen(*loop_, options).or_throw();
        server_->route("GET", "/",
                       [this](const ServerRequest& request) { server_->accept(request.id, served_, accept_); });
    }

    [[nodiscard]] Url url(std::string target = "/") const {
        return url_of(server_->address(), std::move(target), tls_);
    }

    void open() {
        near_ = pool_->connect_and_wait(url(), heard_, connect_).or_throw();
        await([&] { return served_.opened.size() == heard_.opened.size(); });
        far_ = served_.opened.back();
    }

    /// Runs `test` on a new connection in plain text, and again under TLS.
    void plain_and_tls(FunctionRef<void()> test) {
        for (const bool tls : {false, true}) {
            SCOPED_TRACE(tls ? "TLS" : "plain");
            start(tls);
            open();
            test();
        }
    }

    void echo() {
        served_.also = [this](ConnectionId from, const Message& message) {
            EXPECT_EQ(server_->send(from, message.type, message.payload), SendResult::queued);
        };
    }

    void say(std::string_view text) { EXPECT_EQ(pool_->send_text(near_, text), SendResult::queued); }

    test::TemporaryDirectory directory_;
    test::CertificateAuthority authority_{directory_.path()};
    test::CertificateFiles files_;
    std::optional<TlsServerContext> context_;
    bool tls_ = false;
    AcceptOptions accept_;
    ConnectOptions connect_;
    Recorder served_;
    Recorder heard_;
    std::unique_ptr<Server> server_;
    std::optional<ClientPool> pool_;
    ConnectionId near_;
    ConnectionId far_;
};
ON_BOTH_BACKENDS(BothEnds);

TEST_P(BothEnds, MessagesOfEverySizeComeBackWithOrWithoutCompression) {
    Texts messages;
    for (const std::size_t size : {0, 1, 125, 126, 65'535, 65'536, 1'000'000}) messages.push_back(pattern(size));
    std::vector<std::uint64_t> traffic;
    for (const bool deflate : {false, true}) {
        accept_.websocket.deflate = connect_.websocket.deflate = deflate;
        const std::uint64_t before = loop_->counters().bytes_received;
        plain_and_tls([&] {
            echo();
            for (const std::string& message : messages) say(message);
            await([&] { return heard_.messages.size() == messages.size(); });
            EXPECT_TRUE(heard_.messages == messages);
        });
        traffic.push_back(loop_->counters().bytes_received - before);
    }
    EXPECT_LT(traffic[1], traffic[0] / 2);
}

TEST_P(BothEnds, ACloseCarriesItsCodeAndReasonAfterWhatWasQueued) {
    plain_and_tls([&] {
        EXPECT_EQ(server_->send_text(far_, "last"), SendResult::queued);
        server_->close(far_, CloseCode{4001}, std::string(122, 'a') + "é");
        EXPECT_EQ(server_->send_text(far_, "late"), SendResult::not_open);
        say("unheard");
        EXPECT_TRUE(served_.closures.empty());
        await([&] { return heard_.closures.size() == 1 && served_.closures.size() == 1; });
        EXPECT_EQ(heard_.messages, Texts{"last"});
        EXPECT_EQ(served_.messages, Texts{});
        EXPECT_EQ(heard_.closures[0].cause, Cause::closed_by_peer);
        EXPECT_EQ(heard_.closures[0].code, CloseCode{4001});
        EXPECT_EQ(heard_.closures[0].reason, std::string(122, 'a'));
        EXPECT_EQ(served_.closures[0].cause, Cause::closed_here);

        const ConnectionId old = near_;
        open();
        EXPECT_EQ(near_.slot, old.slot);
        EXPECT_EQ(pool_->send_text(old, "stale"), SendResult::not_open);
    });
}

TEST_P(BothEnds, AFullQueuePushesBackAndSaysWhenItHasDrained) {
    accept_.websocket.max_queued_bytes = 100'000;
    plain_and_tls([&] {
        const std::string message = pattern(30'000);
        pool_->pause(near_);
        std::size_t sent = 0;
        for (int stuck = 0; stuck < 3; idle(2ms)) {
            const std::size_t before = sent;
            while (server_->send_text(far_, message) == SendResult::queued) ++sent;
            stuck = sent == before ? stuck + 1 : 0;
            ASSERT_LT(server_->queued_bytes(far_), 101'000U);
        }
        served_.drains = 0;
        pool_->resume(near_);
        await([&] { return heard_.messages.size() == sent && served_.drains > 0; });
        EXPECT_EQ(server_->queued_bytes(far_), 0U);
    });
}

TEST_P(BothEnds, AReaderThatNeverReadsIsGoneWithinTheCloseTimeout) {
    accept_.websocket.close_timeout = 20ms;
    plain_and_tls([&] {
        pool_->pause(near_);
        EXPECT_EQ(server_->send_text(far_, std::string(12 << 20, 'a')), SendResult::queued);
        server_->close(far_, CloseCode::policy_violation, "too slow");
        await([&] { return server_->connection_count() == 0; });
        EXPECT_EQ(served_.closures.at(0).reason, "too slow");
    });
}

TEST_P(BothEnds, APauseHoldsEvenMessagesThatHaveArrivedAndTheCloseBehindThem) {
    plain_and_tls([&] {
        served_.also = [&](ConnectionId from, const Message&) { server_->pause(from); };
        for (const char* const text : {"a", "b", "c"}) say(text);
        pool_->close(near_);
        for (std::size_t count = 1; count <= 3; ++count) {
            await([&] { return served_.messages.size() >= count; });
            idle(5ms);
            EXPECT_EQ(served_.messages.size(), count);
            EXPECT_TRUE(served_.closures.empty());
            server_->resume(far_);
        }
        await([&] { return !served_.closures.empty(); });
        EXPECT_EQ(served_.messages, (Texts{"a", "b", "c"}));
        EXPECT_EQ(served_.closures[0].code, CloseCode::normal);
    });
}

TEST_P(BothEnds, AMessageOverTheLimitClosesWith1009) {
    accept_.websocket.max_message_size = 100;
    plain_and_tls([&] {
        say(pattern(100));
        say(pattern(101));
        await([&] { return !heard_.closures.empty(); });
        EXPECT_EQ(served_.messages, Texts{pattern(100)});
        EXPECT_EQ(heard_.closures[0].code, CloseCode::message_too_big);
    });
}

TEST_P(BothEnds, APingIsAnswered) {
    plain_and_tls([&] {
        EXPECT_EQ(pool_->ping(near_, as_bytes(pattern(126))), SendResult::too_large);
        EXPECT_EQ(pool_->ping(near_, as_bytes("there?")), SendResult::queued);
        await([&] { return heard_.pongs == Texts{"there?"}; });
        EXPECT_EQ(served_.pings, Texts{"there?"});
    });
}

TEST_P(BothEnds, ABroadcastReachesEveryReaderAndNamesThoseItMissed) {
    plain_and_tls([&] {
        open();
        open();
        server_->close(served_.opened[1]);
        std::vector<ConnectionId> missed;
        server_->broadcast(served_.opened, MessageType::text, as_bytes("all"),
                           [&](ConnectionId reader, SendResult) { missed.push_back(reader); });
        await([&] { return heard_.messages == Texts{"all", "all"}; });
        EXPECT_EQ(missed, std::vector{served_.opened[1]});

        server_->shut_down(CloseCode::service_restart);
        await([&] { return server_->connection_count() == 0 && heard_.closures.size() == 3; });
        EXPECT_EQ(heard_.closures.back().code, CloseCode::service_restart);
    });
}

TEST_P(BothEnds, NothingAllocatesOnceWarm) {
    plain_and_tls([&] {
        const std::string text = pattern(256);
        int answers = 0;
        OnMessage count{[&](ConnectionId, const Message&) { ++answers; }};
        OnMessage back{[&](ConnectionId from, const Message& message) {
            static_cast<void>(server_->send(from, message.type, message.payload));
        }};
        server_->route("GET", "/lean", [&](const ServerRequest& request) { server_->accept(request.id, back); });
        near_ = pool_->connect_and_wait(url("/lean"), count, connect_).or_throw();
        const auto allocations_in_rounds = [&] {
            const std::uint64_t before = test::allocations();
            for (int round = 0; round < 100; ++round) {
                answers = 0;
                for (int index = 0; index < 10; ++index) static_cast<void>(pool_->send_text(near_, text));
                loop_->run_until([&] { return answers == 10; }, 20s);
            }
            return test::allocations() - before;
        };
        allocations_in_rounds();
        EXPECT_EQ(allocations_in_rounds(), 0U);
        EXPECT_EQ(answers, 10);
        pool_.reset();
        server_.reset();
    });
}

TEST_P(BothEnds, ASampledMessageCarriesItsTimes) {
    LatencyRecorder recorder;
    connect_.websocket.latency = {LatencySettings::every_receive, true, &recorder};
    plain_and_tls([&] {
        std::vector<LatencySample> samples;
        heard_.also = [&](ConnectionId, const Message& message) { samples.push_back(*message.latency); };
        // The kernel starts to stamp packets a moment after the first socket asks it to.
        await([&] {
            if (server_->queued_bytes(far_) == 0 && (samples.empty() || !samples.back().kernel_received_at)) {
                for (const char* const text : {"first", "queued"}) static_cast<void>(server_->send_text(far_, text));
            }
            return !samples.empty() && samples.back().kernel_received_at;
        });
        EXPECT_TRUE(samples[0].first_in_chunk && !samples[1].first_in_chunk);
        EXPECT_EQ(samples[1].message_number, 1U);
        EXPECT_LE(*samples.back().kernel_received_at, samples.back().received_at);
        EXPECT_EQ(samples[0].elapsed.receive_to_plaintext > 0ns, tls_);
        pool_.reset();
    });
    EXPECT_GE(recorder.cumulative().of(Stage::receive_to_message).count(), 4U);
}

TEST_P(BothEnds, AnUpgradeMayBeAcceptedLaterOrRefused) {
    start(false);
    std::vector<RequestId> waiting;
    server_->route("GET", "/gate", [&](const ServerRequest& request) {
        if (request.header("Authorization") == "friend") return waiting.push_back(request.id);
        server_->respond(request.id, HttpResponse::text(401, "who are you?\n"));
    });
    EXPECT_EQ(pool_->connect_and_wait(url("/gate"), heard_).error().message,
              "the server refused the WebSocket with HTTP status 401: who are you?");
    EXPECT_EQ(heard_.closures.at(0).http_status, 401);
    EXPECT_EQ(HttpClient(*loop_, url()).fetch({})->status, 426);

    near_ =
        pool_->connect(url("/gate"), heard_, {.headers = {{"Authorization", "friend"}}, .subprotocols = {"v2", "v1"}});
    EXPECT_EQ(pool_->send_text(near_, "early"), SendResult::not_open);
    await([&] { return !waiting.empty(); });
    far_ = server_->accept(waiting[0], served_, {.subprotocol = "v1"});
    EXPECT_EQ(server_->send_text(far_, "welcome"), SendResult::queued);
    EXPECT_TRUE(served_.opened.empty());
    await([&] { return heard_.messages == Texts{"welcome"} && served_.opened == std::vector{far_}; });
    EXPECT_EQ(pool_->subprotocol(near_), "v1");
}

TEST_P(BothEnds, ABadCertificateIsRefusedAndALiveServerTakesANewOne) {
    start(true);
    open();
    const auto failure_with = [&](const test::CertificateFiles& files) {
        std::filesystem::rename(files.certificate, files_.certificate);
        std::filesystem::rename(files.key, files_.key);
        context_->reload().or_throw();
        connect_.dial.tls = TlsClientContext::create({.ca_file = authority_.ca_file()}).or_throw();
        Recorder recorder;
        const Result<ConnectionId> connected = pool_->connect_and_wait(url(), recorder, connect_);
        return connected ? "" : connected.error().message;
    };
    EXPECT_PRED2(contains, failure_with(authority_.issue(host_names(), -1h)), "expired");
    EXPECT_PRED2(contains, failure_with(authority_.issue("DNS:other.test")), "mismatch");
    EXPECT_PRED2(contains, failure_with(test::CertificateAuthority{directory_.path() / "other"}.issue(host_names())),
                 "was refused");
    say("still here");
    await([&] { return served_.messages == Texts{"still here"}; });
}

}  // namespace
}  // namespace pitside::transport

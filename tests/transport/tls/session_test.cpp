#include <gtest/gtest.h>

#include "tests/support/environment.hpp"
#include "tests/transport/tls/ends.hpp"

namespace pitside::transport {
namespace {

using namespace std::chrono_literals;
using test::converse;
using test::TlsEnd;

struct Exchange {
    Exchange(const TlsClientContext& from, const TlsServerContext& to, std::string_view host = "localhost",
             std::uint16_t port = 443)
        : client{TlsSession::client(from, host, port)}, server{TlsSession::server(to)} {
        converse(client, server);
    }

    [[nodiscard]] bool is_open() const {
        return client.session.state() == TlsState::open && server.session.state() == TlsState::open;
    }
    [[nodiscard]] bool resumed() const { return client.session.agreement().resumed; }

    TlsEnd client;
    TlsEnd server;
};

class Tls : public testing::Test {
protected:
    TlsClientContext client_context(TlsClientSettings settings = {}) {
        settings.ca_file = authority.ca_file();
        return TlsClientContext::create(settings).or_throw();
    }

    static TlsServerContext server_context(const test::CertificateFiles& files, const TlsPolicy& policy = {}) {
        return TlsServerContext::create({files.certificate, files.key, "", policy}).or_throw();
    }

    static std::string refusal(const std::string& certificate, const std::string& key) {
        return TlsServerContext::create({certificate, key}).error().message;
    }

    test::TemporaryDirectory directory;
    test::CertificateAuthority authority{directory.path()};
    test::CertificateFiles good = authority.issue();
};

class TlsVersions : public Tls, public testing::WithParamInterface<TlsVersion> {
protected:
    TlsPolicy policy{.max_version = GetParam()};
    TlsClientContext trusting = client_context();
    TlsServerContext serving = server_context(good, policy);
};

INSTANTIATE_TEST_SUITE_P(Both, TlsVersions, testing::Values(TlsVersion::v1_2, TlsVersion::v1_3));

TEST_P(TlsVersions, CarryDataBothWaysAByteAtATimeFromBeforeTheHandshake) {
    TlsEnd client{TlsSession::client(trusting, "localhost", 443)};
    TlsEnd server{TlsSession::server(serving)};
    const std::string large(40'000, 'x');
    client.send("early");
    server.send(large);
    EXPECT_EQ(client.session.held_back(), 5);
    while (!client.unsent.empty()) {
        for (const char byte : client.take_output()) server.feed({byte});
        for (const char byte : server.take_output()) client.feed({byte});
    }
    EXPECT_EQ(server.delivered, "early");
    EXPECT_TRUE(client.delivered == large);
    EXPECT_EQ(client.session.held_back(), 0);
    EXPECT_EQ(client.session.agreement().version, GetParam());
    EXPECT_EQ(client.session.agreement().alpn, "http/1.1");
    EXPECT_EQ(client.session.agreement().engine == TlsEngine::openssl, GetParam() == TlsVersion::v1_2);
    EXPECT_EQ(server.session.agreement().engine, TlsEngine::openssl);
}

TEST_P(TlsVersions, RefuseAnExpiredCertificate) {
    const Exchange link{trusting, server_context(authority.issue("DNS:localhost", -1h), policy)};
    EXPECT_EQ(link.client.session.error(), R"(the certificate of "localhost" was refused: certificate has expired)");
    EXPECT_EQ(link.server.session.state(), TlsState::failed);
}

TEST_P(TlsVersions, RefuseAnUntrustedCertificateUnlessToldNotToCheck) {
    test::CertificateAuthority stranger{directory.path() / "stranger"};
    const TlsServerContext impostor = server_context(stranger.issue(), policy);
    EXPECT_TRUE(Exchange(trusting, impostor).client.session.error().starts_with("the certificate of"));
    EXPECT_FALSE(Exchange(TlsClientContext::create().or_throw(), impostor).is_open());
    EXPECT_TRUE(Exchange(client_context({.verify = false}), impostor).is_open());
}

TEST_P(TlsVersions, CheckTheHostNameOrAddress) {
    const TlsServerContext named = server_context(authority.issue("DNS:*.feed.test,DNS:w*.x.test,IP:::1"), policy);
    for (const char* host : {"a.feed.test", "A.Feed.test.", "::1"}) {
        EXPECT_TRUE(Exchange(trusting, named, host).is_open()) << host;
    }
    for (const char* host : {"localhost", "feed.test", "a.b.feed.test", "ws.x.test", "127.0.0.1"}) {
        EXPECT_TRUE(Exchange(trusting, named, host).client.session.error().ends_with("mismatch")) << host;
    }
}

TEST_P(TlsVersions, ResumeWithTheSameServerEvenAfterACut) {
    EXPECT_FALSE(Exchange(trusting, serving).resumed());
    for (int again = 0; again < 4; ++again) {
        Exchange link{trusting, serving};
        link.server.send("data");
        converse(link.client, link.server);
        EXPECT_TRUE(link.resumed());
        EXPECT_EQ(link.client.delivered, "data");
    }
    EXPECT_FALSE(Exchange(trusting, serving, "127.0.0.1").resumed());
    EXPECT_FALSE(Exchange(trusting, serving, "localhost", 444).resumed());
}

TEST_P(TlsVersions, KeepNoMoreTicketsThanAsked) {
    for (const std::size_t capacity : {0, 1}) {
        const TlsClientContext forgetful = client_context({.cached_sessions = capacity});
        EXPECT_FALSE(Exchange(forgetful, serving, "localhost", 1).resumed());
        EXPECT_FALSE(Exchange(forgetful, serving, "localhost", 2).resumed());
        EXPECT_EQ(Exchange(forgetful, serving, "localhost", 2).resumed(), capacity == 1);
        EXPECT_FALSE(Exchange(forgetful, serving, "localhost", 1).resumed());
    }
}

TEST_P(TlsVersions, TellCloseNotifyFromACut) {
    Exchange link{trusting, serving};
    link.server.send("last");
    link.server.session.close(link.server);
    link.server.send("too late");
    const std::string wire = link.server.take_output();
    link.client.feed(wire.substr(0, wire.size() - 1));
    EXPECT_EQ(link.client.session.state(), TlsState::open);
    link.client.feed({wire.back()});
    EXPECT_EQ(link.client.session.state(), TlsState::closed);
    EXPECT_EQ(link.client.delivered, "last");

    link.client.session.close(link.client);
    converse(link.client, link.server);
    EXPECT_EQ(link.server.session.state(), TlsState::closed);
}

TEST_P(TlsVersions, AServerRefusesAReplayedRecord) {
    Exchange link{trusting, serving};
    link.client.send("buy");
    const std::string record = link.client.take_output();
    link.server.feed(record + record);
    EXPECT_EQ(link.server.delivered, "buy");
    EXPECT_EQ(link.server.session.state(), TlsState::failed);
}

TEST_P(TlsVersions, AServerMayDemandACertificate) {
    const auto demanding =
        TlsServerContext::create({good.certificate, good.key, authority.ca_file(), policy}).or_throw();
    const auto mine = authority.issue("DNS:trader");
    EXPECT_TRUE(
        Exchange(client_context({.certificate_file = mine.certificate, .key_file = mine.key}), demanding).is_open());
    EXPECT_EQ(Exchange(trusting, demanding).server.session.state(), TlsState::failed);
}

TEST_F(Tls, TheEndOfTheHandshakeIsSeenBeforeTheFirstData) {
    TlsEnd client{TlsSession::client(client_context(), "localhost", 443)};
    TlsEnd server{TlsSession::server(server_context(good))};
    client.send("hello");
    server.feed(client.take_output());
    client.feed(server.take_output());
    MutableBytes flight = std::as_writable_bytes(std::span{client.unsent});
    EXPECT_TRUE(server.session.open(flight, server).empty());
    EXPECT_EQ(server.session.state(), TlsState::open);
    EXPECT_EQ(as_text(server.session.open(flight, server)), "hello");
}

TEST_F(Tls, EitherEndMayUpdateKeys) {
    Exchange link{client_context(), server_context(good)};
    for (const bool ask_peer : {false, true}) {
        for (TlsEnd* end : {&link.client, &link.server}) {
            EXPECT_TRUE(end->session.update_keys(ask_peer, *end));
            converse(link.client, link.server);
            link.client.send("c");
            link.server.send("s");
            converse(link.client, link.server);
        }
    }
    EXPECT_EQ(link.server.delivered, "cccc");
    EXPECT_EQ(link.client.delivered, "ssss");
}

TEST_F(Tls, AnotherCipherFallsBackToOpenSsl) {
    Exchange link{client_context(), server_context(good, {.cipher_suites = "TLS_CHACHA20_POLY1305_SHA256"})};
    link.server.send("data");
    converse(link.client, link.server);
    EXPECT_EQ(link.client.session.agreement().engine, TlsEngine::openssl);
    EXPECT_EQ(link.client.delivered, "data");
}

TEST_F(Tls, AlpnTakesTheServersFavouriteAndRefusesStrangers) {
    const TlsServerContext serving = server_context(good, {.alpn = {"a", "b"}});
    EXPECT_EQ(Exchange(client_context({.policy = {.alpn = {"b", "a"}}}), serving).client.session.agreement().alpn, "a");
    EXPECT_TRUE(Exchange(client_context({.policy = {.alpn = {}}}), serving).is_open());
    EXPECT_TRUE(Exchange(client_context(), serving).client.session.error().ends_with("no application protocol"));
}

TEST_F(Tls, APeerThatSpeaksNoTlsIsToldApart) {
    TlsEnd client{TlsSession::client(client_context(), "localhost", 80)};
    client.feed("HTTP/1.1 400 Bad Request\r\n\r\n");
    EXPECT_EQ(client.session.error(), "the TLS handshake failed: the peer sent something that is not TLS");
    TlsEnd server{TlsSession::server(server_context(good))};
    server.feed("GET / HTTP/1.1\r\n\r\n");
    EXPECT_EQ(server.session.error(), "the TLS handshake failed: the peer sent plain HTTP to a TLS port");
}

TEST_F(Tls, AHostThatWouldWeakenTheCheckIsRefused) {
    using namespace std::string_view_literals;
    for (const std::string_view host : {""sv, "."sv, ".test"sv, "localhost\0.test"sv, "a b"sv}) {
        EXPECT_FALSE(TlsSession::client(client_context(), host, 443)) << host;
    }
}

TEST_F(Tls, BadFilesAreNamed) {
    const std::string missing = directory.path() / "missing.pem";
    const std::string other_key = authority.issue().key;
    EXPECT_EQ(refusal(missing, good.key), "TLS certificate \"" + missing + "\": No such file or directory");
    EXPECT_EQ(refusal(good.certificate, missing), "TLS key \"" + missing + "\": No such file or directory");
    EXPECT_EQ(refusal(good.certificate, ""), "TLS needs both a certificate file and a key file");
    EXPECT_EQ(refusal(good.certificate, other_key),
              "TLS key \"" + other_key + "\" does not belong to the certificate \"" + good.certificate + '"');
    EXPECT_TRUE(
        refusal(good.key, good.certificate).starts_with("TLS key \"" + good.certificate + "\": expected a PEM"));
    EXPECT_EQ(TlsClientContext::create({.ca_file = missing}).error().message,
              "TLS CA file \"" + missing + "\": No such file or directory");
    EXPECT_FALSE(TlsClientContext::create({.ca_file = good.key}));
}

TEST_F(Tls, BadSettingsAreRefused) {
    EXPECT_FALSE(TlsClientContext::create({.policy = {TlsVersion::v1_3, TlsVersion::v1_2}}));
    EXPECT_FALSE(TlsClientContext::create({.policy = {.cipher_suites = "ROT13"}}));
    EXPECT_FALSE(TlsClientContext::create({.policy = {.alpn = {""}}}));
    EXPECT_FALSE(parse_tls_engine("fast"));
    EXPECT_EQ(*parse_tls_engine(name_of(TlsEngine::ipsec_mb)), TlsEngine::ipsec_mb);
}

TEST_F(Tls, AReloadServesNewSessionsAndABadOneChangesNothing) {
    TlsServerContext serving = server_context(good);
    Exchange earlier{client_context(), serving};
    const auto renewed = authority.issue("DNS:renewed.test");
    std::filesystem::rename(renewed.certificate, good.certificate);
    EXPECT_FALSE(serving.reload());
    EXPECT_TRUE(Exchange(client_context(), serving).is_open());

    std::filesystem::rename(renewed.key, good.key);
    EXPECT_TRUE(serving.reload());
    EXPECT_TRUE(Exchange(client_context(), serving, "renewed.test").is_open());
    earlier.server.send("still here");
    converse(earlier.client, earlier.server);
    EXPECT_EQ(earlier.client.delivered, "still here");
}

}  // namespace
}  // namespace pitside::transport

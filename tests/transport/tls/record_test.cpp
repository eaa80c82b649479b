// Every rule here runs on each engine. One of them is OpenSSL's own record layer, which holds the others to it.
#include <gtest/gtest.h>

#include <random>

#include "tests/support/allocations.hpp"
#include "tests/support/environment.hpp"
#include "tests/transport/tls/ends.hpp"

namespace pitside::transport {
namespace {

using namespace std::string_literals;
using test::ForgingServer;
using tls_record::Type;

constexpr const char* aes_128 = "TLS_AES_128_GCM_SHA256";
constexpr const char* aes_256 = "TLS_AES_256_GCM_SHA384";

struct Link {
    Link(const TlsClientContext& client_context, SSL_CTX& server_context)
        : client{TlsSession::client(client_context, "localhost", 443)}, server{server_context} {
        test::converse(client, server);
    }

    test::TlsEnd client;
    ForgingServer server;
};

class Records : public testing::TestWithParam<std::tuple<TlsEngine, const char*>> {
protected:
    void SetUp() override {
        if (!is_available(engine())) GTEST_SKIP() << "intel-ipsec-mb is not available";
        server_context = ForgingServer::make_context(authority.issue());
        client_context = TlsClientContext::create({.ca_file = authority.ca_file(),
                                                   .cached_sessions = 0,
                                                   .engine = engine(),
                                                   .policy = {.cipher_suites = std::get<1>(GetParam())}})
                             .or_throw();
    }

    static TlsEngine engine() { return std::get<0>(GetParam()); }
    Link connect() { return {*client_context, *server_context}; }

    static void expect_refusal(Link& link, const std::string& bytes, int alert) {
        const std::string before = link.client.delivered;
        link.client.feed(bytes + link.server.forge_data("after"));
        EXPECT_EQ(link.client.session.state(), TlsState::failed);
        EXPECT_EQ(link.client.delivered, before);
        link.server.feed(link.client.take_output());
        EXPECT_EQ(link.server.alert_received, alert) << link.client.session.error();
    }

    test::TemporaryDirectory directory;
    test::CertificateAuthority authority{directory.path()};
    openssl::Owned<SSL_CTX> server_context;
    std::optional<TlsClientContext> client_context;
};

INSTANTIATE_TEST_SUITE_P(Engines, Records,
                         testing::Combine(testing::Values(TlsEngine::openssl, TlsEngine::evp, TlsEngine::ipsec_mb),
                                          testing::Values(aes_128, aes_256)));

TEST_P(Records, OpensWhatOpenSslSealsAtEverySizeWithPaddingTicketsAndKeyUpdates) {
    auto [client, server] = connect();
    ASSERT_EQ(client.session.agreement().engine, engine());
    ASSERT_EQ(client.session.agreement().cipher, std::get<1>(GetParam()));
    std::mt19937 random{1};
    std::string sent;
    for (std::size_t step = 1; step < (test::long_form() ? 17'000U : 600U); ++step) {
        std::string data(step % 100 == 0 ? 16'300 + random() % 200 : step, '\0');
        for (char& c : data) c = static_cast<char>(random() % 3 == 0 ? 0 : random());
        if (random() % 20 == 0) SSL_set_block_padding(server.ssl(), random() % 2 * 512);
        if (random() % 30 == 0) {
            SSL_key_update(server.ssl(), static_cast<int>(random() % 2));
        } else if (random() % 30 == 0) {
            SSL_new_session_ticket(server.ssl());
        }
        ASSERT_GT(SSL_write(server.ssl(), data.data(), static_cast<int>(data.size())), 0);
        sent += data;
        const std::string wire = server.take_output();
        const std::size_t cut = random() % wire.size();
        client.feed(wire.substr(0, cut));
        client.feed(wire.substr(cut));
    }
    EXPECT_EQ(client.session.error(), "");
    EXPECT_TRUE(client.delivered == sent);
}

TEST_P(Records, GiveTheSameResultWhereverTheInputIsSplit) {
    auto [client, server] = connect();
    for (std::size_t cut = 0;; ++cut) {
        std::string wire = server.forge_data("one");
        wire += server.forge(Type::handshake, ForgingServer::ticket_message());
        wire += server.forge_key_update(true);
        wire += server.forge(Type::application_data, "two", 7);
        if (cut > wire.size()) break;
        client.feed(wire.substr(0, cut));
        client.feed(wire.substr(cut));
        ASSERT_EQ(std::exchange(client.delivered, {}), "onetwo") << cut;
    }
}

TEST_P(Records, DeliverNothingBeforeTheLastByteOfTheTag) {
    auto [client, server] = connect();
    for (const char byte : server.forge_data("secret")) {
        ASSERT_EQ(client.delivered, "");
        client.feed({byte});
    }
    EXPECT_EQ(client.delivered, "secret");
}

TEST_P(Records, AreRefusedWithAnyByteAltered) {
    for (std::size_t at = 0; at < tls_record::header_size + 4 + tls_record::tag_size; ++at) {
        auto [client, server] = connect();
        std::string wire = server.forge_data("pay");
        wire[at] ^= 1;
        client.feed(wire + server.forge_data(std::string(300, 'x')));
        EXPECT_EQ(client.session.state(), TlsState::failed) << at;
        EXPECT_EQ(client.delivered, "") << at;
    }
}

TEST_P(Records, AreRefusedWhenReplayed) {
    Link link = connect();
    const std::string first = link.server.forge_data("pay");
    link.client.feed(first);
    expect_refusal(link, first, SSL_AD_BAD_RECORD_MAC);
    EXPECT_EQ(link.client.delivered, "pay");
}

TEST_P(Records, AreRefusedWhenReordered) {
    Link link = connect();
    const std::string first = link.server.forge_data("first");
    expect_refusal(link, link.server.forge_data("second") + first, SSL_AD_BAD_RECORD_MAC);
}

TEST_P(Records, MayBeEmptyOrFullButNoLonger) {
    Link link = connect();
    const std::string full(tls_record::max_content, 'x');
    link.client.feed(link.server.forge_data(""));
    link.client.feed(link.server.forge_data(full));
    EXPECT_TRUE(link.client.delivered == full);
    expect_refusal(link, link.server.forge_data(full + 'x'), SSL_AD_RECORD_OVERFLOW);
}

TEST_P(Records, OfAnImpossibleLengthAreRefusedAtTheirHeader) {
    Link link = connect();
    link.client.feed("\x17\3\3\xff\xff");
    EXPECT_EQ(link.client.session.state(), TlsState::failed);
}

TEST_P(Records, TooShortForATagAreRefused) {
    for (char length = 1; length <= 16; ++length) {
        Link link = connect();
        link.client.feed("\x17\3\3\0"s + length + std::string(length, 'x'));
        EXPECT_EQ(link.client.session.state(), TlsState::failed);
    }
}

TEST_P(Records, OfNoKnownTypeAreRefused) {
    for (const int type : {0, 20, 24, 255}) {
        Link link = connect();
        expect_refusal(link, link.server.forge(static_cast<Type>(type), "", 5), SSL_AD_UNEXPECTED_MESSAGE);
    }
}

TEST_P(Records, AnAlertInTheClearIsNoCloseNotify) {
    Link link = connect();
    link.client.feed("\x15\3\3\0\2\1\0"s);
    EXPECT_EQ(link.client.session.state(), TlsState::failed);
}

TEST_P(Records, AFatalAlertIsNamed) {
    auto [client, server] = connect();
    client.feed(server.forge(Type::alert, "\2\x50"));
    EXPECT_EQ(client.session.state(), TlsState::failed);
    EXPECT_EQ(client.session.error(), "TLS failed: tlsv1 alert internal error");
}

TEST_P(Records, NothingIsDeliveredAfterCloseNotify) {
    auto [client, server] = connect();
    const std::string close_notify = server.forge(Type::alert, "\1\0"s);
    client.feed(close_notify + server.forge_data("late"));
    EXPECT_EQ(client.session.state(), TlsState::closed);
    EXPECT_EQ(client.delivered, "");
}

TEST_P(Records, KeyUpdateIsAnsweredOnlyOnRequest) {
    for (const bool requested : {false, true}) {
        auto [client, server] = connect();
        std::string wire = server.forge_data("before ");
        wire += server.forge_key_update(requested);
        wire += server.forge_data("after");
        client.feed(wire);
        client.send("reply");
        server.feed(client.take_output());
        EXPECT_EQ(client.delivered, "before after");
        EXPECT_EQ(server.delivered, "reply");
        EXPECT_EQ(server.key_updates_received, requested ? 1 : 0);
    }
}

TEST_P(Records, KeyUpdateMustEndItsRecord) {
    Link link = connect();
    expect_refusal(link, link.server.forge(Type::handshake, "\x18\0\0\1\0"s + ForgingServer::ticket_message()),
                   SSL_AD_UNEXPECTED_MESSAGE);
}

TEST_P(Records, ATicketMaySpanRecordsAndWhatIsSentMeanwhileFollowsIt) {
    const std::string ticket = ForgingServer::ticket_message();
    for (std::size_t cut = 1; cut < ticket.size(); ++cut) {
        auto [client, server] = connect();
        client.feed(server.forge(Type::handshake, ticket.substr(0, cut)));
        client.send("mean");
        client.send("while");
        client.session.close(client);
        client.feed(server.forge(Type::handshake, ticket.substr(cut)));
        client.feed(server.forge_data("data"));
        server.feed(client.take_output());
        EXPECT_EQ(client.delivered, "data") << cut << client.session.error();
        EXPECT_EQ(server.delivered, "meanwhile") << cut;
        EXPECT_EQ(server.alert_received, SSL_AD_CLOSE_NOTIFY) << cut;
    }
}

TEST_P(Records, DataMayNotInterruptAHandshakeMessage) {
    Link link = connect();
    expect_refusal(link, link.server.forge(Type::handshake, ForgingServer::ticket_message().substr(0, 6)),
                   SSL_AD_UNEXPECTED_MESSAGE);
}

TEST_P(Records, AreOpenedInPlaceWithoutAllocating) {
    if (engine() == TlsEngine::openssl) return;
    auto [client, server] = connect();
    std::string wire = server.forge_data("in place");
    wire += server.forge_data("carried");
    const MutableBytes all = std::as_writable_bytes(std::span{wire});
    MutableBytes head = all.first(all.size() - 3);
    MutableBytes tail = all.last(3);

    const auto before = test::allocations();
    const MutableBytes first = client.session.open(head, client);
    const MutableBytes partial = client.session.open(head, client);
    const MutableBytes second = client.session.open(tail, client);
    EXPECT_EQ(test::allocations(), before);
    EXPECT_EQ(first.data(), &all[tls_record::header_size]);
    EXPECT_TRUE(partial.empty());
    EXPECT_EQ(as_text(second), "carried");
}

TEST_P(Records, OpenSslOpensWhatIsSealedAtEverySizeAcrossKeyUpdatesFromBothEnds) {
    auto [client, server] = connect();
    std::mt19937 random{1};
    std::string sent;
    int updates = 0;
    for (const std::size_t around : {std::size_t{20}, tls_record::max_content, 3 * tls_record::max_content}) {
        for (std::size_t size = around - 19; size < around + 20; ++size) {
            if (size % 5 == 0) updates += client.session.update_keys(size % 2 == 0, client) ? 1 : 0;
            if (size % 5 == 2) {
                client.feed(server.forge_key_update(true));
                ++updates;
            }
            const std::string text(size, static_cast<char>(random()));
            client.send(text);
            sent += text;
        }
    }
    client.session.close(client);
    server.feed(client.take_output());
    EXPECT_TRUE(server.delivered == sent);
    EXPECT_EQ(server.key_updates_received, updates);
    EXPECT_EQ(server.alert_received, SSL_AD_CLOSE_NOTIFY);
}

TEST_P(Records, TheHostIsNamedToTheServerUnlessItIsAnAddress) {
    EXPECT_STREQ(SSL_get_servername(connect().server.ssl(), TLSEXT_NAMETYPE_host_name), "localhost");
    test::TlsEnd client{TlsSession::client(*client_context, "127.0.0.1", 443)};
    ForgingServer server{*server_context};
    test::converse(client, server);
    EXPECT_EQ(client.session.state(), TlsState::open);
    EXPECT_EQ(SSL_get_servername(server.ssl(), TLSEXT_NAMETYPE_host_name), nullptr);
}

TEST_P(Records, AProtocolThatWasNotOfferedIsRefused) {
    const auto choose_h2 = [](SSL*, const unsigned char** chosen, unsigned char* size, const unsigned char*, unsigned,
                              void*) {
        *chosen = reinterpret_cast<const unsigned char*>("h2");
        *size = 2;
        return SSL_TLSEXT_ERR_OK;
    };
    SSL_CTX_set_alpn_select_cb(server_context.get(), choose_h2, nullptr);
    EXPECT_EQ(connect().client.session.state(), TlsState::failed);
}

}  // namespace
}  // namespace pitside::transport

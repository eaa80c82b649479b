// A server that holds the right keys and sends anything. A client on the direct path must do as one on OpenSSL's
// record layer does.
#include <fuzzer/FuzzedDataProvider.h>

#include "tests/support/environment.hpp"
#include "tests/transport/tls/ends.hpp"

namespace {

using namespace pitside;
using namespace pitside::transport;
using test::ForgingServer;
using tls_record::Type;

struct Contexts {
    test::TemporaryDirectory directory;
    openssl::Owned<SSL_CTX> server = ForgingServer::make_context(test::CertificateAuthority{directory.path()}.issue());
    TlsClientContext direct = TlsClientContext::create({.verify = false, .cached_sessions = 0}).or_throw();
    TlsClientContext plain =
        TlsClientContext::create({.verify = false, .cached_sessions = 0, .engine = TlsEngine::openssl}).or_throw();
};

std::string next_record(ForgingServer& server, FuzzedDataProvider& input) {
    const auto padding = input.ConsumeIntegralInRange<std::size_t>(0, 3);
    switch (input.ConsumeIntegralInRange(0, 5)) {
    case 0: return server.forge(Type::application_data, input.ConsumeRandomLengthString(32), padding);
    case 1: return server.forge_key_update(input.ConsumeBool());
    case 2: return server.forge(Type::handshake, ForgingServer::ticket_message(), padding);
    case 3: {
        const std::string ticket = ForgingServer::ticket_message();
        const auto cut = input.ConsumeIntegralInRange<std::size_t>(1, ticket.size() - 1);
        const std::string first = server.forge(Type::handshake, ticket.substr(0, cut));
        return first + server.forge(Type::handshake, ticket.substr(cut));
    }
    case 4: return server.forge(Type::alert, input.ConsumeRandomLengthString(3), padding);
    default: {
        const auto type = static_cast<Type>(input.ConsumeIntegralInRange(19, 24));
        return server.forge(type, input.ConsumeRandomLengthString(64), padding);
    }
    }
}

struct Seen {
    std::string by_client;
    TlsState state;
    std::string by_server;
};

Seen play(const TlsClientContext& context, SSL_CTX& server_context, FuzzedDataProvider input) {
    test::TlsEnd client{TlsSession::client(context, "localhost", 443)};
    ForgingServer server{server_context};
    test::converse(client, server);
    for (int count = 0; count < 12 && input.remaining_bytes() > 0; ++count) {
        const std::string wire = next_record(server, input);
        const auto cut = input.ConsumeIntegralInRange<std::size_t>(0, wire.size());
        client.feed(wire.substr(0, cut));
        if (input.ConsumeBool()) client.send("x");
        client.feed(wire.substr(cut));
    }
    server.feed(client.take_output());
    return {client.delivered, client.session.state(), server.delivered};
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const Contexts contexts;
    const Seen direct = play(contexts.direct, *contexts.server, {data, size});
    const Seen reference = play(contexts.plain, *contexts.server, {data, size});
    PITSIDE_INVARIANT(direct.by_client == reference.by_client);
    PITSIDE_INVARIANT(direct.state == reference.state);
    PITSIDE_INVARIANT(direct.by_server == reference.by_server);
    return 0;
}

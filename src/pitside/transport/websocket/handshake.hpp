#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "pitside/transport/http/message.hpp"
#include "pitside/transport/http/url.hpp"
#include "pitside/transport/websocket/deflate.hpp"

// The opening handshake of RFC 6455, section 4, from both ends.
namespace pitside::transport {

struct HandshakeTerms {
    std::string subprotocol;
    std::optional<DeflateTerms> deflate;
};

struct UpgradeOffer {
    /// Random, and new for each request.
    std::array<std::byte, 16> nonce{};
    std::vector<std::string> subprotocols;
    bool deflate = false;
};

/// A Host among `headers` replaces the URL's.
[[nodiscard]] HttpRequest upgrade_request(const Url& url, const UpgradeOffer& offer, HttpHeaders headers = {});

/// Checks the server's answer to that request.
[[nodiscard]] Result<HandshakeTerms> check_upgrade(const UpgradeOffer& offer, const HttpResponse& response);

[[nodiscard]] bool asks_for_upgrade(const HttpRequest& request);

struct UpgradeAnswer {
    HttpResponse response;
    /// Set if the response is a 101, and not a refusal.
    std::optional<HandshakeTerms> terms;
};

/// Agrees to `subprotocol`, and to compression if `deflate`, each only if the client offered it.
[[nodiscard]] UpgradeAnswer answer_upgrade(const HttpRequest& request, std::string_view subprotocol, bool deflate);

}  // namespace pitside::transport

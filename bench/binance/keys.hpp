#pragma once

#include <string>

#include "pitside/transport/http/url.hpp"

#include "bench/venue/served_venue.hpp"

namespace pitside::bench {

/// A bot's way into a venue, by default for the sample account `buyer`.
struct BotKey {
    transport::Url venue;
    std::string api_key;
    /// For HMAC, or a private key in PEM.
    std::string secret;

    [[nodiscard]] static BotKey hmac(transport::Loop& loop, const ServedVenue& served,
                                     std::string_view account = "buyer");
    [[nodiscard]] static BotKey ed25519(transport::Loop& loop, const ServedVenue& served);

    [[nodiscard]] transport::Url url(std::string target) const {
        return {false, venue.host, venue.port, std::move(target)};
    }
};

/// Gives the answer, and throws if it is a refusal.
std::string post_as_admin(transport::Loop& loop, const ServedVenue& served, const std::string& route, std::string body);

}  // namespace pitside::bench

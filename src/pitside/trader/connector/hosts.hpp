#pragma once

#include <string>

#include "pitside/transport/http/url.hpp"

namespace pitside::trader {

/// Where a venue has its streams and its REST API.
struct VenueHosts {
    std::string stream_url;
    std::string rest_url;
    /// One of Binance's or OKX's own. Any other venue has everything at one address.
    bool known = false;
    /// OKX's demo trading, which REST requests must ask for.
    bool simulated = false;
};

/// By the address that takes its orders.
[[nodiscard]] VenueHosts hosts_of(const transport::Url& order_url);

}  // namespace pitside::trader

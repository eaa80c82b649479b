#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pitside/transport/http/message.hpp"

namespace pitside::venue {

/// Keeps other sites' pages from using a browser to reach the venue: directly, which shows in `Origin`, or by pointing
/// a name of their own at its address, which shows in `Host`.
struct OriginCheck {
    /// Names that the venue is known by, besides localhost and IP addresses. Pages from them are trusted.
    std::vector<std::string> allowed_hosts;
    bool loopback = true;
    /// A certificate ties the name to the venue.
    bool tls = false;

    /// The refusal, if any.
    [[nodiscard]] std::optional<transport::HttpResponse> operator()(const transport::HttpRequest& request) const;
};

}  // namespace pitside::venue

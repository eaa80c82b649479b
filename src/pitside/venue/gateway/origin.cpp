#include "pitside/venue/gateway/origin.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pitside/base/text.hpp"
#include "pitside/transport/io/address.hpp"

namespace pitside::venue {
namespace {

/// Of "example.org:8080" or "[::1]:8080".
std::string_view name_in(std::string_view authority) noexcept {
    if (authority.starts_with('[')) return authority.substr(1, authority.find(']') - 1);
    return authority.substr(0, authority.find(':'));
}

/// Empty for an origin that has none, such as "null".
std::string_view authority_in(std::string_view origin) noexcept {
    const std::size_t scheme_end = origin.find("://");
    return scheme_end == std::string_view::npos ? std::string_view{} : origin.substr(scheme_end + 3);
}

transport::HttpResponse refuse_site(std::string_view header, std::string_view value) {
    return transport::HttpResponse::text(
        403,
        fmt::format("{} {} is not this venue's own; `serve --allow-host NAME` admits a name\n", header, quote(value)));
}

}  // namespace

std::optional<transport::HttpResponse> OriginCheck::operator()(const transport::HttpRequest& request) const {
    const auto is_listed = [this](std::string_view name) {
        return std::ranges::any_of(allowed_hosts,
                                   [&](const auto& listed) { return equal_ignoring_case(name, listed); });
    };
    const std::string_view host = request.header("Host").value_or("");
    const auto origin = request.header("Origin");
    if (origin) {
        const std::string_view site = authority_in(*origin);
        if (site.empty() || !(equal_ignoring_case(site, host) || is_listed(name_in(site)))) {
            return refuse_site("Origin", *origin);
        }
    }

    // On a network, programs reach the venue by names that it cannot know, and they send no Origin.
    if (tls || (!loopback && !origin)) return std::nullopt;
    const std::string_view name = name_in(host);
    const bool own = name.empty() || equal_ignoring_case(name, "localhost") || transport::Address::from_ip(name);
    return own || is_listed(name) ? std::nullopt : std::optional{refuse_site("Host", host)};
}

}  // namespace pitside::venue

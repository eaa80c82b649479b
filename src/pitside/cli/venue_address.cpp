#include "pitside/cli/venue_address.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "pitside/cli/default_data.hpp"
#include "pitside/cli/json_view.hpp"
#include "pitside/protocol/auth/token.hpp"
#include "pitside/transport/http/client.hpp"
#include "pitside/venue/node/credentials.hpp"

namespace pitside::cli {
namespace {

constexpr std::chrono::minutes root_token_lifetime{1};
/// Longer than a server lets any answer take.
constexpr std::chrono::minutes longest_answer{6};

std::function<std::string()> root_tokens(const venue::DataDirectory& data) {
    return [data, master = venue::read_secret(data).or_throw()]() mutable {
        // The venue may have changed it since.
        if (const auto now = venue::read_secret(data)) master = *now;
        return auth::make_token(KeyId::root, master.secret_of(KeyId::root),
                                std::chrono::system_clock::now() + root_token_lifetime);
    };
}

Result<transport::HttpResponse> fetch_from(const std::string& node, const transport::TlsClientSettings& tls,
                                           transport::HttpRequest request, transport::HttpClientOptions options = {}) {
    const transport::Url url = transport::Url::parse(node).or_throw<BadInput>();
    if (url.tls) options.dial.tls = transport::TlsClientContext::create(tls).or_throw<BadInput>();
    const auto loop = transport::make_loop().or_throw();
    return transport::HttpClient{*loop, url, options}.fetch(std::move(request));
}

/// The first that is ready, or else the last. A request is sent to only one, as it has no number to tell a repeat by.
std::string choose_node(const trader::NativeClient::Options& venue) {
    const std::vector<std::string> nodes = transport::split_urls(venue.url).or_throw<BadInput>();
    return *std::find_if(nodes.begin(), nodes.end() - 1, [&](const std::string& node) {
        constexpr std::chrono::seconds probe_timeout{2};
        const auto response =
            fetch_from(node, venue.tls, {.target = "/readyz"},
                       {.dial = {.connect_timeout = probe_timeout}, .silence_timeout = probe_timeout});
        return response && response->status == 200;
    });
}

}  // namespace

void VenueAddress::declare(CommandLine& command) {
    command
        .option("--data", "DIR", &data_,
                "Act as the admin of the venue that runs on this directory (default: pitside-data)")
        .option("--url", "URL,...", &url_, "Or reach a venue at this address, or a cluster at any of these")
        .option("--token", "JWT", &token_, "Log in with this token (with --url, the default is $PITSIDE_TOKEN)")
        .option("--ca-file", "FILE", &ca_file_, "Trust these PEM certificates in place of the system's");
}

trader::NativeClient::Options VenueAddress::client_options() const {
    const venue::DataDirectory data{transport::system_disk(), data_.value_or(default_data())};
    trader::NativeClient::Options options{.tls = {.ca_file = ca_file_}};
    std::optional<std::string> token = token_;
    if (url_) {
        options.url = *url_;
        if (const char* const inherited = std::getenv("PITSIDE_TOKEN"); inherited != nullptr && !token && !data_)
            token = inherited;
        if (!token && !data_)
            throw BadInput{"--url needs --token or PITSIDE_TOKEN: `pitside key ACCOUNT` makes a token"};
    } else {
        options.url = venue::read_address(data).or_throw();
        options.next_url = [data, first = options.url] {
            const auto url = venue::read_address(data);
            return url ? *url : first;
        };
        // The address is one of this machine's own, which the certificate is unlikely to name.
        options.tls.verify = !ca_file_.empty();
    }
    options.token = token ? [token] { return *token; } : root_tokens(data);
    return options;
}

std::string VenueAddress::call_admin(std::string_view route, std::optional<std::string> body) const {
    const trader::NativeClient::Options venue = client_options();
    transport::HttpRequest request{.target = fmt::format("/admin/v1/{}", route),
                                   .headers = {{"Authorization", "Bearer " + venue.token()}}};
    if (body) {
        request.method = "POST";
        request.headers.push_back({"Content-Type", "application/json"});
        request.body = *std::move(body);
    }
    transport::HttpClientOptions options;
    if (route == "advance" || route.starts_with("statement") || route.starts_with("bust"))
        options.silence_timeout = longest_answer;
    auto fetched = fetch_from(choose_node(venue), venue.tls, std::move(request), options);
    if (!fetched && !url_) {
        throw std::runtime_error{fmt::format("{}; is a venue still running on {}?", fetched.error().message,
                                             data_.value_or(default_data()))};
    }
    transport::HttpResponse response = std::move(fetched).or_throw();
    if (response.status == 200) return std::move(response.body);
    if (response.status == 400) throw BadInput{message_of(response.body)};
    if (response.status == 404)
        throw std::runtime_error{venue.url + " has no admin routes: use the venue's admin port"};
    throw std::runtime_error{message_of(response.body)};
}

}  // namespace pitside::cli

#include "pitside/trader/connector/hosts.hpp"

#include <array>

#include "pitside/base/text.hpp"

namespace pitside::trader {
namespace {

struct KnownHosts {
    std::string_view order_host;
    std::string_view rest_url;
    /// Empty if the streams are at the orders' address.
    std::string_view stream_url;
    bool simulated = false;
};

constexpr auto known_hosts = std::to_array<KnownHosts>({
    {"ws-api.binance.com", "https://api.binance.com", "wss://stream.binance.com:9443"},
    {"demo-ws-api.binance.com", "https://demo-api.binance.com", "wss://demo-stream.binance.com"},
    {"ws-api.testnet.binance.vision", "https://testnet.binance.vision", "wss://stream.testnet.binance.vision"},
    {"ws-fapi.binance.com", "https://fapi.binance.com", "wss://fstream.binance.com"},
    {"testnet.binancefuture.com", "https://testnet.binancefuture.com", "wss://fstream.binancefuture.com"},
    {"ws.okx.com", "https://www.okx.com"},
    {"wseea.okx.com", "https://eea.okx.com"},
    {"wsus.okx.com", "https://us.okx.com"},
    {"wspap.okx.com", "https://openapi.okx.com", "", true},
    {"wseeapap.okx.com", "https://eea.okx.com", "", true},
    {"wsuspap.okx.com", "https://us.okx.com", "", true},
});

}  // namespace

VenueHosts hosts_of(const transport::Url& order_url) {
    const std::string same = (order_url.tls ? "wss://" : "ws://") + order_url.authority();
    std::string_view host = order_url.host;
    if (host.ends_with('.')) host.remove_suffix(1);
    for (const KnownHosts& known : known_hosts) {
        if (!equal_ignoring_case(known.order_host, host)) continue;
        return {known.stream_url.empty() ? same : std::string{known.stream_url}, std::string{known.rest_url}, true,
                known.simulated};
    }
    return {same, same};
}

}  // namespace pitside::trader

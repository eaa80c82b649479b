#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "pitside/base/function_ref.hpp"
#include "pitside/trader/connector/client_ids.hpp"
#include "pitside/trader/orders/messages.hpp"
#include "pitside/transport/tls/context.hpp"

namespace pitside::transport {
class Loop;
}

namespace pitside::trader {

struct Credentials {
    std::string api_key;
    /// An HMAC secret; or for Binance, an Ed25519 private key in PEM.
    std::string secret;

    /// A fresh one for a native login.
    [[nodiscard]] std::string token(Timestamp now) const;
};

struct ConnectorOptions {
    /// One address of the venue, or several with commas between.
    std::string url;
    /// If set, it is asked where to go before each attempt to reconnect.
    std::function<std::string()> next_url;
    transport::TlsClientSettings tls;
    Credentials credentials;
    /// In any letter case. None is the venue's first.
    std::vector<std::string> markets;
    /// Native only.
    bool cancel_on_disconnect = false;
};

/// One account at a real venue. It gets a broken connection back for as long as that takes.
class Connector : public RequestSink {
public:
    virtual ~Connector() = default;

    /// Those of `ConnectorOptions::markets`, in that order.
    [[nodiscard]] std::span<const Instrument> instruments() const noexcept { return instruments_; }

    /// From now on `reports` hears of the orders that have such ids. It must last until `close`.
    virtual void start(ClientIds ids, ReportSink& reports) = 0;

    /// Unless the venue is out of reach, `reports` hears `on_balances` if a spot market is traded, and `on_positions`
    /// if a contract is.
    virtual void ask_for_balances() = 0;

    /// `reports` hears again of the funding payments after that time, oldest first, if the venue keeps them.
    virtual void ask_for_funding(Timestamp /*after*/) {}

    /// Takes leave of the venue, turning the loop for a moment if that is needed.
    virtual void close() = 0;

    /// Why it has given up, such as for a key that was revoked.
    [[nodiscard]] const std::optional<Error>& failure() const noexcept { return failure_; }

protected:
    /// Throws if the connector fails first, or the venue takes too long. A hold does not count.
    void await(transport::Loop& loop, std::string_view url, FunctionRef<bool()> done);

    std::vector<Instrument> instruments_;
    std::optional<Error> failure_;
};

inline constexpr std::size_t max_markets = 256;

/// For each wanted market, its place among those offered; with none wanted, `usual`. Throws `BadInput`.
[[nodiscard]] std::vector<std::size_t> choose_markets(std::span<const std::string> wanted,
                                                      std::span<const std::string_view> offered, std::size_t usual = 0);

// Each turns the loop until it has logged in and knows the markets. They throw if the venue cannot be reached or
// refuses, and `BadInput` if it lacks a market.
[[nodiscard]] std::unique_ptr<Connector> connect_native(transport::Loop& loop, ConnectorOptions options);
[[nodiscard]] std::unique_ptr<Connector> connect_binance(transport::Loop& loop, ConnectorOptions options);

}  // namespace pitside::trader

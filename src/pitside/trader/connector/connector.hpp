#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "pitside/base/function_ref.hpp"
#include "pitside/trader/connector/client_ids.hpp"
#include "pitside/trader/connector/link/selector.hpp"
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
    /// OKX only.
    std::string passphrase;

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
    /// For orders, from 1 to `max_order_connections`. With several, each address of each host is probed.
    std::size_t connections = 1;
};

enum class ConnectorKind : std::uint8_t { native, binance, binance_futures, okx };

constexpr auto words_of(ConnectorKind) {
    return std::to_array<std::string_view>({"native", "binance", "binance-futures", "okx"});
}

/// One account at a real venue. It gets a broken connection back for as long as that takes.
class Connector : public RequestSink {
public:
    Connector() = default;
    Connector(const Connector&) = delete;
    Connector& operator=(const Connector&) = delete;
    virtual ~Connector() = default;

    /// Those of `ConnectorOptions::markets`, in that order.
    [[nodiscard]] std::span<const Instrument> instruments() const noexcept { return instruments_; }

    /// From now on `reports` hears of the orders that have such ids. It must last until `close`.
    virtual void start(ClientIds ids, ReportSink& reports) = 0;

    /// Unless the venue is out of reach, `reports` hears `on_balances` if a spot market is traded, and `on_positions`
    /// if a contract is.
    virtual void ask_for_balances() = 0;

    /// `reports` hears again of the funding payments after that time, oldest first, if the venue keeps them.
    void ask_for_funding(Timestamp after);

    [[nodiscard]] virtual std::span<const ConnectionStatus> connections() const noexcept = 0;

    /// Takes leave of the venue, turning the loop for a moment if that is needed.
    virtual void close() = 0;

    /// Why it has given up, such as for a key that was revoked.
    [[nodiscard]] const std::optional<Error>& failure() const noexcept { return failure_; }

protected:
    /// Throws if the connector fails first, or the venue takes too long. A hold does not count.
    void await(transport::Loop& loop, std::string_view url, FunctionRef<bool()> done);

    [[nodiscard]] bool trades_contracts() const noexcept;
    [[nodiscard]] bool trades_spot() const noexcept;

    /// Calls `report_funding` with what the venue has.
    virtual void read_funding(Timestamp /*after*/) {}
    void report_funding(std::span<const FundingPayment> oldest_first);

    /// A payment has been made. A venue's records may lag, so `recheck_funding` reads them again, twice.
    void expect_funding();
    void recheck_funding();

    void report_forced_close(const ForcedClose& close);

    /// The request may or may not have been carried out.
    void report_doubt(const Request& request);

    std::vector<Instrument> instruments_;
    std::optional<Error> failure_;
    /// Null before `start`, and after `close`.
    ReportSink* reports_ = nullptr;
    std::function<void(const Report&)> pass_on_ = [this](const Report& report) {
        if (reports_ != nullptr) reports_->on_report(report);
    };

private:
    /// Not set until the trader has said from when on it wants payments.
    std::optional<Timestamp> funding_after_;
    int funding_rechecks_ = 0;
};

inline constexpr std::size_t max_markets = 256;

inline constexpr std::string_view hedge_mode_refusal =
    "the account is in hedge mode, with a long and a short position in each market: set it to one-way mode";

/// For each wanted market, its place among those offered; with none wanted, `usual`. Throws `BadInput`.
[[nodiscard]] std::vector<std::size_t> choose_markets(std::span<const std::string> wanted,
                                                      std::span<const std::string_view> offered, std::size_t usual = 0);

// Each turns the loop until it has logged in and knows the markets. They throw if the venue cannot be reached or
// refuses, and `BadInput` if it lacks a market, or the account is in hedge mode.
[[nodiscard]] std::unique_ptr<Connector> connect(ConnectorKind kind, transport::Loop& loop, ConnectorOptions options);
[[nodiscard]] std::unique_ptr<Connector> connect_native(transport::Loop& loop, ConnectorOptions options);
[[nodiscard]] std::unique_ptr<Connector> connect_binance(transport::Loop& loop, ConnectorOptions options);
[[nodiscard]] std::unique_ptr<Connector> connect_binance_futures(transport::Loop& loop, ConnectorOptions options);
[[nodiscard]] std::unique_ptr<Connector> connect_okx(transport::Loop& loop, ConnectorOptions options);

}  // namespace pitside::trader

#pragma once

#include <memory>
#include <string>

#include "pitside/trader/connector/connector.hpp"
#include "pitside/transport/server/server.hpp"

namespace pitside::bench {

/// As much of a venue's protocol as it takes to feed a trader quotes and to expire its orders. There is no matching and
/// no journal, as those are not what is measured.
class Dialect {
public:
    /// What one message from a client was.
    struct Heard {
        std::vector<std::string> replies;
        bool subscribes = false;
        bool leaves = false;
        /// For a venue whose reports have a connection of their own.
        std::string report;
    };

    static constexpr std::string_view market = "BTCUSDT";

    virtual ~Dialect() = default;

    /// `on_order` is called for each order, before anything is written in answer.
    [[nodiscard]] virtual Heard hear(std::string_view message, FunctionRef<void()> on_order) = 0;

    /// Each changes the quantity of the best bid.
    [[nodiscard]] virtual std::string quote(std::uint64_t number) const = 0;

    // What a bare client sends.
    [[nodiscard]] virtual std::string subscription() const = 0;
    [[nodiscard]] virtual std::string order() const = 0;

    /// The body for a request over HTTP.
    [[nodiscard]] virtual std::string fetch(std::string_view /*path*/) const { return {}; }

    /// As `feed::Options::venue` has it.
    std::string_view name;
    trader::ConnectorKind connector{};
    transport::MessageType type{};

    [[nodiscard]] static trader::Credentials credentials() { return {"0123456789abcdef", "secret", "passphrase"}; }
};

[[nodiscard]] std::unique_ptr<Dialect> native_dialect();
[[nodiscard]] std::unique_ptr<Dialect> binance_dialect();
[[nodiscard]] std::unique_ptr<Dialect> binance_futures_dialect();
[[nodiscard]] std::unique_ptr<Dialect> okx_dialect();

}  // namespace pitside::bench

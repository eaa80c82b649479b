#pragma once

#include <string>

#include "pitside/protocol/binance/signature.hpp"
#include "pitside/trader/connector/connector.hpp"
#include "pitside/trader/connector/link/message_text.hpp"
#include "pitside/transport/http/message.hpp"

namespace pitside::trader {

/// Writes and signs messages of Binance's WebSocket API, in buffers that it keeps. Each lives until the next call.
/// An HMAC key's two pads are hashed once, ahead; an Ed25519 key logs the session on, and then signs nothing.
class BinanceWriter {
public:
    /// Which message, and when by the venue's clock.
    struct Stamp {
        std::uint64_t id = 0;
        Timestamp time{};
    };

    /// Throws `BadInput`.
    explicit BinanceWriter(const Credentials& credentials);

    [[nodiscard]] bool logs_on() const noexcept { return logs_on_; }

    /// A public method with no parameters.
    [[nodiscard]] std::string_view plain(Stamp stamp, std::string_view method);
    [[nodiscard]] std::string_view log_on(Stamp stamp);
    [[nodiscard]] std::string_view subscribe(Stamp stamp);
    [[nodiscard]] std::string_view balances(Stamp stamp);
    [[nodiscard]] std::string_view order_counts(Stamp stamp);
    /// With no symbol, of all.
    [[nodiscard]] std::string_view prices(Stamp stamp, std::string_view symbol);
    [[nodiscard]] std::string_view open_orders(Stamp stamp, const Instrument& instrument);
    [[nodiscard]] std::string_view trades(Stamp stamp, const Instrument& instrument, OrderNumber order,
                                          std::uint64_t from_trade);

    /// With an HMAC key or a session that is logged on, it does not allocate.
    [[nodiscard]] std::string_view request(Stamp stamp, const Request& request, const Instrument& instrument);

    /// The same for futures: any request but an inquiry or a replacement. `of_stop` is for one that has not triggered.
    [[nodiscard]] std::string_view futures_request(Stamp stamp, const Request& request, const Instrument& instrument,
                                                   bool of_stop);

    /// `query` is empty, or ends with `&`.
    [[nodiscard]] transport::HttpRequest signed_get(std::string_view path, std::string query, Timestamp time);
    [[nodiscard]] transport::HttpRequest listen_key() const;

    static constexpr std::size_t trades_in_page = 1000;

    ClientIds ids;

private:
    /// One with no value is left out.
    struct Parameter {
        std::string_view name;
        std::string_view value;
        bool is_number = false;
    };

    std::string_view place(Stamp stamp, const Request& request, const Instrument& instrument);

    std::string_view place_futures(Stamp stamp, const Request& request, const Instrument& instrument);

    /// The parameters must be in the order of their names, as the signature takes them.
    std::string_view write(std::uint64_t id, std::string_view method, bool sign,
                           const std::same_as<Parameter> auto&... parameters);
    void add(const Parameter& parameter, bool sign) noexcept;

    std::string api_key_;
    binance::SigningKey key_;
    bool logs_on_;
    MessageText message_;
    MessageText payload_;
    std::string signature_;
};

}  // namespace pitside::trader

#pragma once

#include "pitside/protocol/auth/hmac.hpp"
#include "pitside/trader/connector/connector.hpp"
#include "pitside/trader/connector/link/message_text.hpp"
#include "pitside/transport/http/message.hpp"

namespace pitside::trader {

/// Writes and signs the messages of OKX's v5 API. Times are by the venue's clock.
class OkxWriter {
public:
    static constexpr std::size_t max_batch = 20;

    /// Throws `BadInput`.
    explicit OkxWriter(const Credentials& credentials);

    /// For the next instrument. Orders on the WebSocket name it by its `code`. `mode` is their `tdMode`.
    void add(const Instrument& instrument, std::uint64_t code, std::string_view mode);

    [[nodiscard]] std::string login(Timestamp now) const;

    /// One message for up to `max_batch` requests of one kind: new orders that are no stops, reductions, or cancels. It
    /// lives until the next call, and nothing is allocated.
    [[nodiscard]] std::string_view requests(std::uint64_t id, std::span<const Request> batch, Timestamp now);

    // Over REST. `simulated` is for demo trading.
    [[nodiscard]] transport::HttpRequest get(std::string target, Timestamp now, bool simulated) const;
    /// Places or cancels a stop.
    [[nodiscard]] transport::HttpRequest stop(const Request& request, Timestamp now, bool simulated) const;
    [[nodiscard]] transport::HttpRequest cancel_by_number(const Request& request, Timestamp now, bool simulated) const;

    ClientIds ids;

private:
    struct Listing {
        Instrument instrument;
        std::string mode;
        /// How each argument of a request begins, up to the client id.
        std::string opening;
    };

    void add_order(const NewOrder& terms, const Listing& listing) noexcept;
    [[nodiscard]] transport::HttpRequest sign(transport::HttpRequest request, Timestamp now, bool simulated) const;

    Credentials credentials_;
    auth::Hmac mac_;
    std::vector<Listing> listings_;
    MessageText message_;
};

}  // namespace pitside::trader

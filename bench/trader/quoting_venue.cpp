#include "bench/trader/quoting_venue.hpp"

#include "bench/support/pinned.hpp"

namespace pitside::bench {

class QuotingVenue::Gateway final : transport::WebSocketHandler {
public:
    Gateway(Dialect& dialect, const transport::TlsServerSettings& tls)
        : dialect_{dialect},
          server_{transport::Server::listen(*loop_, {.tls = transport::TlsServerContext::create(tls).or_throw()})
                      .or_throw()} {
        server_->route("GET", "/*", [this](const transport::ServerRequest& request) {
            if (!request.upgrade) return answer(request);
            const bool is_user_stream = request.path().starts_with("/private");
            const auto connection = server_->accept(request.id, *this);
            if (is_user_stream) user_stream_ = connection;
        });
        server_->route("POST", "/*", [this](const transport::ServerRequest& request) { answer(request); });
    }

    [[nodiscard]] std::uint16_t port() const noexcept { return server_->address().port; }

    Histogram run(QuotingVenue& venue, std::uint64_t quotes) {
        using transport::Wait;
        loop_->run_until([&] { return (venue.begun_ && subscriber_) || venue.ending_; }, patience, Wait::spin);
        start_ = loop_->now() + std::chrono::milliseconds{20};
        for (std::uint64_t sent = 0; sent < quotes && !venue.ending_; ++sent) {
            const std::string quote = dialect_.quote(sent + 1);
            while (loop_->now() < due(sent)) loop_->poll(Wait::none);
            (void)server_->send(subscriber_, dialect_.type, as_bytes(quote));
            loop_->poll(Wait::none);
        }
        loop_->run_until([&] { return orders_ >= quotes || venue.ending_; }, patience, Wait::spin);
        venue.done_ = true;
        // The client is to hang up first.
        while (!venue.ending_) loop_->poll(Wait::block, std::chrono::milliseconds{1});
        if (orders_ != quotes)
            throw std::runtime_error{std::to_string(orders_) + " orders for " + std::to_string(quotes) + " quotes"};
        return latency_;
    }

private:
    static constexpr Duration patience = std::chrono::seconds{10};

    [[nodiscard]] Instant due(std::uint64_t index) const noexcept {
        return start_ + interval * static_cast<std::int64_t>(index);
    }

    void answer(const transport::ServerRequest& request) {
        server_->respond(request.id, transport::HttpResponse::json(200, dialect_.fetch(request.path())));
    }

    void on_message(transport::ConnectionId connection, const transport::Message& message) override {
        const Instant now = loop_->now();
        const Dialect::Heard heard = dialect_.hear(message.text(), [&] {
            if (orders_ >= warm_up) latency_.record(now - due(orders_));
            ++orders_;
        });
        if (heard.subscribes) subscriber_ = connection;
        for (const std::string& reply : heard.replies) (void)server_->send(connection, dialect_.type, as_bytes(reply));
        if (!heard.report.empty()) (void)server_->send_text(user_stream_, heard.report);
        if (heard.leaves) server_->close(connection);
    }

    Dialect& dialect_;
    std::unique_ptr<transport::Loop> loop_ = transport::make_loop().or_throw();
    std::unique_ptr<transport::Server> server_;
    transport::ConnectionId subscriber_;
    transport::ConnectionId user_stream_;
    Instant start_;
    std::uint64_t orders_ = 0;
    Histogram latency_;
};

QuotingVenue::QuotingVenue(Dialect& dialect, const transport::TlsServerSettings& tls, std::uint64_t timed_quotes) {
    std::promise<std::uint16_t> listening;
    std::future<std::uint16_t> port = listening.get_future();
    latency_ = std::async(std::launch::async, [&, timed_quotes, promised = std::move(listening)]() mutable {
        const Pinned load_core{Pinned::As::load};
        Gateway gateway{dialect, tls};
        promised.set_value(gateway.port());
        return gateway.run(*this, warm_up + timed_quotes);
    });
    while (port.wait_for(std::chrono::milliseconds{10}) != std::future_status::ready) {
        if (latency_.wait_for(Duration{}) == std::future_status::ready) (void)latency_.get();
    }
    port_ = port.get();
}

Histogram QuotingVenue::finish() {
    ending_ = true;
    return latency_.get();
}

}  // namespace pitside::bench

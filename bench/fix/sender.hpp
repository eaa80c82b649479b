#pragma once

#include "pitside/protocol/fix/session.hpp"
#include "pitside/transport/stream/stream.hpp"

#include "bench/binance/keys.hpp"
#include "bench/fix/requests.hpp"

namespace pitside::bench {

/// An initiator that keeps as many requests unanswered as a native client does, and validates all that it is sent.
class FixSender final : transport::StreamHandler, fix::Session::Handler {
public:
    FixSender(transport::Loop& loop, std::uint16_t port, const BotKey& key, Market market, RequestCycle requests);

    /// Goes on sending until it has sent this many in all.
    void send_until(std::uint64_t count);

    /// Throws if the session has ended, or a request was rejected.
    [[nodiscard]] bool is_settled() const;

private:
    void on_open() override;
    std::size_t on_data(MutableBytes bytes) override;
    void on_end(const transport::StreamEnd& end) override { failure_ = end.reason; }

    bool on_message(const fix::Message& message) override;
    void on_resend_request(std::uint64_t /*first*/, std::uint64_t /*last*/) override {
        failure_ = "the venue missed a message";
    }
    void on_ended(std::string_view cause) override { failure_ = cause; }

    void send_more();

    transport::Loop& loop_;
    transport::Stream stream_;
    std::string credentials_;
    Market market_;
    RequestCycle requests_;
    fix::Output output_;
    fix::Session session_{{"CLIENT", "PITSIDE"}, fix::venue_dictionary(), *this, output_};
    fix::Message message_;
    transport::ByteBuffer unread_;
    std::uint64_t goal_ = 0;
    std::uint64_t sent_ = 0;
    std::uint64_t answered_ = 0;
    std::string failure_;
};

}  // namespace pitside::bench

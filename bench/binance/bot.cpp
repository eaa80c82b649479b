#include "bench/binance/bot.hpp"

#include <fmt/compile.h>

#include "pitside/base/approximate.hpp"
#include "pitside/protocol/binance/terms.hpp"

#include "bench/binance/flow.hpp"

namespace pitside::bench {
namespace {

void append_number(std::string& text, std::uint64_t number) {
    const fmt::format_int digits{number};
    text.append(digits.data(), digits.size());
}

/// In place of what `text` holds.
void write(std::string& text, const auto& format, const auto&... values) {
    std::array<char, 512> written;
    text.assign(written.data(), fmt::format_to(written.data(), format, values...));
}

}  // namespace

Bot::Bot(transport::Loop& loop, const BotKey& key, Way way, std::optional<double> rate, Product product)
    : loop_{loop},
      api_key_{key.api_key},
      signing_key_{binance::SigningKey::from_secret(key.secret).or_throw()},
      rate_{rate},
      answer_form_{product == Product::spot ? "FULL" : "RESULT"},
      request_start_{fmt::format("POST {}/order HTTP/1.1\r\nHost: {}\r\nX-MBX-APIKEY: {}\r\nContent-Length: ",
                                 product == Product::spot ? "/api/v3" : "/fapi/v1", key.venue.authority(), api_key_)},
      sockets_{loop} {
    if (way == Way::websocket) {
        socket_ = sockets_.connect_and_wait(key.url(product == Product::spot ? "/ws-api/v3" : "/ws-fapi/v1"), *this)
                      .or_throw();
        return;
    }
    const auto answered = [this](RestConnection& connection, bool succeeded, std::string_view text) {
        idle_.push_back(&connection);
        on_answer(succeeded, text);
    };
    while (idle_.size() < unanswered_orders) idle_.push_back(&connections_.emplace_back(loop, key.venue, answered));
    loop.run_until([this] { return failure_ || std::ranges::all_of(connections_, &RestConnection::is_open); });
}

Instant Bot::due(std::uint64_t order) const noexcept {
    return start_ + from_seconds(rate_ ? static_cast<double>(order) / *rate_ : 0);
}

void Bot::run(FunctionRef<bool()> is_over) {
    start_ = loop_.now();
    while (!failure_ && !is_over()) {
        while (rate_ ? due(sent_) <= loop_.now() : sent_ - answered_ < unanswered_orders) send();
        loop_.poll(transport::Wait::block, rate_ ? due(sent_) - loop_.now() : std::chrono::milliseconds{10});
    }
    loop_.run_until([&] { return failure_ || answered_ == sent_; });
    if (failure_) throw std::runtime_error{"an order failed: " + *failure_};
}

void Bot::send() {
    socket_ ? write_message() : write_request();
    ++sent_;
    const transport::SendResult result = socket_ ? sockets_.send_text(socket_, text_) : idle_.back()->send(text_);
    if (!socket_) idle_.pop_back();
    if (result != transport::SendResult::queued) failure_ = "the venue fell far behind";
}

void Bot::write_message() {
    const ClientId id = id_of(start_, sent_);
    const std::string_view side = binance::word_for(side_of(sent_));
    const std::int64_t now = binance::milliseconds_of(loop_.wall_time());
    write(payload_,
          FMT_COMPILE(
              "apiKey={}&newClientOrderId={}&newOrderRespType={}&price={}&quantity={}&selfTradePreventionMode=NONE"
              "&side={}&symbol={}&timeInForce=GTC&timestamp={}&type=LIMIT"),
          api_key_, id.view(), answer_form_, flow_price, flow_qty, side, flow_market, now);
    write(text_,
          FMT_COMPILE(R"({{"id":{},"method":"order.place","params":{{"symbol":"{}","side":"{}","type":"LIMIT",)"
                      R"("timeInForce":"GTC","price":"{}","quantity":"{}","newClientOrderId":"{}",)"
                      R"("newOrderRespType":"{}","selfTradePreventionMode":"NONE","timestamp":{},"apiKey":"{}",)"
                      R"("signature":")"),
          sent_, flow_market, side, flow_price, flow_qty, id.view(), answer_form_, now, api_key_);
    signing_key_.append_signature(text_, payload_);
    text_ += R"("}})";
}

/// An HMAC's signature needs no escape.
void Bot::write_request() {
    write(payload_,
          FMT_COMPILE("symbol={}&side={}&type=LIMIT&timeInForce=GTC&price={}&quantity={}&newClientOrderId={}"
                      "&newOrderRespType={}&selfTradePreventionMode=NONE&timestamp={}"),
          flow_market, binance::word_for(side_of(sent_)), flow_price, flow_qty, id_of(start_, sent_).view(),
          answer_form_, binance::milliseconds_of(loop_.wall_time()));
    text_ = "&signature=";
    signing_key_.append_signature(text_, payload_);
    payload_ += text_;
    text_ = request_start_;
    append_number(text_, payload_.size());
    text_.append("\r\n\r\n").append(payload_);
}

void Bot::on_message(transport::ConnectionId, const transport::Message& message) {
    on_answer(message.text().find(R"("status":200)") != std::string_view::npos, message.text());
}

void Bot::on_answer(bool succeeded, std::string_view text) {
    if (!succeeded) failure_ = text;
    latency_.record(loop_.now() - due(answered_++));
}

}  // namespace pitside::bench

#pragma once

#include <charconv>

#include "bench/binance/bot.hpp"

namespace pitside::bench {

/// Subscribers to the trades of a bot that is alone in its market. A trade is timed from when its taker was due.
class Audience final : transport::WebSocketHandler {
public:
    Audience(transport::Loop& loop, const BotKey& key, const Bot& bot, std::size_t size)
        : loop_{loop}, bot_{bot}, size_{size}, sockets_{loop} {
        for (std::size_t count = 0; count < size; ++count) {
            sockets_.connect_and_wait(key.url("/ws/btcusd@trade"), *this).or_throw();
        }
    }

    /// Once the bot has stopped. Throws unless each subscriber gets each trade.
    void hear_out() {
        const auto has_all = [this] { return latency_.count() == bot_.answered() / 2 * size_; };
        if (!loop_.run_until(has_all, std::chrono::seconds{20}))
            throw std::runtime_error{"a subscriber missed a trade"};
    }

    [[nodiscard]] const Histogram& latency() const noexcept { return latency_; }

private:
    void on_message(transport::ConnectionId, const transport::Message& message) override {
        const std::string_view number = message.text().substr(message.text().find(R"("t":)") + 4);
        std::uint64_t trade = 0;
        std::from_chars(number.data(), number.data() + number.size(), trade);
        if (first_trade_ == 0) first_trade_ = trade;
        latency_.record(loop_.now() - bot_.due(2 * (trade - first_trade_) + 1));
    }

    transport::Loop& loop_;
    const Bot& bot_;
    std::size_t size_;
    transport::ClientPool sockets_;
    std::uint64_t first_trade_ = 0;
    Histogram latency_;
};

}  // namespace pitside::bench

#pragma once

#include "pitside/trader/connector/binance/limits.hpp"
#include "pitside/trader/orders/messages.hpp"

namespace pitside::trader {

/// One request to Binance's WebSocket API, as it is remembered until its answer.
struct BinanceCall {
    enum class Purpose : std::uint8_t {
        time,
        log_on,
        subscribe,
        markets,
        prices,
        order_counts,
        balances,
        open_orders,
        request,
        trades,
        /// In futures, a request about a stop that has not triggered.
        stop,
    };

    Purpose purpose{};
    Request request;
    /// Of `trades`, the first that is wanted. Of `prices`, which of the connector's symbols, from 1, or 0 for all.
    std::uint64_t from = 0;
    BinanceLimits::Receipt receipt;
    /// For a step of a connection's login. Any other call takes the fastest.
    std::optional<std::size_t> connection;

    [[nodiscard]] bool is_request() const noexcept { return purpose == Purpose::request || purpose == Purpose::stop; }

    /// As the documentation of Binance's spot API gives it.
    [[nodiscard]] BinanceLimits::Cost cost() const noexcept {
        switch (purpose) {
        case Purpose::time: return {1};
        case Purpose::log_on:
        case Purpose::subscribe: return {2};
        case Purpose::prices: return {from == 0 ? 4 : 2};
        case Purpose::trades: return {5};
        case Purpose::open_orders: return {6};
        case Purpose::markets:
        case Purpose::balances: return {20};
        case Purpose::order_counts: return {40};
        case Purpose::request:
        case Purpose::stop: break;
        }
        if (request.places()) return {1, 1};
        return {request.kind == Request::Kind::cancel ? 1 : 4};
    }
};

}  // namespace pitside::trader

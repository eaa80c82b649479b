#include "pitside/trader/connector/binance/prices.hpp"

#include <algorithm>
#include <span>

#include "pitside/base/approximate.hpp"

namespace pitside::trader {

void BinancePrices::read_markets(Json symbols) {
    for (const Json market : symbols) {
        // A delisted market keeps its last price for ever.
        if (market["status"] && market["status"].text() != "TRADING") continue;
        const std::string symbol{market["symbol"].text()};
        if (symbol.find_first_of("\"\\") != std::string::npos) continue;
        const std::string base{market["baseAsset"].text()};
        const std::string quote{market["quoteAsset"].text()};
        edges_[base][quote] = {symbol, false};
        edges_[quote][base] = {symbol, true};
    }
}

void BinancePrices::read_prices(Json answer) {
    const auto read_ticker = [this](Json ticker) {
        const double last = approximately(ticker["price"].decimal().value_or(Decimal{}));
        if (last > 0) prices_[std::string{ticker["symbol"].text()}] = last;
    };
    if (answer.kind() != Json::Kind::array) return read_ticker(answer);
    for (const Json ticker : answer) read_ticker(ticker);
}

/// Zero if it has none.
double BinancePrices::last_price(const Edge& edge) const {
    const auto found = prices_.find(edge.symbol);
    if (found == prices_.end()) return 0;
    return edge.inverted ? 1 / found->second : found->second;
}

BinancePrices::Route BinancePrices::find_route(const std::string& asset, const std::string& quote) const {
    const auto from = edges_.find(asset);
    if (from == edges_.end()) return {};
    Route bridged;
    for (const auto& [next, first] : from->second) {
        if (last_price(first) == 0) continue;
        if (next == quote) return {first};
        const auto& onward = edges_.at(next);
        const auto second = onward.find(quote);
        if (bridged.empty() && second != onward.end() && last_price(second->second) > 0)
            bridged = {first, second->second};
    }
    return bridged;
}

std::optional<double> BinancePrices::price(const std::string& asset, const std::string& quote) {
    auto known = routes_.find({asset, quote});
    if (known == routes_.end()) {
        Route route = find_route(asset, quote);
        if (route.empty()) return std::nullopt;
        known = routes_.emplace(std::pair{asset, quote}, std::move(route)).first;
    }
    double product = 1;
    for (const Edge& edge : known->second) product *= last_price(edge);
    return product;
}

std::vector<std::string> BinancePrices::symbols_in_use() const {
    std::vector<std::string> symbols;
    for (const auto& [pair, route] : routes_) {
        for (const Edge& edge : route) {
            if (std::ranges::count(symbols, edge.symbol) == 0) symbols.push_back(edge.symbol);
        }
    }
    return symbols;
}

}  // namespace pitside::trader

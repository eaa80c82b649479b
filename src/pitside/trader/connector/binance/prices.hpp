#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "pitside/protocol/json/json.hpp"

namespace pitside::trader {

/// Values an asset in another by a Binance venue's last prices, for fees that are paid in a third asset such as BNB.
class BinancePrices {
public:
    /// The `symbols` of `exchangeInfo`.
    void read_markets(Json symbols);

    /// The answer to `ticker.price`: for one symbol, or an array.
    void read_prices(Json answer);

    /// By a market of the two, or else by two markets that share an asset. Nothing if there are none with a price.
    [[nodiscard]] std::optional<double> price(const std::string& asset, const std::string& quote);

    /// The symbols that `price` has gone by, which should be kept fresh.
    [[nodiscard]] std::vector<std::string> symbols_in_use() const;

private:
    struct Edge {
        std::string symbol;
        /// The asset that is valued is this market's quote asset.
        bool inverted = false;
    };
    using Route = std::vector<Edge>;

    [[nodiscard]] double last_price(const Edge& edge) const;
    [[nodiscard]] Route find_route(const std::string& asset, const std::string& quote) const;

    /// From an asset, to each other that it has a market with.
    std::map<std::string, std::map<std::string, Edge>> edges_;
    /// By symbol.
    std::map<std::string, double> prices_;
    std::map<std::pair<std::string, std::string>, Route> routes_;
};

}  // namespace pitside::trader

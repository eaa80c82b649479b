// What a venue tells a trader of its orders, balances, prices and limits.
#include "pitside/trader/connector/binance/limits.hpp"
#include "pitside/trader/connector/binance/reader.hpp"

#include "tests/fuzz/target.hpp"

namespace pitside::fuzz {

std::vector<std::string> seeds() {
    return {
        R"({"s":"XY","c":"00000000-5","C":"","x":"TRADE","X":"FILLED","i":9,"q":"0.5","z":"0.3","l":"0.1",
                "L":"200.00","n":"0.0001","N":"X","m":true,"T":1})",
        R"({"caid":"00000000-5","s":"XY","X":"FINISHED","ai":"9","c":"autoclose-1","ap":"2"})",
        R"([{"symbol":"XY","positionAmt":"-1.5","notional":"3","positionInitialMargin":"1","income":"-0.1","time":1}])",
        R"({"balances":[{"asset":"X","free":"1.5","locked":"0.00"}]})",
        R"([{"symbol":"ZY","baseAsset":"Z","quoteAsset":"Y","price":"600"}])",
        R"([{"rateLimitType":"ORDERS","interval":"SECOND","intervalNum":10,"limit":50,"count":12}])",
        R"({"orderId":9,"status":"CANCELED","origQty":"0.5","executedQty":"0.3"})",
        R"({"price":"2","qty":"99999999999999999","commission":"0.1","commissionAsset":"Y","isMaker":true,"time":1})"};
}

void run(std::string_view input) {
    const auto document = checked(JsonDocument::parse(input));
    if (!document) return;
    const Json json = document->root();
    trader::BinanceReader reader;
    reader.add({Symbol{"XY"}, Symbol{"X"}, Symbol{"Y"}, {1, 2}, {1, 5}});
    reader.execution(json, [](const trader::Report& report) { PITSIDE_INVARIANT(report.instrument == 0); });
    static_cast<void>(reader.state(json, {}, 0));
    static_cast<void>(reader.trade(json, {}, 0, Lots{1}));
    static_cast<void>(trader::BinanceReader::balances(json));
    static_cast<void>(reader.forced_close(json));
    static_cast<void>(reader.stop(json));
    static_cast<void>(reader.positions(json));
    static_cast<void>(reader.funding(json));
    static_cast<void>(trader::BinanceReader::wallets(json));
    reader.prices.read_markets(json);
    reader.prices.read_prices(json);
    static_cast<void>(reader.prices.price("Z", "Y"));

    const Timestamp now{std::chrono::years{50}};
    trader::BinanceLimits limits;
    limits.read(json, limits.spend({1, 1}, now), now);
    if (const auto excess = limits.excess({1, 1}, false, now)) PITSIDE_INVARIANT(excess->until > now);
}

}  // namespace pitside::fuzz

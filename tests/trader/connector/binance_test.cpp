#include <gtest/gtest.h>

#include "pitside/protocol/binance/api_message.hpp"
#include "pitside/trader/connector/binance/reader.hpp"
#include "pitside/trader/connector/binance/writer.hpp"
#include "pitside/trader/connector/hosts.hpp"

#include "tests/support/allocations.hpp"

namespace pitside::trader {
namespace {

const AddMarket btcusdt{Symbol{"BTCUSDT"}, Symbol{"BTC"}, Symbol{"USDT"}, {1, 2}, {1, 5}};

TEST(BinanceWriter, SignsEachRequestAsTheVenueChecksItAndDoesNotAllocate) {
    const Instrument instrument = BinanceReader{}.add(btcusdt);
    BinanceWriter writer{{"key", "secret"}};
    binance::SigningKey key = binance::SigningKey::hmac("secret");
    using Kind = Request::Kind;
    for (const Kind kind : {Kind::place, Kind::replace, Kind::reduce, Kind::cancel, Kind::inquire}) {
        const Request request{kind, OrderId{8}, OrderId{7}, {0, Side::sell, {6'000'005}, {30}}};
        const std::uint64_t before = test::allocations();
        const std::string_view text = writer.request({1, Timestamp{std::chrono::hours{1}}}, request, instrument);
        EXPECT_EQ(test::allocations(), before);

        const binance::ApiMessage message = binance::ApiMessage::parse(text);
        ASSERT_TRUE(message.parameters) << text;
        EXPECT_TRUE(key.verify(message.parameters->signed_text(), message.parameters->peek("signature"))) << text;
        EXPECT_EQ(message.parameters->peek("price"), request.places() ? "60000.05" : "");
        EXPECT_EQ(message.parameters->peek(request.places() ? "quantity" : "newQty"),
                  kind <= Kind::reduce ? "0.00030" : "");
    }
}

TEST(BinanceReader, KnowsACanceledOrderByItsOriginalIdAndValuesAFeeInTheBaseAsset) {
    BinanceReader reader;
    reader.add(btcusdt);
    std::vector<Report> reports;
    for (const std::string_view event : {
             R"({"s":"BTCUSDT","c":"00000000-5","C":"","x":"TRADE","X":"PARTIALLY_FILLED","i":9,"q":"0.5","z":"0.3",
                 "l":"0.1","L":"200.00","n":"0.0001","N":"BTC","m":true,"T":1})",
             R"({"s":"BTCUSDT","c":"chosenByTheVenue","C":"00000000-5","x":"CANCELED","X":"CANCELED","z":"0.3"})",
             R"({"s":"BTCUSDT","c":"someone-elses","C":"","x":"NEW","X":"NEW"})",
         }) {
        reader.execution(JsonDocument::parse(event)->root(), [&](const Report& report) { reports.push_back(report); });
    }
    ASSERT_EQ(reports.size(), 3U);
    const OwnFill& fill = reports[0].fill;
    EXPECT_EQ(std::tuple(reports[0].filled.count, fill.qty.count, fill.price.count),
              std::tuple(30'000, 10'000, 20'000));
    EXPECT_DOUBLE_EQ(fill.fee, 0.02);
    EXPECT_EQ(std::tuple(reports[2].kind, reports[2].order), std::tuple(Report::Kind::closed, OrderId{5}));
}

TEST(BinancePrices, GoByAMarketEitherWayRoundOrByTwo) {
    BinancePrices prices;
    prices.read_markets(JsonDocument::parse(R"([
        {"symbol":"BNBBTC","baseAsset":"BNB","quoteAsset":"BTC","status":"TRADING"},
        {"symbol":"BNBEUR","baseAsset":"BNB","quoteAsset":"EUR","status":"BREAK"},
        {"symbol":"BTCEUR","baseAsset":"BTC","quoteAsset":"EUR","status":"TRADING"}])")
                            ->root());
    prices.read_prices(JsonDocument::parse(R"([{"symbol":"BNBBTC","price":"0.01"},{"symbol":"BNBEUR","price":"7"},
                                                 {"symbol":"BTCEUR","price":"50000"}])")
                           ->root());
    EXPECT_DOUBLE_EQ(*prices.price("BTC", "BNB"), 100);
    EXPECT_DOUBLE_EQ(*prices.price("BNB", "EUR"), 500);
    EXPECT_FALSE(prices.price("BNB", "JPY"));
    prices.read_prices(JsonDocument::parse(R"({"symbol":"BTCEUR","price":"60000"})")->root());
    EXPECT_DOUBLE_EQ(*prices.price("BNB", "EUR"), 600);
    EXPECT_EQ(prices.symbols_in_use(), (std::vector<std::string>{"BNBBTC", "BTCEUR"}));
}

TEST(VenueHosts, DemosAndTestnetsHaveTheirOwnMarketData) {
    const auto of = [](std::string_view url) {
        const VenueHosts hosts = hosts_of(*transport::Url::parse(url));
        return hosts.stream_url + " " + hosts.rest_url + (hosts.simulated ? " simulated" : "");
    };
    EXPECT_EQ(of("wss://Demo-WS-API.binance.com"), "wss://demo-stream.binance.com https://demo-api.binance.com");
    EXPECT_EQ(of("wss://ws-api.testnet.binance.vision"),
              "wss://stream.testnet.binance.vision https://testnet.binance.vision");
    EXPECT_EQ(of("wss://ws-api.binance.com"), "wss://stream.binance.com:9443 https://api.binance.com");
    EXPECT_EQ(of("wss://ws-fapi.binance.com"), "wss://fstream.binance.com https://fapi.binance.com");
    EXPECT_EQ(of("wss://ws.okx.com:8443"), "wss://ws.okx.com:8443 https://www.okx.com");
    EXPECT_EQ(of("wss://wspap.okx.com/ws/v5/private"), "wss://wspap.okx.com https://openapi.okx.com simulated");
    EXPECT_EQ(of("http://127.0.0.1:7/ws-api/v3"), "ws://127.0.0.1:7 ws://127.0.0.1:7");
}

}  // namespace
}  // namespace pitside::trader

#include <gtest/gtest.h>

#include "pitside/base/calendar.hpp"
#include "pitside/protocol/binance/api_message.hpp"
#include "pitside/protocol/binance/market_reports.hpp"
#include "pitside/protocol/binance/terms.hpp"

#include "tests/protocol/binance/request.hpp"

namespace pitside::binance {
namespace {

using namespace std::chrono_literals;

constexpr Listing xmrbtc{{.id = MarketId{1}, .name = Symbol{"XMRBTC"}, .tick = {1, 6}, .lot = {1, 3}},
                         {AssetId{1}, Symbol{"XMR"}, 8},
                         {AssetId{2}, Symbol{"BTC"}, 9}};

Timestamp on(std::string_view time) { return *parse_time(time); }

TEST(BinanceSignature, IsTheHmacOfRfc4231) {
    EXPECT_EQ(SigningKey::hmac("Jefe").sign("what do ya want for nothing?"),
              "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843");
    EXPECT_EQ(SigningKey::hmac(std::string(131, '\xaa')).sign("Test Using Larger Than Block-Size Key - Hash Key First"),
              "60e431591ee0b67f0d8a26aacbf5b77f8e0bc6213728c5140546040f0ee37f54");
}

TEST(BinanceRequest, WhatAClientWritesTheGatewayReadsAndVerifies) {
    const auto sell = [](PlaceOrder terms) {
        terms.market = xmrbtc.market.id;
        terms.side = Side::sell;
        terms.id = ClientId{"a:b/c"};
        terms.qty = terms.quote_qty ? Lots{} : Lots{31};
        return terms;
    };
    const std::vector orders{
        sell({.price = {5787}, .display_qty = {5}}),
        sell({.stp = SelfTradeMode::none, .post_only = true, .price = {5787}}),
        sell({.tif = TimeInForce::gtd, .price = {1}, .expires_at = on("2031-04-09")}),
        sell({.type = OrderType::market, .quote_qty = {179'397}}),
        sell({.type = OrderType::market, .trigger = Trigger::at_or_above, .stop_price = {9}, .trailing_delta = {500}}),
        sell({.tif = TimeInForce::fok, .trigger = Trigger::at_or_below, .price = {8}, .stop_price = {9}})};
    SigningKey key = SigningKey::hmac("secret");
    for (const PlaceOrder& order : orders) {
        const std::string query = request_for(order, xmrbtc).to_signed_query(key, {});
        const std::string message = request_for(order, xmrbtc).to_signed_message(7, "order.place", "k", key, {});
        for (Parameters parameters : {*Parameters::from_form(query, {}), *ApiMessage::parse(message).parameters}) {
            EXPECT_TRUE(key.verify(parameters.signed_text(), parameters.peek("signature"))) << query;
            const PlaceOrder read = read_order(parameters, xmrbtc);
            EXPECT_TRUE(read.fields() == order.fields() && !parameters.fault()) << query;
        }
    }
}

TEST(BinanceAmount, IsItsPlainTextWithAtLeastEightDecimals) {
    for (const char* const step :
         {"1", "0.01", "0.25", "5e-8", "1e-9", "1e-18", "1000", "123456789012345678901234.5"}) {
        const Decimal size = *Decimal::parse(step);
        for (const std::int64_t count : std::initializer_list<std::int64_t>{0, 1, -1, 10, 1'000'000'000, INT64_MAX}) {
            EXPECT_EQ(std::string{PaddedDecimal(count, size)}, padded(to_string(count, size))) << count << " " << step;
        }
    }
}

TEST(BinanceInterval, WeeksStartOnMondayAndMonthsByTheCalendarOfTheZone) {
    const auto start = [](std::string_view name, std::string_view zone, std::string_view time) {
        Interval interval = Interval::parse(name).value();
        interval.zone = parse_zone(zone).value();
        return interval.start_of(interval.index_of(on(time)));
    };
    EXPECT_EQ(start("1w", "0", "2032-02-29T23:59"), on("2032-02-23"));
    EXPECT_EQ(start("1M", "0", "2032-02-29T23:59"), on("2032-02-01"));
    EXPECT_EQ(start("1M", "+8", "2032-02-29T16:00"), on("2032-02-29T16:00"));
    EXPECT_EQ(start("1d", "-1:30", "2032-01-01T01:29"), on("2031-12-31T01:30"));
    EXPECT_FALSE(parse_zone("14:01") || parse_zone("-12:01") || parse_zone("") || parse_window("") ||
                 parse_window("8d"));
}

TEST(BinanceTicker, RoundsItsAverageAndItsChangeOnce) {
    std::string text;
    JsonWriter json{text};
    const Candle window{.open = {3}, .close = {1}, .volume = {300'000'000}, .quote_volume = {2'000'000'000}};
    MarketReports{json, xmrbtc}.ticker({window}, TickerForm::rolling);
    const JsonDocument ticker = *JsonDocument::parse(text);
    EXPECT_EQ(ticker["weightedAvgPrice"].text(), "0.66666667");
    EXPECT_EQ(ticker["priceChange"].text(), "-0.00000200");
    EXPECT_EQ(ticker["priceChangePercent"].text(), "-66.667");
}

}  // namespace
}  // namespace pitside::binance

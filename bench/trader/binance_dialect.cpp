#include <fmt/core.h>

#include "pitside/protocol/binance/parameters.hpp"
#include "pitside/protocol/json/json.hpp"
#include "pitside/trader/connector/binance/writer.hpp"

#include "bench/trader/dialect.hpp"

namespace pitside::bench {
namespace {

std::int64_t binance_time() { return binance::milliseconds_of(std::chrono::system_clock::now()); }

class BinanceDialect : public Dialect {
public:
    BinanceDialect() {
        name = "binance";
        connector = trader::ConnectorKind::binance;
        type = transport::MessageType::text;
    }

    Heard hear(std::string_view message, FunctionRef<void()> on_order) override {
        const bool is_order = message.find("order.place") != std::string_view::npos;
        if (is_order) on_order();
        const JsonDocument request = JsonDocument::parse(message).or_throw();
        const std::string_view id = request["id"].text();
        const std::string_view method = request["method"].text();
        if (method == "SUBSCRIBE") return {{fmt::format(R"({{"result":null,"id":{}}})", id)}, true};

        Heard heard{{fmt::format(R"({{"id":{},"status":200,"result":{}}})", id, result_of(method))}};
        if (!is_order) return heard;
        heard.replies.push_back(fmt::format(
            R"({{"event":{{"e":"executionReport","s":"{}","c":"{}","x":"EXPIRED","X":"EXPIRED","i":{},"z":"0"}}}})",
            market, request["params"]["newClientOrderId"].text(), id));
        return heard;
    }

    [[nodiscard]] std::string quote(std::uint64_t number) const override {
        return fmt::format(R"({{"stream":"btcusdt@bookTicker","data":{{"u":{},"s":"{}","b":"60000.00000000",)"
                           R"("B":"1.{:05}000","a":"60000.01000000","A":"0.50000000"}}}})",
                           number + 1, market, number % 100'000);
    }

    [[nodiscard]] std::string subscription() const override { return R"({"method":"SUBSCRIBE","id":1})"; }

    [[nodiscard]] std::string order() const override {
        const trader::Instrument instrument{std::string{market}};
        const trader::Request request{.terms = {0, Side::buy, {6'000'000}, {10}, TimeInForce::ioc}};
        trader::BinanceWriter writer{credentials()};
        return std::string{writer.request({1000, std::chrono::system_clock::now()}, request, instrument)};
    }

    [[nodiscard]] std::string fetch(std::string_view /*path*/) const override {
        return R"({"lastUpdateId":1,"bids":[["60000.00","1"]],"asks":[["60000.01","0.5"]]})";
    }

protected:
    static std::string result_of(std::string_view method) {
        if (method == "time") {
            return fmt::format(R"({{"serverTime":{}}})", binance_time());
        }
        if (method != "exchangeInfo") return "{}";
        return R"({"symbols":[{"symbol":"BTCUSDT","status":"TRADING","baseAsset":"BTC","quoteAsset":"USDT",)"
               R"("contractType":"PERPETUAL","marginAsset":"USDT","filters":[)"
               R"({"filterType":"PRICE_FILTER","tickSize":"0.01"},{"filterType":"LOT_SIZE","stepSize":"0.00001"}]}]})";
    }
};

class BinanceFuturesDialect final : public BinanceDialect {
public:
    BinanceFuturesDialect() {
        name = "binance-futures";
        connector = trader::ConnectorKind::binance_futures;
    }

    Heard hear(std::string_view message, FunctionRef<void()> on_order) override {
        if (message.find("order.place") == std::string_view::npos) return BinanceDialect::hear(message, on_order);
        on_order();
        const JsonDocument request = JsonDocument::parse(message).or_throw();
        const std::string_view id = request["id"].text();
        return {
            .replies = {fmt::format(R"({{"id":{},"status":200,"result":{{}}}})", id)},
            .report = fmt::format(
                R"({{"e":"ORDER_TRADE_UPDATE","o":{{"s":"{}","c":"{}","x":"EXPIRED","X":"EXPIRED","i":{},"z":"0"}}}})",
                market, request["params"]["newClientOrderId"].text(), id)};
    }

    [[nodiscard]] std::string quote(std::uint64_t number) const override {
        return fmt::format(
            R"({{"stream":"btcusdt@bookTicker","data":{{"e":"bookTicker","u":{0},"s":"{1}","b":"60000.00",)"
            R"("B":"1.{2:05}","a":"60000.01","A":"0.50000","T":{3},"E":{3}}}}})",
            number + 1, market, number % 100'000, binance_time());
    }

    [[nodiscard]] std::string order() const override {
        const trader::Request request{.terms = {0, Side::buy, {6'000'000}, {10}, TimeInForce::ioc}};
        trader::BinanceWriter writer{credentials()};
        return std::string{
            writer.futures_request({1000, std::chrono::system_clock::now()}, request, {std::string{market}}, false)};
    }

    [[nodiscard]] std::string fetch(std::string_view path) const override {
        if (path.ends_with("/depth")) return BinanceDialect::fetch(path);
        return path.ends_with("/listenKey") ? R"({"listenKey":"key"})" : result_of(path.substr(path.rfind('/') + 1));
    }
};

}  // namespace

std::unique_ptr<Dialect> binance_dialect() { return std::make_unique<BinanceDialect>(); }

std::unique_ptr<Dialect> binance_futures_dialect() { return std::make_unique<BinanceFuturesDialect>(); }

}  // namespace pitside::bench

#include <fmt/core.h>

#include "pitside/protocol/json/json.hpp"
#include "pitside/trader/connector/okx/writer.hpp"

#include "bench/trader/dialect.hpp"

namespace pitside::bench {
namespace {

std::int64_t okx_time() { return std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds{1}; }

class OkxDialect final : public Dialect {
public:
    OkxDialect() {
        name = "okx";
        connector = trader::ConnectorKind::okx;
        type = transport::MessageType::text;
    }

    Heard hear(std::string_view message, FunctionRef<void()> on_order) override {
        if (message == "ping") return {{"pong"}};
        // Orders that have queued up behind a stall come as a batch.
        constexpr std::string_view mark = "clOrdId";
        for (auto at = message.find(mark); at != std::string_view::npos; at = message.find(mark, at + 1)) on_order();
        const JsonDocument request = JsonDocument::parse(message).or_throw();
        if (request["op"] == "login") return {{R"({"event":"login","code":"0"})"}};
        if (request["op"] != "subscribe") return expire(request["id"].text(), request["args"]);
        if (message.find("orders") != std::string_view::npos)
            return {{R"({"event":"subscribe","arg":{"channel":"orders"}})"}};
        return {{fmt::format(R"({{"arg":{{"channel":"books","instId":"{}"}},"action":"snapshot","data":[{{"asks":)"
                             R"([["60000.01","0.5","0","1"]],"bids":[["60000","1","0","1"]],"ts":"{}","seqId":1}}]}})",
                             market, okx_time())},
                true};
    }

    [[nodiscard]] std::string quote(std::uint64_t number) const override {
        return fmt::format(
            R"({{"arg":{{"channel":"bbo-tbt","instId":"{}"}},"data":[{{"asks":[["60000.01","0.5","0","1"]],)"
            R"("bids":[["60000","1.{:05}","0","2"]],"ts":"{}","seqId":{}}}]}})",
            market, number % 100'000, okx_time(), number + 1);
    }

    [[nodiscard]] std::string subscription() const override { return R"({"op":"subscribe"})"; }

    [[nodiscard]] std::string order() const override {
        const trader::Request request{.terms = {0, Side::buy, {6'000'000}, {10}, TimeInForce::ioc}};
        trader::OkxWriter writer{credentials()};
        writer.add({std::string{market}}, 1, "cash");
        return std::string{writer.requests(1000, {&request, 1}, std::chrono::system_clock::now())};
    }

    /// One row serves for the time, the account and the market.
    [[nodiscard]] std::string fetch(std::string_view /*path*/) const override {
        return fmt::format(R"({{"code":"0","data":[{{"ts":"{}","instType":"SPOT","instId":"{}","instIdCode":1,)"
                           R"("baseCcy":"BTC","quoteCcy":"USDT","tickSz":"0.01","lotSz":"0.00001"}}]}})",
                           okx_time(), market);
    }

private:
    static Heard expire(std::string_view id, Json orders) {
        Heard heard{{""}};
        std::string rows;
        for (const Json order : orders) {
            rows += fmt::format(R"({}{{"ordId":"{}","sCode":"0"}})", rows.empty() ? "" : ",", id);
            heard.replies.push_back(
                fmt::format(R"({{"arg":{{"channel":"orders"}},"data":[{{"instId":"{}","ordId":"{}","clOrdId":"{}",)"
                            R"("state":"canceled","cancelSource":"14","accFillSz":"0"}}]}})",
                            market, id, order["clOrdId"].text()));
        }
        heard.replies.front() = fmt::format(R"({{"id":"{}","op":"order","code":"0","data":[{}]}})", id, rows);
        return heard;
    }
};

}  // namespace

std::unique_ptr<Dialect> okx_dialect() { return std::make_unique<OkxDialect>(); }

}  // namespace pitside::bench

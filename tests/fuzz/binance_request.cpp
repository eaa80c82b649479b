// Whatever a request holds, by REST or by the WebSocket API, it gives an order that a client could have written, or an
// error that is valid JSON.
#include "pitside/protocol/binance/api_message.hpp"
#include "pitside/protocol/binance/exchange_info.hpp"
#include "pitside/protocol/binance/futures/terms.hpp"
#include "pitside/protocol/binance/stream_name.hpp"
#include "pitside/protocol/binance/terms.hpp"

#include "tests/protocol/binance/request.hpp"

namespace {

using namespace pitside;
using namespace pitside::binance;

constexpr Listing listing{{.id = MarketId{1}, .name = Symbol{"XMRBTC"}, .tick = {5, 6}, .lot = {1, 3}},
                          {AssetId{1}, Symbol{"XMR"}, 8},
                          {AssetId{2}, Symbol{"BTC"}, 9}};

void check(const Failure& failure) {
    std::string text;
    JsonWriter json{text};
    failure.write(json);
    PITSIDE_INVARIANT(failure.code < 0 && JsonDocument::parse(text));
}

void check_order(Parameters parameters) {
    PlaceOrder order = read_order(parameters, listing);
    if (const auto& fault = parameters.fault()) return check(*fault);
    Parameters again = *Parameters::from_form(request_for(order, listing).to_query(), {});
    PlaceOrder same = read_order(again, listing);
    order.strategy_id = order.strategy_type = 0;  // which it does not write
    same.expires_at = order.expires_at = {};      // a client writes whole milliseconds
    PITSIDE_INVARIANT(!again.fault() && same.fields() == order.fields());
}

void check_futures_order(Parameters parameters, PlaceOrder (*read)(Parameters&, const Listing&)) {
    const PlaceOrder order = read(parameters, listing);
    if (const auto& fault = parameters.fault()) return check(*fault);
    PITSIDE_INVARIANT(order.close_position ? !order.qty : order.qty > Lots{});
    PITSIDE_INVARIANT(futures::is_algo(order) == (read == futures::read_algo_order));
    const Filters filters{.max_price = {9}, .market_step = {1, 2}, .min_notional = {5}};
    if (const auto fault = futures::check_terms(order, listing, filters, Ticks{1000})) check(*fault);
}

void check_query(Parameters parameters) {
    static_cast<void>(parameters.list("symbols"));
    static_cast<void>(parse_window(parameters.peek("windowSize")));
    auto interval = Interval::parse(parameters.peek("interval"));
    if (const auto time = parameters.time("startTime"); time && interval) {
        interval->zone = parse_zone(parameters.peek("timeZone")).value_or(Duration{});
        const std::int64_t index = interval->index_of(*time);
        PITSIDE_INVARIANT(interval->start_of(index) <= *time && *time < interval->start_of(index + 1));
    }
    if (const auto fault = parameters.finish()) check(*fault);
}

void check(const Result<Parameters, Failure>& parsed) {
    if (!parsed) return check(parsed.error());
    static SigningKey key = SigningKey::hmac("secret");
    PITSIDE_INVARIANT(!key.verify(parsed->signed_text(), parsed->peek("signature")));
    check_order(*parsed);
    for (const auto read : {futures::read_order, futures::read_algo_order}) check_futures_order(*parsed, read);
    check_query(*parsed);
    const auto check_list = [&](auto read) {
        Parameters parameters = *parsed;
        static_cast<void>(read(parameters, listing));
        if (const auto fault = parameters.finish()) check(*fault);
    };
    for (const auto read : {read_pair, read_older_pair}) check_list(read);
    for (const auto read : {read_oto, read_otoco}) check_list(read);
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's own
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    const std::string_view text{reinterpret_cast<const char*>(data), size};
    const std::string_view query = text.substr(0, text.find('\n'));
    check(Parameters::from_form(query, text.substr(std::min(query.size() + 1, size))));
    // The query has the last word, so this changes parts of an order that is sound.
    check(Parameters::from_form(query, "side=BUY&type=LIMIT&timeInForce=GTC&price=0.005&quantity=1"));
    check(Parameters::from_form(query, "algoType=CONDITIONAL&side=BUY&type=STOP_MARKET&triggerPrice=0.005&quantity=1"));

    const ApiMessage message = ApiMessage::parse(text);
    std::string echoed;
    JsonWriter id{echoed};
    message.id.write(id);
    PITSIDE_INVARIANT(JsonDocument::parse('[' + echoed + ']'));
    check(message.parameters);
    if (const auto json = JsonDocument::parse(text)) {
        PITSIDE_INVARIANT(JsonDocument::parse(json->root().to_text())->root().to_text() == json->root().to_text());
        if (const auto info = ExchangeInfo::read(json->root())) static_cast<void>(info->to_script());
        ExchangeInfo perpetual{.markets = {{.market = Symbol{"X-PERP"}, .kind = MarketKind::perpetual}}};
        if (ExchangeInfo::are_brackets(json->root())) static_cast<void>(perpetual.take_brackets(json->root()));
    }
    for (const bool is_futures : {false, true}) static_cast<void>(StreamName::parse(text, is_futures));
    return 0;
}

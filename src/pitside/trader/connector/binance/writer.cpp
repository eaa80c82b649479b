#include "pitside/trader/connector/binance/writer.hpp"

#include <algorithm>

#include "pitside/protocol/auth/hmac.hpp"
#include "pitside/protocol/binance/terms.hpp"
#include "pitside/trader/orders/store.hpp"
#include "pitside/transport/http/url.hpp"

namespace pitside::trader {
namespace {

/// The venue drops a request that is older than this, so an order that it lacks after `longest_flight` never comes.
constexpr std::string_view receive_window_ms = "3000";
static_assert(OrderStore::longest_flight > std::chrono::milliseconds{3000 + 1000}, "it allows a second of skew");

constexpr std::size_t longest_api_key = 256;

std::string_view spot_type_of(const NewOrder& terms) noexcept {
    if (terms.type == OrderType::market) return terms.stop_price ? "STOP_LOSS" : "MARKET";
    if (terms.stop_price) return "STOP_LOSS_LIMIT";
    return terms.post_only ? "LIMIT_MAKER" : "LIMIT";
}

std::string_view futures_type_of(const NewOrder& terms) noexcept {
    if (terms.type == OrderType::market) return terms.stop_price ? "STOP_MARKET" : "MARKET";
    return terms.stop_price ? "STOP" : "LIMIT";
}

constexpr std::string_view only_if(bool wanted, std::string_view value) noexcept { return wanted ? value : ""; }

}  // namespace

BinanceWriter::BinanceWriter(const Credentials& credentials)
    : api_key_{credentials.api_key},
      key_{binance::SigningKey::from_secret(credentials.secret).or_throw<BadInput>()},
      logs_on_{credentials.secret.find("-----BEGIN") != std::string::npos} {
    const bool is_plain = std::ranges::all_of(api_key_, [](unsigned char c) { return std::isalnum(c) != 0; });
    if (!is_plain || api_key_.size() > longest_api_key) {
        throw BadInput{"the API key may have only letters and digits, and at most 256"};
    }
    signature_.reserve(2 * sizeof(auth::Hmac::Digest));
}

[[gnu::always_inline]] inline void BinanceWriter::add(const Parameter& parameter, bool sign) noexcept {
    const auto& [name, value, is_number] = parameter;
    if (value.empty()) return;
    is_number ? message_.add("\"", name, "\":", value, ",") : message_.add("\"", name, "\":\"", value, "\",");
    if (sign) payload_.add("&", name, "=", value);
}

[[gnu::always_inline]] inline std::string_view BinanceWriter::write(std::uint64_t id, std::string_view method,
                                                                    bool sign,
                                                                    const std::same_as<Parameter> auto&... parameters) {
    message_.clear();
    message_.add(R"({"id":)", Digits{id}, R"(,"method":")", method, R"(","params":{)");
    if (sign) {
        // It sorts before all other names but a stop's `algoType`.
        message_.add(R"("apiKey":")", api_key_, R"(",)");
        payload_.clear();
        if (method == "algoOrder.place") payload_.add("algoType=CONDITIONAL&");
        payload_.add("apiKey=", api_key_);
    }
    if (method == "algoOrder.place") message_.add(R"("algoType":"CONDITIONAL",)");
    (add(parameters, sign), ...);
    if (sign) {
        signature_.clear();
        key_.append_signature(signature_, payload_.view());
        message_.add(R"("signature":")", signature_, "\"");
    } else if (message_.view().ends_with(',')) {
        message_.pop();
    }
    message_.add("}}");
    return message_.view();
}

std::string_view BinanceWriter::plain(Stamp stamp, std::string_view method) { return write(stamp.id, method, false); }

std::string_view BinanceWriter::log_on(Stamp stamp) {
    return write(stamp.id, "session.logon", true, Parameter{"timestamp", Digits{stamp.time}, true});
}

std::string_view BinanceWriter::subscribe(Stamp stamp) {
    if (logs_on_) return write(stamp.id, "userDataStream.subscribe", false);
    return write(stamp.id, "userDataStream.subscribe.signature", true,
                 Parameter{"timestamp", Digits{stamp.time}, true});
}

std::string_view BinanceWriter::balances(Stamp stamp) {
    return write(stamp.id, "account.status", !logs_on_, Parameter{"omitZeroBalances", "true", true},
                 Parameter{"timestamp", Digits{stamp.time}, true});
}

std::string_view BinanceWriter::order_counts(Stamp stamp) {
    return write(stamp.id, "account.rateLimits.orders", !logs_on_, Parameter{"timestamp", Digits{stamp.time}, true});
}

std::string_view BinanceWriter::prices(Stamp stamp, std::string_view symbol) {
    return write(stamp.id, "ticker.price", false, Parameter{"symbol", symbol});
}

std::string_view BinanceWriter::open_orders(Stamp stamp, const Instrument& instrument) {
    return write(stamp.id, "openOrders.status", !logs_on_, Parameter{"symbol", instrument.name},
                 Parameter{"timestamp", Digits{stamp.time}, true});
}

std::string_view BinanceWriter::trades(Stamp stamp, const Instrument& instrument, OrderNumber order,
                                       std::uint64_t from_trade) {
    return write(stamp.id, "myTrades", !logs_on_, Parameter{"fromId", Digits{from_trade}, true},
                 Parameter{"limit", Digits{trades_in_page}, true},
                 Parameter{"orderId", Digits{static_cast<std::uint64_t>(order)}, true},
                 Parameter{"symbol", instrument.name}, Parameter{"timestamp", Digits{stamp.time}, true});
}

std::string_view BinanceWriter::request(Stamp stamp, const Request& request, const Instrument& instrument) {
    if (request.places()) return place(stamp, request, instrument);
    const ClientId id = ids.name(request.order);
    const bool reduces = request.kind == Request::Kind::reduce;
    const bool inquires = request.kind == Request::Kind::inquire;
    // A cancel gives an order another client id, so one that may have been canceled is asked for by its number.
    const bool by_number = inquires && request.number != OrderNumber::none;
    const Digits qty{request.terms.qty.count, instrument.lot};
    const Digits number{static_cast<std::uint64_t>(request.number)};
    const std::string_view method = reduces ? "order.amend.keepPriority" : inquires ? "order.status" : "order.cancel";
    return write(stamp.id, method, !logs_on_, Parameter{"newClientOrderId", reduces ? id.view() : ""},
                 Parameter{"newQty", reduces ? std::string_view{qty} : ""},
                 Parameter{"orderId", by_number ? std::string_view{number} : "", true},
                 Parameter{"origClientOrderId", by_number ? "" : id.view()},
                 Parameter{"recvWindow", receive_window_ms, true}, Parameter{"symbol", instrument.name},
                 Parameter{"timestamp", Digits{stamp.time}, true});
}

std::string_view BinanceWriter::place(Stamp stamp, const Request& request, const Instrument& instrument) {
    const NewOrder& terms = request.terms;
    const bool replaces = request.kind == Request::Kind::replace;
    const bool has_price = terms.type == OrderType::limit;
    const ClientId replaced = replaces ? ids.name(request.replaced) : ClientId{};
    return write(
        stamp.id, replaces ? "order.cancelReplace" : "order.place", !logs_on_,
        Parameter{"cancelOrigClientOrderId", replaced.view()},
        Parameter{"cancelReplaceMode", only_if(replaces, "STOP_ON_FAILURE")},
        Parameter{"newClientOrderId", ids.name(request.order).view()}, Parameter{"newOrderRespType", "ACK"},
        Parameter{"price", only_if(has_price, Digits{terms.price.count, instrument.tick})},
        Parameter{"quantity", Digits{terms.qty.count, instrument.lot}},
        Parameter{"recvWindow", receive_window_ms, true}, Parameter{"side", binance::word_for(terms.side)},
        Parameter{"stopPrice", terms.stop_price ? Digits{terms.stop_price.count, instrument.tick} : std::string_view{}},
        Parameter{"symbol", instrument.name},
        Parameter{"timeInForce", only_if(has_price && !terms.post_only, binance::word_for(terms.tif))},
        Parameter{"timestamp", Digits{stamp.time}, true}, Parameter{"type", spot_type_of(terms)});
}

std::string_view BinanceWriter::futures_request(Stamp stamp, const Request& request, const Instrument& instrument,
                                                bool of_stop) {
    if (request.places()) return place_futures(stamp, request, instrument);
    const NewOrder& terms = request.terms;
    const ClientId id = ids.name(request.order);
    const bool reduces = request.kind == Request::Kind::reduce;
    const std::string_view cancel = of_stop ? "algoOrder.cancel" : "order.cancel";
    return write(
        stamp.id, reduces ? "order.modify" : cancel, !logs_on_, Parameter{"clientAlgoId", only_if(of_stop, id.view())},
        Parameter{"origClientOrderId", only_if(!of_stop, id.view())},
        Parameter{"price", only_if(reduces, Digits{terms.price.count, instrument.tick})},
        Parameter{"quantity", only_if(reduces, Digits{terms.qty.count, instrument.lot})},
        Parameter{"recvWindow", receive_window_ms, true},
        Parameter{"side", only_if(reduces, binance::word_for(terms.side))},
        Parameter{"symbol", only_if(!of_stop, instrument.name)}, Parameter{"timestamp", Digits{stamp.time}, true});
}

std::string_view BinanceWriter::place_futures(Stamp stamp, const Request& request, const Instrument& instrument) {
    const NewOrder& terms = request.terms;
    const ClientId id = ids.name(request.order);
    const bool is_stop = static_cast<bool>(terms.stop_price);
    const bool has_price = terms.type == OrderType::limit;
    return write(
        stamp.id, is_stop ? "algoOrder.place" : "order.place", !logs_on_,
        Parameter{"clientAlgoId", only_if(is_stop, id.view())},
        Parameter{"newClientOrderId", only_if(!is_stop, id.view())},
        Parameter{"price", only_if(has_price, Digits{terms.price.count, instrument.tick})},
        Parameter{"quantity", Digits{terms.qty.count, instrument.lot}},
        Parameter{"recvWindow", receive_window_ms, true}, Parameter{"reduceOnly", only_if(terms.reduce_only, "true")},
        Parameter{"side", binance::word_for(terms.side)}, Parameter{"symbol", instrument.name},
        Parameter{"timeInForce", only_if(has_price, terms.post_only ? "GTX" : binance::word_for(terms.tif))},
        Parameter{"timestamp", Digits{stamp.time}, true},
        Parameter{"triggerPrice", is_stop ? Digits{terms.stop_price.count, instrument.tick} : std::string_view{}},
        Parameter{"type", futures_type_of(terms)},
        Parameter{"workingType", only_if(is_stop && terms.trigger_by == TriggerBy::mark, "MARK_PRICE")});
}

transport::HttpRequest BinanceWriter::signed_get(std::string_view path, std::string query, Timestamp time) {
    query.append("timestamp=").append(Digits{time});
    return {.target = std::string{path} + "?" + query + "&signature=" + transport::query_encode(key_.sign(query)),
            .headers = {{"X-MBX-APIKEY", api_key_}}};
}

transport::HttpRequest BinanceWriter::listen_key() const {
    return {"POST", "/fapi/v1/listenKey", {{"X-MBX-APIKEY", api_key_}}};
}

}  // namespace pitside::trader

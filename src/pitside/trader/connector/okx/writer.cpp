#include "pitside/trader/connector/okx/writer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pitside/base/base64.hpp"
#include "pitside/base/calendar.hpp"
#include "pitside/base/json_writer.hpp"
#include "pitside/trader/orders/store.hpp"

namespace pitside::trader {
namespace {

/// OKX drops an order that reaches it later, so one that it lacks after `longest_flight` never comes.
constexpr Duration order_lifetime = std::chrono::seconds{3};
static_assert(OrderStore::longest_flight > order_lifetime + std::chrono::seconds{1}, "it allows a second of skew");

std::string_view okx_operation(Request::Kind kind, bool of_several) noexcept {
    if (kind == Request::Kind::place) return of_several ? "batch-orders" : "order";
    if (kind == Request::Kind::reduce) return of_several ? "batch-amend-orders" : "amend-order";
    return of_several ? "batch-cancel-orders" : "cancel-order";
}

std::string_view okx_type_of(const NewOrder& terms) noexcept {
    if (terms.type == OrderType::market) return "market";
    if (terms.post_only) return "post_only";
    if (terms.tif == TimeInForce::gtc) return "limit";
    return terms.tif == TimeInForce::ioc ? "ioc" : "fok";
}

}  // namespace

OkxWriter::OkxWriter(const Credentials& credentials) : credentials_{credentials}, mac_{as_bytes(credentials.secret)} {
    if (credentials.passphrase.empty()) {
        throw BadInput{R"(OKX needs the key's passphrase: "passphrase" in --credentials, or PITSIDE_API_PASSPHRASE)"};
    }
    const auto is_control = [](unsigned char c) { return c < ' ' || c == 0x7f; };
    if (std::ranges::any_of(credentials.api_key + credentials.passphrase, is_control)) {
        throw BadInput{"the API key or its passphrase has a control character, such as a line break"};
    }
}

void OkxWriter::add(const Instrument& instrument, std::uint64_t code, std::string_view mode) {
    listings_.push_back({instrument, std::string{mode}, fmt::format(R"({{"instIdCode":{},"clOrdId":")", code)});
}

std::string OkxWriter::login(Timestamp now) const {
    const std::string seconds = std::to_string(now.time_since_epoch() / std::chrono::seconds{1});
    std::string text;
    JsonWriter json{text};
    json.begin_object().field("op", "login").key("args").begin_array().begin_object();
    json.field("apiKey", credentials_.api_key).field("passphrase", credentials_.passphrase).field("timestamp", seconds);
    json.field("sign", to_base64(mac_.of(as_bytes(seconds + "GET/users/self/verify"))));
    json.end_object().end_array().end_object();
    return text;
}

std::string_view OkxWriter::requests(std::uint64_t id, std::span<const Request> batch, Timestamp now) {
    const Request::Kind kind = batch.front().kind;
    message_.clear();
    message_.add(R"({"id":")", Digits{id}, R"(","op":")", okx_operation(kind, batch.size() > 1));
    if (kind != Request::Kind::cancel) message_.add(R"(","expTime":")", Digits{now + order_lifetime});
    message_.add(R"(","args":[)");
    for (const Request& request : batch) {
        const Listing& listing = listings_[request.terms.instrument];
        message_.add(listing.opening, ids.name(request.order).view());
        if (kind == Request::Kind::place) {
            add_order(request.terms, listing);
        } else if (kind == Request::Kind::reduce) {
            message_.add(R"(","newSz":")", Digits{request.terms.qty.count, listing.instrument.lot}, R"("},)");
        } else {
            message_.add(R"("},)");
        }
    }
    message_.pop();
    message_.add("]}");
    return message_.view();
}

void OkxWriter::add_order(const NewOrder& terms, const Listing& listing) noexcept {
    const Instrument& instrument = listing.instrument;
    message_.add(R"(","tdMode":")", listing.mode, R"(","side":")", to_string(terms.side), R"(","ordType":")",
                 okx_type_of(terms), R"(","sz":")", Digits{terms.qty.count, instrument.lot});
    if (terms.type == OrderType::limit) {
        message_.add(R"(","px":")", Digits{terms.price.count, instrument.tick});
    } else if (!instrument.is_contract()) {
        // A market buy's size is otherwise in the quote asset.
        message_.add(R"(","tgtCcy":"base_ccy)");
    }
    terms.reduce_only ? message_.add(R"(","reduceOnly":true},)") : message_.add(R"("},)");
}

transport::HttpRequest OkxWriter::get(std::string target, Timestamp now, bool simulated) const {
    return sign({.target = std::move(target)}, now, simulated);
}

/// OKX's "conditional" stop-loss fires in the direction of its side, whereas a "trigger" order goes by the last price.
transport::HttpRequest OkxWriter::stop(const Request& request, Timestamp now, bool simulated) const {
    const NewOrder& terms = request.terms;
    const auto& [instrument, mode, opening] = listings_[terms.instrument];
    transport::HttpRequest post{"POST", request.places() ? "/api/v5/trade/order-algo" : "/api/v5/trade/cancel-algos"};
    JsonWriter json{post.body};
    if (!request.places()) json.begin_array();
    json.begin_object().field("instId", instrument.name).field("algoClOrdId", ids.name(request.order).view());
    if (request.places()) {
        const bool at_market = terms.type == OrderType::market;
        json.field("tdMode", mode).field("side", to_string(terms.side)).field("ordType", "conditional");
        json.field("sz", instrument.to_string(terms.qty)).field("slTriggerPx", instrument.to_string(terms.stop_price));
        json.field("slTriggerPxType", to_string(terms.trigger_by));
        json.field("slOrdPx", at_market ? "-1" : instrument.to_string(terms.price));
        if (terms.reduce_only) json.field("reduceOnly", true);
        if (at_market && terms.side == Side::buy && !instrument.is_contract()) json.field("tgtCcy", "base_ccy");
    }
    json.end_object();
    if (!request.places()) json.end_array();
    return sign(post, now, simulated);
}

transport::HttpRequest OkxWriter::cancel_by_number(const Request& request, Timestamp now, bool simulated) const {
    transport::HttpRequest post{"POST", "/api/v5/trade/cancel-order"};
    JsonWriter json{post.body};
    json.begin_object().field("instId", listings_[request.terms.instrument].instrument.name);
    json.field("ordId", Digits{static_cast<std::uint64_t>(request.number)}).end_object();
    return sign(post, now, simulated);
}

transport::HttpRequest OkxWriter::sign(transport::HttpRequest request, Timestamp now, bool simulated) const {
    constexpr std::size_t up_to_milliseconds = std::string_view{"2031-04-09T14:30:00.250"}.size();
    const std::string time = format_time(now).substr(0, up_to_milliseconds) + "Z";
    const std::string signature = to_base64(mac_.of(as_bytes(time + request.method + request.target + request.body)));
    request.headers.insert(request.headers.end(), {{"OK-ACCESS-KEY", credentials_.api_key},
                                                   {"OK-ACCESS-SIGN", signature},
                                                   {"OK-ACCESS-TIMESTAMP", time},
                                                   {"OK-ACCESS-PASSPHRASE", credentials_.passphrase}});
    if (!request.body.empty()) request.headers.push_back({"Content-Type", "application/json"});
    if (simulated) request.headers.push_back({"x-simulated-trading", "1"});
    return request;
}

}  // namespace pitside::trader

#include <set>

#include "pitside/protocol/binance/exchange_info.hpp"
#include "pitside/venue/gateway/binance/methods.hpp"

namespace pitside::venue::binance_door {
namespace {

std::vector<const Market*> read_named_markets(const Catalog& catalog, Parameters& parameters) {
    const auto symbol = parameters.text("symbol");
    const auto symbols = parameters.list("symbols");
    if (symbol && symbols) parameters.refuse(failures::bad_combination());
    if (symbol) return {find_market(catalog, parameters, *symbol)};

    std::vector<const Market*> markets;
    if (!symbols) {
        for (const auto& [id, market] : catalog.markets()) markets.push_back(&market);
        return markets;
    }
    for (const std::string& name : *symbols) markets.push_back(find_market(catalog, parameters, name));
    if (std::set(markets.begin(), markets.end()).size() != markets.size()) {
        parameters.refuse({-1151, "Symbol is present multiple times in the list."});
    }
    return markets;
}

}  // namespace

std::vector<MarketId> read_markets(Call& call) {
    Parameters& parameters = call.parameters;
    const auto status = parameters.choice("symbolStatus", binance::status_words, -1122, "Invalid symbolStatus.");
    std::vector<MarketId> markets;
    for (const Market* const market : read_named_markets(call.core().catalog(), parameters)) {
        if (market != nullptr && (!status || *status == static_cast<std::size_t>(market->state))) {
            markets.push_back(market->id);
        }
    }
    if (markets.empty() && parameters.has("symbol")) {
        parameters.refuse({-1220, "The symbol's status does not match the requested symbolStatus."});
    }
    return markets;
}

void ping(Call& call) {
    if (call.parameters_are_sound()) call.answer([](JsonWriter& json) { json.literal("{}"); });
}

void server_time(Call& call) {
    if (!call.parameters_are_sound()) return;
    call.answer([&](JsonWriter& json) {
        json.begin_object().field("serverTime", milliseconds_of(call.context.server_time())).end_object();
    });
}

void exchange_info(Call& call) {
    std::vector<MarketId> markets = read_markets(call);
    const bool with_permission_sets = call.parameters.flag("showPermissionSets").value_or(true);
    if (call.parameters.text("permissions").value_or("SPOT").find("SPOT") == std::string_view::npos) markets.clear();
    if (!call.parameters_are_sound()) return;
    call.answer([&](JsonWriter& json) {
        json.begin_object().field("timezone", "UTC").field("serverTime", milliseconds_of(call.context.server_time()));
        call.context.limits.weight.write(json.key("rateLimits").begin_array());
        for (const Allowance& orders : call.context.limits.orders) orders.write(json);
        json.end_array().key("exchangeFilters").literal("[]").key("symbols").begin_array();
        for (const MarketId market : markets) {
            binance::write_symbol(json, Listing::of(call.core().catalog(), market), with_permission_sets);
        }
        json.end_array().end_object();
    });
}

}  // namespace pitside::venue::binance_door

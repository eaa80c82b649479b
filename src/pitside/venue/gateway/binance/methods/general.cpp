#include "pitside/protocol/binance/exchange_info.hpp"
#include "pitside/protocol/binance/filters.hpp"
#include "pitside/venue/gateway/binance/methods/reading.hpp"
#include "pitside/venue/gateway/binance/methods/table.hpp"
#include "pitside/venue/gateway/binance/slices.hpp"
#include "pitside/venue/gateway/client_clock.hpp"

namespace pitside::venue::binance_gateway {

void ping(Call& call) {
    if (call.parameters_are_sound()) call.answer([](JsonWriter& json) { json.literal("{}"); });
}

void server_time(Call& call, const ClientClock& clock) {
    if (!call.parameters_are_sound()) return;
    call.answer([&](JsonWriter& json) {
        json.begin_object().field("serverTime", call.dialect().count(clock.now())).end_object();
    });
}

void exchange_info(Call& call, Limits& limits, const ClientClock& clock) {
    std::vector<PlacedMarket> markets = read_markets(call);
    const bool with_permission_sets = call.parameters.flag("showPermissionSets").value_or(true);
    if (call.parameters.text("permissions").value_or("SPOT").find("SPOT") == std::string_view::npos) markets.clear();
    if (!call.parameters_are_sound()) return;
    answer_in_slices(call, [&limits, &clock, with_permission_sets, markets = std::move(markets), next = std::size_t{}](
                               JsonWriter& json, Call& asked) mutable {
        if (next == 0) {
            json.begin_object().field("timezone", "UTC").field("serverTime", asked.dialect().count(clock.now()));
            limits.write(json.key("rateLimits"));
            binance::write_venue_filters(json.key("exchangeFilters"),
                                         asked.shards.home().core().filters(MarketId::none));
            json.key("symbols").begin_array();
        }
        if (next == markets.size()) {
            json.end_array().end_object();
            return false;
        }
        const PlacedMarket& market = markets[next++];
        binance::write_symbol(json.begin_object(), market.listing(), market.core().filters(market.id),
                              with_permission_sets);
        if (asked.shards.served.are_several()) json.field("shard", market.shard_state->shard.number());
        json.end_object();
        return true;
    });
}

void empty_exchange_info(Call& call, Limits& limits, const ClientClock& clock) {
    call.answer([&](JsonWriter& json) {
        json.begin_object().field("timezone", "UTC").field("serverTime", call.dialect().count(clock.now()));
        limits.write(json.key("rateLimits"));
        for (const char* const none : {"exchangeFilters", "assets", "symbols"}) json.key(none).literal("[]");
        json.end_object();
    });
}

void execution_rules(Call& call) {
    static_cast<void>(read_markets(call));
    if (call.parameters_are_sound()) call.answer([](JsonWriter& json) { json.literal(R"({"symbolRules":[]})"); });
}

void empty_list(Call& call) {
    call.answer([](JsonWriter& json) { json.literal("[]"); });
}

}  // namespace pitside::venue::binance_gateway

#include <fmt/core.h>

#include <algorithm>

#include "pitside/model/notation.hpp"
#include "pitside/protocol/binance/filters.hpp"
#include "pitside/venue/gateway/binance/methods/balances.hpp"
#include "pitside/venue/gateway/binance/methods/reading.hpp"
#include "pitside/venue/gateway/binance/methods/table.hpp"
#include "pitside/venue/gateway/binance/slices.hpp"
#include "pitside/venue/gateway/binance/streams/listen_keys.hpp"

namespace pitside::venue::binance_gateway {
namespace {

void write_rates(JsonWriter& json, FeeRates rates) {
    json.begin_object().field("maker", binance::padded(rates.maker)).field("taker", binance::padded(rates.taker));
    json.field("buyer", binance::padded(Rate{})).field("seller", binance::padded(Rate{})).end_object();
}

/// The fields of `account` that come before its balances.
void write_terms(JsonWriter& json, const Call& call) {
    const Catalog& catalog = call.core().catalog();
    const FeeRates rates = call.core().fee_rates(
        call.account(), catalog.markets().empty() ? MarketId::none : catalog.markets().begin()->first);
    json.field("makerCommission", rates.maker.count / basis_point.count)
        .field("takerCommission", rates.taker.count / basis_point.count)
        .field("buyerCommission", 0)
        .field("sellerCommission", 0);
    write_rates(json.key("commissionRates"), rates);
    json.field("canTrade", !is_frozen(call) && call.key.account != AccountId::fees);
    for (const char* const absent :
         {"canWithdraw", "canDeposit", "brokered", "requireSelfTradePrevention", "preventSor"}) {
        json.field(absent, false);
    }
    json.field("updateTime", call.dialect().count(call.shards.served.last_change())).field("accountType", "SPOT");
}

/// Of the parameter `listenKey`, if it is the caller's. If there is none, the call has failed.
std::optional<std::pair<std::string, Key>> read_listen_key(Call& call, const ListenKeys& listen_keys) {
    const std::string listen_key{call.parameters.text(call.parameters.required("listenKey")).value_or("")};
    if (!call.parameters_are_sound()) return std::nullopt;
    const auto owner = listen_keys.owner_of(listen_key);
    if (owner && owner->account == call.key.account) return std::pair{listen_key, *owner};
    call.fail(failures::no_such_listen_key());
    return std::nullopt;
}

}  // namespace

bool is_frozen(const Call& call) {
    return std::ranges::any_of(call.shards, [&](const ShardState& shard_state) {
        const Account* const account = shard_state.core().catalog().account(call.account_name().view());
        return account != nullptr && account->frozen;
    });
}

void write_commission(JsonWriter& json, const Call& call, const Market& market, std::string_view suffix) {
    write_rates(json.key(fmt::format("standardCommission{}", suffix)),
                call.core().fee_rates(call.account(), market.id));
    write_rates(json.key(fmt::format("specialCommission{}", suffix)), {});
    write_rates(json.key(fmt::format("taxCommission{}", suffix)), {});
    json.key("discount").begin_object().field("enabledForAccount", false).field("enabledForSymbol", false);
    json.key("discountAsset").null().field("discount", binance::padded(Rate{})).end_object();
}

void account_status(Call& call) {
    const bool with_zeros = !call.parameters.flag("omitZeroBalances").value_or(false);
    if (!call.parameters_are_sound()) return;
    answer_in_slices(call, [with_zeros, balances = std::optional<Balances>{}](JsonWriter& json, Call& asked) mutable {
        if (!balances) {
            write_terms(json.begin_object(), asked);
            balances.emplace(asked.shards.served, asked.account_name(), with_zeros);
        }
        if (balances->write_next(json)) return true;
        json.key("permissions").literal(R"(["SPOT"])").field("uid", static_cast<std::uint32_t>(asked.key.account));
        json.end_object();
        return false;
    });
}

void commission(Call& call) {
    const auto listing = read_listing(call);
    if (!listing || !call.parameters_are_sound()) return;
    call.answer([&](JsonWriter& json) {
        write_commission(json.begin_object().field("symbol", listing->symbol()), call, listing->market, "");
        json.end_object();
    });
}

void own_filters(Call& call) {
    const auto listing = read_listing(call);
    if (!listing || !call.parameters_are_sound()) return;
    call.answer([&](JsonWriter& json) {
        binance::write_venue_filters(json.begin_object().key("exchangeFilters"),
                                     call.shards.home().core().filters(MarketId::none));
        binance::write_market_filters(json.key("symbolFilters"), *listing, call.core().filters(listing->market.id));
        json.key("assetFilters").literal("[]").end_object();
    });
}

void order_rate(Call& call, Limits& limits) {
    if (!call.parameters_are_sound()) return;
    call.answer([&](JsonWriter& json) {
        json.begin_array();
        for (const Allowance& orders : limits.orders) {
            orders.write(json, orders.spent(spender_of(call.key.account), call.shards.turn_time()));
        }
        json.end_array();
    });
}

void start_listen_key(Call& call, ListenKeys& listen_keys) {
    if (!call.parameters_are_sound()) return;
    const std::string listen_key = listen_keys.renew(call.key);
    call.answer([&](JsonWriter& json) { json.begin_object().field("listenKey", listen_key).end_object(); });
}

void keep_listen_key(Call& call, ListenKeys& listen_keys) {
    const auto found = read_listen_key(call, listen_keys);
    if (!found) return;
    static_cast<void>(listen_keys.renew(found->second));
    call.answer([](JsonWriter& json) { json.literal("{}"); });
}

void end_listen_key(Call& call, ListenKeys& listen_keys) {
    const auto found = read_listen_key(call, listen_keys);
    if (!found) return;
    listen_keys.end(found->first);
    call.answer([](JsonWriter& json) { json.literal("{}"); });
}

}  // namespace pitside::venue::binance_gateway

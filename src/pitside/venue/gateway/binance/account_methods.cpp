#include <fmt/core.h>

#include "pitside/model/notation.hpp"
#include "pitside/venue/gateway/binance/methods.hpp"

namespace pitside::venue::binance_door {
namespace {

struct Rates {
    Rate maker;
    Rate taker;
};

Rates rates_of(const Call& call, const Market& market) noexcept {
    const Account& account = *call.core().catalog().account(call.key.account);
    return {account.maker_fee.value_or(market.maker_fee), account.taker_fee.value_or(market.taker_fee)};
}

void write_rates(JsonWriter& json, Rates rates) {
    json.begin_object().field("maker", binance::padded(rates.maker)).field("taker", binance::padded(rates.taker));
    json.field("buyer", binance::padded(Rate{})).field("seller", binance::padded(Rate{})).end_object();
}

void write_balances(JsonWriter& json, const Call& call, bool with_zeros) {
    json.begin_array();
    for (const auto& [id, asset] : call.core().catalog().assets()) {
        const Balance balance = call.core().balance(call.key.account, id);
        if (!with_zeros && !balance.free && !balance.locked) continue;
        json.begin_object().field("asset", asset.name.view()).field("free", binance::padded(balance.free, asset));
        json.field("locked", binance::padded(balance.locked, asset)).end_object();
    }
    json.end_array();
}

/// Of the parameter `listenKey`, if it is the caller's. If there is none, the call has failed.
std::optional<std::pair<std::string, Key>> read_listen_key(Call& call) {
    const std::string listen_key{call.parameters.text(call.parameters.required("listenKey")).value_or("")};
    if (!call.parameters_are_sound()) return std::nullopt;
    const auto owner = call.context.user_streams.owner_of(listen_key);
    if (owner && owner->account == call.key.account) return std::pair{listen_key, *owner};
    call.fail(failures::no_such_listen_key());
    return std::nullopt;
}

}  // namespace

void write_commission(JsonWriter& json, const Call& call, const Market& market, std::string_view suffix) {
    write_rates(json.key(fmt::format("standardCommission{}", suffix)), rates_of(call, market));
    write_rates(json.key(fmt::format("specialCommission{}", suffix)), {});
    write_rates(json.key(fmt::format("taxCommission{}", suffix)), {});
    json.key("discount").begin_object().field("enabledForAccount", false).field("enabledForSymbol", false);
    json.key("discountAsset").null().field("discount", binance::padded(Rate{})).end_object();
}

void account_status(Call& call) {
    const bool with_zeros = !call.parameters.flag("omitZeroBalances").value_or(false);
    if (!call.parameters_are_sound()) return;
    const Catalog& catalog = call.core().catalog();
    const Rates rates = rates_of(call, catalog.markets().empty() ? Market{} : catalog.markets().begin()->second);
    call.answer([&](JsonWriter& json) {
        json.begin_object()
            .field("makerCommission", rates.maker.count / basis_point.count)
            .field("takerCommission", rates.taker.count / basis_point.count)
            .field("buyerCommission", 0)
            .field("sellerCommission", 0);
        write_rates(json.key("commissionRates"), rates);
        json.field("canTrade", !catalog.account(call.key.account)->frozen && call.key.account != AccountId::fees);
        for (const char* const absent :
             {"canWithdraw", "canDeposit", "brokered", "requireSelfTradePrevention", "preventSor"}) {
            json.field(absent, false);
        }
        json.field("updateTime", milliseconds_of(call.core().time())).field("accountType", "SPOT");
        write_balances(json.key("balances"), call, with_zeros);
        json.key("permissions").literal(R"(["SPOT"])").field("uid", static_cast<std::uint32_t>(call.key.account));
        json.end_object();
    });
}

void commission(Call& call) {
    const auto listing = call.listing();
    if (!listing || !call.parameters_are_sound()) return;
    call.answer([&](JsonWriter& json) {
        write_commission(json.begin_object().field("symbol", listing->symbol()), call, listing->market, "");
        json.end_object();
    });
}

void order_rate(Call& call) {
    if (!call.parameters_are_sound()) return;
    call.answer([&](JsonWriter& json) {
        json.begin_array();
        for (const Allowance& orders : call.context.limits.orders) {
            orders.write(json, orders.spent(spender_of(call.key.account), call.context.loop.wall_time()));
        }
        json.end_array();
    });
}

void start_listen_key(Call& call) {
    if (!call.parameters_are_sound()) return;
    const std::string listen_key = call.context.user_streams.renew_listen_key(call.key);
    call.answer([&](JsonWriter& json) { json.begin_object().field("listenKey", listen_key).end_object(); });
}

void keep_listen_key(Call& call) {
    const auto found = read_listen_key(call);
    if (!found) return;
    static_cast<void>(call.context.user_streams.renew_listen_key(found->second));
    call.answer([](JsonWriter& json) { json.literal("{}"); });
}

void end_listen_key(Call& call) {
    const auto found = read_listen_key(call);
    if (!found) return;
    call.context.user_streams.end_listen_key(found->first);
    call.answer([](JsonWriter& json) { json.literal("{}"); });
}

}  // namespace pitside::venue::binance_door

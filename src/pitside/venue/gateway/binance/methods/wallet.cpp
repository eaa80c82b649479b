#include <algorithm>

#include "pitside/base/calendar.hpp"
#include "pitside/model/notation.hpp"
#include "pitside/venue/gateway/binance/methods/orders.hpp"
#include "pitside/venue/gateway/binance/methods/reading.hpp"
#include "pitside/venue/gateway/binance/methods/table.hpp"
#include "pitside/venue/gateway/binance/slices.hpp"
#include "pitside/venue/shards/funds.hpp"

// The routes below /sapi that clients call as they start, and for fees, status and transfers. Like Binance's, they pass
// over parameters that they do not know.
namespace pitside::venue::binance_gateway {
namespace {

/// If it is false, the call has failed.
bool has_no_fault(Call& call) {
    if (call.parameters.fault()) call.fail(*call.parameters.fault());
    return !call.parameters.fault();
}

/// Of all shards, in the order of their names, or only the one that the parameter `asset` names.
std::vector<std::string> asset_names(Call& call) {
    const std::string_view only = call.parameters.peek("asset");
    std::vector<std::string> names;
    for (const ShardState& shard_state : call.shards) {
        for (const auto& [id, asset] : shard_state.core().catalog().assets()) {
            if (only.empty() || only == asset.name.view()) names.emplace_back(asset.name.view());
        }
    }
    std::ranges::sort(names);
    names.erase(std::ranges::unique(names).begin(), names.end());
    return names;
}

void write_funds(JsonWriter& json, const Call& call, std::string_view asset) {
    const Funds funds = funds_in_all(call.shards.served, call.account_name().view(), asset);
    json.field("free", funds.free.text()).field("locked", funds.locked.text());
    for (const char* const none : {"freeze", "withdrawing", "ipoable"}) json.field(none, "0");
}

/// What an operator deposits or withdraws is done at once, on no network and with no fee.
void write_transfer(JsonWriter& json, Call& call, const history::Transfer& transfer) {
    const Asset& asset = *call.core().catalog().asset(transfer.asset);
    const bool is_deposit = transfer.amount > Units{};
    json.begin_object()
        .field("id", std::to_string(transfer.place.seq))
        .field("amount", binance::padded(is_deposit ? transfer.amount : -transfer.amount, asset))
        .field("coin", asset.name.view())
        .field("txId", transfer.reference.view())
        .field("status", is_deposit ? 1 : 6)
        .field("transferType", 1)
        .field("walletType", 0);
    for (const char* const none : {"network", "address"}) json.field(none, "");
    if (is_deposit) {
        const std::int64_t time = call.dialect().count(transfer.place.time);
        json.field("insertTime", time).field("completeTime", time).field("addressTag", "");
    } else {
        std::string time = format_time(transfer.place.time).substr(0, sizeof "2031-04-09 14:30:00" - 1);
        std::ranges::replace(time, 'T', ' ');
        json.field("applyTime", time).field("completeTime", time).field("transactionFee", "0");
    }
    json.end_object();
}

/// Of the home shard, newest first.
void answer_transfers(Call& call, bool wants_deposits) {
    const Period period = Period::read(call.parameters);
    const std::size_t offset = call.parameters.integer("offset").value_or(0);
    const std::size_t limit = call.parameters.limit(1000, 1000);
    if (!has_no_fault(call)) return;
    history::Query query = own_question(call);
    query.paging = period.paging(true, Paging::max_limit);
    query.from_number = call.shard_state().last_changes.transfer();
    ask_history(call, HistoryClient::Subject::transfers, query, [=](Call& asked, const HistoryClient::Answer& found) {
        const std::string_view coin = asked.parameters.peek("coin");
        std::vector<history::Transfer> rows = found.transfers;
        std::erase_if(rows, [&](const history::Transfer& each) {
            return each.cause != FundsCause::external || (each.amount > Units{}) != wants_deposits ||
                   (!coin.empty() && asked.core().catalog().asset(each.asset)->name.view() != coin);
        });
        rows.erase(rows.begin(), rows.begin() + static_cast<std::ptrdiff_t>(std::min(offset, rows.size())));
        rows.resize(std::min(rows.size(), limit));
        answer_array(asked, std::move(rows), write_transfer);
    });
}

}  // namespace

void system_status(Call& call) {
    const bool is_normal = std::ranges::all_of(call.shards, [](const ShardState& each) { return each.shard.is_up(); });
    call.answer([&](JsonWriter& json) {
        json.begin_object().field("status", is_normal ? 0 : 1);
        json.field("msg", is_normal ? "normal" : "system_maintenance").end_object();
    });
}

void all_coins(Call& call) {
    answer_array(call, asset_names(call), [](JsonWriter& json, Call& asked, const std::string& asset) {
        write_funds(json.begin_object().field("coin", asset).field("name", asset), asked, asset);
        for (const char* const absent : {"depositAllEnable", "withdrawAllEnable", "isLegalMoney"})
            json.field(absent, false);
        json.field("ipoing", "0").field("storage", "0").field("trading", true);
        json.key("networkList").literal("[]").end_object();
    });
}

void user_assets(Call& call) {
    std::vector<std::string> held = asset_names(call);
    std::erase_if(held, [&](const std::string& asset) {
        const Funds funds = funds_in_all(call.shards.served, call.account_name().view(), asset);
        return !funds.free && !funds.locked;
    });
    answer_array(call, std::move(held), [](JsonWriter& json, Call& asked, const std::string& asset) {
        write_funds(json.begin_object().field("asset", asset), asked, asset);
        json.field("btcValuation", "0").end_object();
    });
}

void trade_fees(Call& call) {
    std::vector<PlacedMarket> markets = read_markets(call);
    if (!has_no_fault(call)) return;
    answer_array(call, std::move(markets), [](JsonWriter& json, Call& asked, const PlacedMarket& placed) {
        const Catalog& catalog = placed.core().catalog();
        const Market& market = *catalog.market(placed.id);
        const Account* const account = catalog.account(asked.account_name().view());
        const FeeRates rates = placed.core().fee_rates(account != nullptr ? account->id : AccountId::none, market.id);
        json.begin_object().field("symbol", market.name.view()).field("makerCommission", to_string(rates.maker));
        json.field("takerCommission", to_string(rates.taker)).end_object();
    });
}

void account_standing(Call& call) {
    call.answer([&](JsonWriter& json) {
        json.begin_object().field("data", is_frozen(call) ? "Frozen" : "Normal").end_object();
    });
}

void trading_status(Call& call) {
    call.answer([&](JsonWriter& json) {
        json.begin_object()
            .key("data")
            .begin_object()
            .field("isLocked", is_frozen(call))
            .field("plannedRecoverTime", 0);
        json.key("triggerCondition").literal("{}");
        json.field("updateTime", call.dialect().count(call.received)).end_object().end_object();
    });
}

void key_rights(Call& call) {
    call.answer([&](JsonWriter& json) {
        json.begin_object().field("createTime", call.dialect().count(call.key.created)).field("enableReading", true);
        for (const char* const right : {"enableSpotAndMarginTrading", "enableFutures", "permitsUniversalTransfer"})
            json.field(right, may_trade(call.key.rights));
        for (const char* const absent : {"ipRestrict", "enableWithdrawals", "enableInternalTransfer", "enableMargin",
                                         "enableVanillaOptions", "enablePortfolioMarginTrading"}) {
            json.field(absent, false);
        }
        json.end_object();
    });
}

void bnb_burn(Call& call) {
    call.answer([](JsonWriter& json) { json.literal(R"({"spotBNBBurn":false,"interestBNBBurn":false})"); });
}

void deposits(Call& call) { answer_transfers(call, true); }

void withdrawals(Call& call) { answer_transfers(call, false); }

}  // namespace pitside::venue::binance_gateway

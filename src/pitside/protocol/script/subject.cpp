#include "pitside/protocol/script/subject.hpp"

#include "pitside/base/overloaded.hpp"

namespace pitside::script {
namespace {

std::string text(const auto& name) { return std::string{name.view()}; }

std::string name_of(const auto* entry) { return entry == nullptr ? std::string{} : text(entry->name); }

}  // namespace

Subject subject_of(const Action& action, const Catalog& catalog) {
    const auto trading = [&](std::string_view op, AccountId account, const ClientId& id, MarketId market = {}) {
        return Subject{op, name_of(catalog.account(account)), text(id), name_of(catalog.market(market))};
    };
    const auto placing = [&](std::string_view op, const PlaceOrder& order) {
        return trading(op, order.account, order.id, order.market);
    };
    const auto moving = [](std::string_view op, const auto& move) {
        return Subject{.op = op, .account = text(move.account), .asset = text(move.asset)};
    };
    const Overloaded describe{
        [](const Tick&) { return Subject{.op = "time"}; },
        [&](const PlaceOrder& order) { return placing("order", order); },
        [&](const CancelOrder& cancel) { return trading("cancel", cancel.account, cancel.id); },
        [&](const AmendOrder& amend) { return trading("amend", amend.account, amend.id); },
        [&](const CancelAll& all) { return trading("cancel_all", all.account, {}, all.market.value_or(MarketId{})); },
        [&](const ReplaceOrder& replace) { return placing("replace", replace.order); },
        [&](const PlacePair& pair) { return placing("oco", pair.first); },
        [&](const PlaceList& list) { return placing(list.other ? "otoco" : "oto", list.working); },
        [](const SetFilters& set) {
            return Subject{.op = "set_filters", .market = text(set.market.value_or(Symbol{}))};
        },
        [](const AddAsset& add) { return Subject{.op = "asset", .asset = text(add.asset)}; },
        [](const AddMarket& add) { return Subject{.op = "market", .market = text(add.market)}; },
        [](const SetMarket& set) { return Subject{.op = "set_market", .market = text(set.market)}; },
        [&](const SetAccount& set) {
            return moving(set.closed.value_or(false) ? "close_account" : "set_account", set);
        },
        [](const SetCapacity&) { return Subject{.op = "set_capacity"}; },
        [&](const Deposit& deposit) { return moving("deposit", deposit); },
        [&](const Withdraw& withdraw) { return moving("withdraw", withdraw); },
        [&](const SendFunds& send) { return moving("transfer", send); },
        [](const AddKey& add) { return Subject{.op = "add_key", .account = text(add.account)}; },
        [](const RevokeKey&) { return Subject{.op = "revoke_key"}; },
        [&](const TransferFunds& transfer) {
            return Subject{.op = "transfer",
                           .account = name_of(catalog.account(transfer.account)),
                           .asset = name_of(catalog.asset(transfer.asset))};
        },
        [&](const SetMargin& set) { return trading("set_margin", set.account, {}, set.market); },
        [&](const SetPositionMode& set) { return trading("set_position_mode", set.account, {}); },
        [&](const MoveMargin& move) { return trading("move_margin", move.account, {}, move.market); },
        [](const SetMark& set) { return Subject{.op = "mark", .market = text(set.market)}; },
        [](const SettleFunding& settle) { return Subject{.op = "funding", .market = text(settle.market)}; },
        [](const PostIndex& post) { return Subject{.op = "index", .market = text(post.market)}; },
        [](const FlagStaleMark& flag) { return Subject{.op = "stale_mark", .market = text(flag.market)}; },
        [](const SetFees& set) {
            return Subject{"set_fees", text(set.account), {}, text(set.market.value_or(Symbol{}))};
        },
        [](const CancelMarket& cancel) { return Subject{.op = "cancel_market", .market = text(cancel.market)}; },
        [](const Delist& delist) { return Subject{.op = "delist", .market = text(delist.market)}; },
        [](const Adjust&) { return Subject{.op = "adjust"}; },
        [&](const BustTrade& bust) { return trading("bust", {}, {}, bust.trade.market); },
        [](const ChangeSecret&) { return Subject{.op = "change_secret"}; },
        [](const RetireSecret&) { return Subject{.op = "retire_secret"}; },
        [](const auto&) { return Subject{}; },
    };
    return action.visit(describe);
}

}  // namespace pitside::script

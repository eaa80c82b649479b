#include "pitside/venue/gateway/access.hpp"

#include "pitside/base/overloaded.hpp"

namespace pitside::venue {
namespace {

Status authorize_trading(const Key& caller, AccountId& account) {
    if (caller.rights == Rights::read) return Error{"this key may only read"};
    if (caller.rights == Rights::index) return Error{"this key may only read, and post index prices"};
    return authorize(caller, account);
}

}  // namespace

Status authorize_admin(const Key& caller) {
    return caller.rights == Rights::admin ? Status{} : Error{"this needs an admin's key"};
}

Status authorize(const Key& caller, Action& action) {
    const Overloaded rules{
        [](Tick&) { return Status{}; },
        [&](OneOf<PlaceOrder, CancelOrder, AmendOrder, CancelAll, SetMargin, SetPositionMode, MoveMargin> auto&
                command) { return authorize_trading(caller, command.account); },
        [&](ReplaceOrder& command) { return authorize_trading(caller, command.order.account); },
        [&](PlacePair& command) {
            const Status first = authorize_trading(caller, command.first.account);
            return first ? authorize_trading(caller, command.second.account) : first;
        },
        [&](PlaceList& command) {
            Status status = authorize_trading(caller, command.working.account);
            if (status) status = authorize_trading(caller, command.pending.account);
            return status && command.other ? authorize_trading(caller, command.other->account) : status;
        },
        [&](OneOf<AddAsset, AddMarket, SetMarket, SetFilters, SetAccount, SetCapacity, Deposit, Withdraw, SetFees,
                  CancelMarket, Delist, Adjust> auto&) { return authorize_admin(caller); },
        [&](TransferFunds& command) {
            // What goes to the insurance fund never comes back.
            const Status allowed = command.to == Wallet::insurance ? authorize_admin(caller) : Status{};
            return allowed ? authorize_trading(caller, command.account) : allowed;
        },
        [&](OneOf<SetMark, SettleFunding, FlagStaleMark> auto&) { return authorize_admin(caller); },
        [&](PostIndex&) {
            const bool may_post = caller.rights == Rights::index || caller.rights == Rights::admin;
            return may_post ? Status{} : Error{"this needs a key with the rights `index`"};
        },
        [](auto&) { return Status{Error{"only the venue itself gives this command"}}; },
    };
    return action.visit(rules);
}

Status authorize(const Key& caller, AccountId& account) {
    if (account == AccountId::none) account = caller.account;
    if (account == caller.account || caller.rights == Rights::admin) return {};
    return Error{"this key may act only for its own account"};
}

}  // namespace pitside::venue

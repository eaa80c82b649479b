#include "pitside/venue/history/audit/operations.hpp"

#include "pitside/base/text.hpp"
#include "pitside/protocol/auth/master_secret.hpp"
#include "pitside/venue/core/rules.hpp"
#include "pitside/venue/history/audit/command_json.hpp"

namespace pitside::venue::history {
namespace {

/// What only an admin may give.
template <class Kind>
concept Administration =
    OneOf<Kind, AddAsset, AddMarket, SetMarket, SetFilters, SetAccount, SetCapacity, AddKey, RevokeKey, SetMark,
          SettleFunding, FlagStaleMark, SetFees, CancelMarket, Delist, BustTrade, ChangeSecret>;

/// What an account may also do for itself.
template <class Kind>
concept OnBehalf = OneOf<Kind, CancelAll, TransferFunds, SetMargin, SetPositionMode, MoveMargin>;

bool is_operators(const Core& core, const Command& command, const Effects& effects) {
    const Origin& origin = command.origin;
    // The core lets only an admin's key act for another account.
    const auto acts_for = [&](AccountId account) {
        const auto key = core.key(origin.key);
        return key ? key->account != account : origin.key == KeyId::root;
    };
    // A script or a load test cancels in a session of its own, and the admin route in none, or in its node's.
    const auto came_by_route = [&] {
        const auto session = core.session(origin.session);
        return !session || session->of_node;
    };
    const bool has_caller = origin.key != KeyId::none;
    return command.action.visit(Overloaded{
        [&](const Administration auto&) { return has_caller; },
        [&](const OneOf<Deposit, Withdraw, Adjust> auto&) { return has_caller && !effects.empty(); },
        [&](const OnBehalf auto& action) { return acts_for(action.account); },
        [&](const SendFunds& send) {
            return !effects.empty() && acts_for(core.catalog().account(send.account.view())->id);
        },
        [&](const CancelOrder& cancel) { return has_caller && came_by_route() && acts_for(cancel.account); },
        [](const RetireSecret&) { return true; },
        [](const auto&) { return false; },
    });
}

/// The name that a command's field gives, in any of its forms.
struct NameOf {
    const Catalog& catalog;

    template <std::size_t Capacity>
    std::string operator()(const InlineString<Capacity>& name) const {
        return printable(name.view());
    }
    std::string operator()(AccountId id) const { return of_entry(catalog.account(id)); }
    std::string operator()(MarketId id) const { return of_entry(catalog.market(id)); }

    template <class Field>
    std::string operator()(const std::optional<Field>& field) const {
        return field ? (*this)(*field) : "";
    }

    static std::string of_entry(const auto* entry) { return entry == nullptr ? "" : std::string{entry->name.view()}; }
};

}  // namespace

std::optional<Operation> operation_of(const Core& core, const Command& command, Outcome outcome,
                                      const Effects& effects) {
    // A release that has only the first rules stores no such rows, and its history must still reconcile.
    if (outcome.reason != Reason::none || outcome.repeated || !is_operators(core, command, effects) ||
        core.rules_version() == first_rules) {
        return std::nullopt;
    }
    const NameOf name_of{core.catalog()};
    const KeyId key = command.origin.key;
    Operation operation{.place = {core.time(), core.seq()},
                        .op = std::string{op_of(command.action)},
                        .key = key > KeyId::root    ? auth::api_key_of(key)
                               : key == KeyId::root ? "root"
                                                    : "",
                        .details = details_of(command.action, core.catalog())};
    if (const auto caller = core.key(key)) operation.by = name_of(caller->account);
    command.action.visit([&](const auto& action) {
        if constexpr (requires { action.account; }) operation.account = name_of(action.account);
        if constexpr (requires { action.market; }) operation.market = name_of(action.market);
        if constexpr (requires { action.trade.market; }) operation.market = name_of(action.trade.market);
        if constexpr (requires { action.why; }) operation.why = name_of(action.why);
    });
    if (const auto* const set = command.action.get_if<SetAccount>(); set != nullptr && set->closed == true) {
        operation.op = "close_account";
    }
    return operation;
}

}  // namespace pitside::venue::history

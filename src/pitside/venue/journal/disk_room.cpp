#include "pitside/venue/journal/disk_room.hpp"

#include "pitside/base/overloaded.hpp"

namespace pitside::venue {

bool admits(DiskRoom room, KeyId caller, const Action& action, const Core& core) noexcept {
    const bool by_admin = caller == KeyId::root || core.key(caller).value_or(Key{}).rights == Rights::admin;
    const auto if_it_cancels = [&](bool cancels) {
        return by_admin ? DiskRoom::for_operator : cancels ? DiskRoom::for_cancels : DiskRoom::for_all;
    };
    const auto if_it_stops = [](bool stops) { return stops ? DiskRoom::for_operator : DiskRoom::for_all; };
    const Overloaded least_room{
        [&](const CancelOrder& cancel) { return if_it_cancels(core.order(cancel.account, cancel.id).has_value()); },
        [&](const CancelAll& all) {
            return if_it_cancels(core.open_order_count(all.account, all.market.value_or(MarketId::none)) != 0);
        },
        // A native or FIX client cancels in a session.
        [&](const OpenSession&) { return if_it_cancels(true); },
        [&](const ResumeSession&) { return if_it_cancels(true); },
        [](const NoteSession&) { return DiskRoom::for_cancels; },
        [](const DisconnectSession&) { return DiskRoom::for_cancels; },
        [](const CloseSession&) { return DiskRoom::for_cancels; },
        [](const Tick&) { return DiskRoom::for_cancels; },
        [&](const SetMarket& set) {
            return if_it_stops(set.settings.state.value_or(MarketState::trading) != MarketState::trading);
        },
        [&](const SetAccount& set) { return if_it_stops(set.frozen.value_or(false)); },
        [](const OneOf<RevokeKey, CancelMarket> auto&) { return DiskRoom::for_operator; },
        // An admin cannot cancel in a halt under the first rules.
        [](const RaiseRules&) { return DiskRoom::for_operator; },
        [](const auto&) { return DiskRoom::for_all; },
    };
    return room <= action.visit(least_room);
}

}  // namespace pitside::venue

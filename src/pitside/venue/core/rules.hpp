#pragma once

#include <cstdint>

#include "pitside/base/overloaded.hpp"
#include "pitside/model/command.hpp"

// The versions of the rules. A core begins under the first, and only `RaiseRules` takes it further, so a stored command
// keeps the outcome that it had. docs/formats.md says how to add a version.
namespace pitside::venue {

constexpr std::uint32_t first_rules = 1;
constexpr std::uint32_t newest_rules = 2;

/// From this version on, `SetCapacity` may give accounts their shares. Until it does, they have no limit.
constexpr std::uint32_t rules_of_shares = 2;

/// Each change of an outcome, with the version that brings it. Several may share one until it is released.
enum class RuleChange : std::uint32_t {
    admins_cancel_in_a_halt = 2,
};

/// Whether the action, or one of its fields or values, is one that the first version lacks.
[[nodiscard]] inline bool is_beyond_first_rules(const Action& action) noexcept {
    const auto has_new_terms = [](const PlaceOrder& order) {
        return order.strategy_id != 0 || order.strategy_type != 0 || order.position_side != PositionSide{} ||
               order.reduce_only || order.close_position || order.trigger_by != TriggerBy{};
    };
    const auto has_new_settings = [](const MarketSettings& settings) {
        return settings.is_for_perpetual() || settings.is_for_auctions() || settings.price_step || settings.qty_step ||
               settings.state == MarketState::delisted;
    };
    if (const Why* const why = why_of(action); why != nullptr && !why->empty()) return true;
    return action.visit(Overloaded{
        has_new_terms,
        [&](const ReplaceOrder& replace) { return has_new_terms(replace.order); },
        [&](const PlacePair& pair) { return has_new_terms(pair.first) || has_new_terms(pair.second); },
        [&](const AddMarket& add) {
            return add.kind != MarketKind::spot || !add.tiers.empty() || has_new_settings(add.settings);
        },
        [&](const SetMarket& set) { return has_new_settings(set.settings); },
        [](const SetAccount& set) { return set.fee_tier || set.closed.has_value(); },
        [](const SetCapacity& set) { return set.has_shares(); },
        [](const OneOf<CancelOrder, CancelAll> auto& cancel) { return !cancel.request_id.empty(); },
        [](const AmendOrder& amend) { return !amend.new_id.empty(); },
        [](const AddKey& add) { return add.rights == Rights::index; },
        [](const OpenSession& open) { return open.rights == Rights::index || !open.name.empty(); },
        []<class Kind>(const Kind&) { return Action::index_of<Kind> > Action::index_of<SettleFunds>; },
    });
}

/// The version that every release must have before a journal may hold this action: an earlier one could not read it, or
/// would stop at it.
[[nodiscard]] inline std::uint32_t rules_needed_by(const Action& action) noexcept {
    static_assert(Action::kind_count == 43, "say here which version a new action needs");
    if (const auto* const raise = action.get_if<RaiseRules>()) return raise->version;
    return is_beyond_first_rules(action) ? 2 : first_rules;
}

}  // namespace pitside::venue

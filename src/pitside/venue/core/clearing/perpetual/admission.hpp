#pragma once

#include "pitside/venue/core/orders/admission.hpp"

// Whether an order of a perpetual may enter: the numbered steps of "Orders" in docs/perpetuals.md.

namespace pitside::venue::core {

/// In hedge mode an order must name its position's side, and in one-way mode it must not.
[[nodiscard]] inline bool suits_position_mode(const Shard& shard, const PlaceOrder& terms) noexcept {
    const AccountRecord* const account = shard.ledger.accounts.find(terms.account);
    const bool hedges = account != nullptr && account->position_mode == PositionMode::hedge;
    return hedges == (terms.position_side != PositionSide::both);
}

/// What the rules make of an order as it enters.
struct EntryTerms {
    /// For a market order, the worst that it may trade at.
    Ticks price;
    /// No more than the position, if it is reduce-only.
    Lots left;
};

[[nodiscard]] EntryTerms entry_terms(const PerpetualOrder& order) noexcept;

/// All the steps. `added` and `new_orders` are for the account's caps.
[[nodiscard]] Reason judge(const PerpetualOrder& order, Int128 added, std::uint32_t new_orders) noexcept;

/// For a plain order. It is true only if the order would rest, and `judge` would find margin enough for it.
[[nodiscard]] bool is_clearly_covered(const auto& order, MarginAccount& account) noexcept {
    const PerpetualMarket& market = *account.market;
    const WalletRecord& wallet = *account.wallet;
    const PositionRecord& position = account[PositionSide::both];
    const Units value{order.hold().notional};
    const Rate rate = order.owner.account->taker_rate(order.market.settings);
    const Units most_needed = initial_margin_bound(account, value) + Units{(value.count * rate.count >> 19) + 1};
    const Lots room{market.largest - (position.resting_lots[order.side] + magnitude(position.qty)).count};
    return order.can_rest() && !order.market.book.would_take(order.side, order->price) && !market.mark.stale &&
           wallet.bounded_at == market.asset.revaluations && most_needed <= wallet.withdrawable_at_least &&
           order->price.count <= market.largest && order->left <= room &&
           exposure_of(position, order.side, value) <= account.cap &&
           !(account.is_isolated() && position.against(order.side));
}

template <Terms terms>
[[nodiscard]] Reason admit(const OrderHandle<PerpetualClearing, terms>& order, auto added,
                           std::uint32_t new_orders = 0) noexcept {
    if (order.owner.account_id == AccountId::none) [[unlikely]]
        return Reason::insufficient_funds;
    [[maybe_unused]] MarginAccount& account = order.shard.perpetuals.account(order->owner, order.owner);
    if constexpr (terms == Terms::plain) {
        if (is_clearly_covered(order, account)) [[likely]]
            return first_of([&] { return check_limits(order); }, [&] { return check_caps(order, added, new_orders); });
    }
    return judge({order.shard, order.ref, order.record}, added.notional, new_orders);
}

/// Admits an order in the place of an open one, which counts as gone meanwhile.
[[nodiscard]] Reason admit_instead(const auto& old, const auto& order, auto added) noexcept {
    const bool rests = old->stage == Stage::resting;
    if (rests) old.count_resting(old->left, {});
    const Reason reason = admit(order, added);
    if (rests) old.count_resting({}, old->left);
    return reason;
}

}  // namespace pitside::venue::core

#pragma once

#include "pitside/venue/core/book/matching.hpp"
#include "pitside/venue/core/clearing/perpetual/admission.hpp"

// The commands that place, change and cancel orders.
namespace pitside::venue::core {

/// What was found out about a command ahead of its turn.
struct Hint {
    /// Of the id of the order that it names.
    Tag tag;
    // Guesses, which earlier commands may have made wrong: the first for a cancel or an amend, the second for a new
    // order.
    OrderRef order;
    AccountMarketRef owner;
};

/// Whether a small order with no rare terms may be plain at this price.
template <class Clearing>
[[nodiscard]] bool stays_plain(const MarketRecord& market, Side side, TimeInForce tif, Ticks price) noexcept {
    return !Clearing::has_positions || tif != TimeInForce::gtc || needs_no_reserve(market, side, price);
}

/// A record of a sound order, which nothing refers to yet. It ends in `open` or `discard`.
template <class Clearing, Terms known = Terms::any>
[[nodiscard]] OrderHandle<Clearing, known> draft(Shard& shard, MarketRecord& market, const PlaceOrder& terms,
                                                 const SessionRecord* session, AccountMarketRef owner = {}) {
    if (!shard.ledger[owner].is_of(terms.account, terms.market)) [[unlikely]]
        owner = shard.ledger.find_or_add(terms.account, market);
    const OrderRef ref = shard.orders.acquire();
    OrderRecord& record = shard.orders[ref];
    copy_id(record.id, terms.id);

    const OrderType type = known == Terms::plain ? OrderType::limit : terms.type;
    const TimeInForce tif = type == OrderType::market && terms.tif == TimeInForce::gtc ? TimeInForce::ioc : terms.tif;
    record.flags = {type, tif, terms.stp, terms.post_only, session != nullptr && session->session.cancel_on_disconnect};
    record.stage = Stage::entering;
    record.side = terms.side;
    record.owner = owner;
    const bool plain = known == Terms::plain ||
                       (is_plain(terms, market) && stays_plain<Clearing>(market, terms.side, terms.tif, terms.price));
    record.rare = plain ? RareRef::none : RareRef::unused;
    record.price = terms.price;
    record.qty = record.left = terms.qty;
    record.created = record.updated = shard.now;
    record.quote_filled = {};

    if (known == Terms::any && has_rare_terms(terms)) {
        shard.orders.edit_rare(record) = {.quote_qty = terms.quote_qty,
                                          .display_qty = terms.display_qty,
                                          .stop_price = terms.stop_price,
                                          .expires_at = terms.expires_at,
                                          .trailing_delta = terms.trailing_delta,
                                          .trigger = trigger_of(terms),
                                          .strategy_type = terms.strategy_type,
                                          .strategy_id = terms.strategy_id,
                                          .position_side = terms.position_side,
                                          .reduce_only = is_reduce_only(terms),
                                          .close_position = terms.close_position,
                                          .trigger_by = terms.trigger_by};
        if (terms.trailing_delta) record.stage = Stage::trailing;
        if (terms.stop_price) record.stage = Stage::waiting;
        if (record.is_waiting() && record.is_market())
            record.price = terms.stop_price ? terms.stop_price : market.last_price;
    }
    return {shard, ref, record, shard.ledger[owner], market};
}

/// What `check_fields` cannot know: a trailing market order takes its price from the last trade.
[[nodiscard]] Reason check_draft(const auto& order) noexcept {
    if (order.is_waiting() && order->stage == Stage::trailing && !order.market.fits(order->price, order->qty)) {
        return Reason::too_large;
    }
    return order.shard.orders.last_number + 2 > order.shard.orders.max_number ? Reason::at_capacity : Reason::none;
}

/// Numbers a draft and ties up its funds. The caller must park it or enter it, unless it is pending.
OrderNumber accept(const auto& order, Tag tag, auto hold, SessionRecord* session) {
    Shard& shard = order.shard;
    const auto number = order->number = static_cast<OrderNumber>(++shard.orders.last_number);
    const OrderAccepted effect{order.ref, order.is_waiting(), order.next_account_seq()};
    shard.log.hash_as<Accepted>(digest_of(effect, order));
    shard.log.add(effect);
    shard.orders.by_number.add_next(number, order.ref, shard.orders.open_count);
    enrol(order, tag, hold);
    start_age(order, [&]() -> ConnectionOrders& { return *session->placed; });
    return number;
}

OrderNumber open(const auto& order, Tag tag, auto hold, SessionRecord* session) {
    const OrderNumber number = accept(order, tag, hold, session);
    order.is_waiting() ? park(order, order.watched_price()) : enter(order, tag);
    return number;
}

Outcome place_any(Shard& shard, const PlaceOrder& terms, const Hint& hint, SessionRecord* session);

template <Terms known>
Outcome place_as(Shard& shard, MarketRecord* market, const PlaceOrder& terms, const Hint& hint,
                 SessionRecord* session) {
    if (const Reason reason = check_order<known>(terms, market, shard.now); reason != Reason::none) [[unlikely]]
        return {reason};
    return with_clearing(*market, [&]<class Clearing>(std::type_identity<Clearing>) -> Outcome {
        if (known == Terms::plain && !stays_plain<Clearing>(*market, terms.side, terms.tif, terms.price)) {
            return place_any(shard, terms, hint, session);
        }
        if (Clearing::has_positions && !suits_position_mode(shard, terms)) return {Reason::bad_terms};
        if (shard.orders.by_id.may_have(hint.tag)) [[unlikely]] {
            if (shard.find_order(hint.tag, terms.account, terms.id) != OrderRef::none) return {Reason::duplicate_id};
        }
        const auto order = draft<Clearing, known>(shard, *market, terms, session, hint.owner);
        Reason reason = check_draft(order);
        if (reason == Reason::none) [[likely]] {
            const auto hold = order.hold();
            reason = admit(order, hold, 1);
            if (reason == Reason::none) [[likely]]
                return {.order = open(order, hint.tag, hold, session)};
        }
        discard(order);
        return {reason};
    });
}

inline Outcome place(Shard& shard, const PlaceOrder& terms, const Hint& hint, SessionRecord* session) {
    MarketRecord* const market = shard.markets.find(terms.market);
    if (market == nullptr || !is_plain(terms, *market)) [[unlikely]]
        return place_any(shard, terms, hint, session);
    return place_as<Terms::plain>(shard, market, terms, hint, session);
}

[[nodiscard]] inline OrderRef find_order(const Shard& shard, const Hint& hint, AccountId account,
                                         const ClientId& id) noexcept {
    const OrderRecord& guess = shard.orders[hint.order];
    if (guess.stage != Stage::entering && shard.is_named(guess, account, id)) [[likely]]
        return hint.order;
    return shard.find_order(hint.tag, account, id);
}

[[nodiscard, gnu::noinline]] inline Reason why_not_found(const ClientId& id) noexcept {
    return is_valid(id) ? Reason::unknown_order : Reason::bad_id;
}

[[nodiscard]] Reason check_condition(const auto& order, const Condition& condition) noexcept {
    const auto& [number, market, filled] = condition;
    if ((number != OrderNumber::none && number != order->number) ||
        (market != MarketId::none && market != order.owner.market_id)) {
        return Reason::unknown_order;
    }
    const bool is_met = filled == Filled::any || filled == (order->quote_filled ? Filled::in_part : Filled::not_at_all);
    return is_met ? Reason::none : Reason::condition_unmet;
}

/// Whether the command that is being carried out may cancel in a halted market.
[[nodiscard]] inline bool may_cancel_in_a_halt(const Shard& shard) noexcept {
    return shard.follows(RuleChange::admins_cancel_in_a_halt) && shard.keys.caller_is_admin();
}

[[nodiscard, gnu::noinline]] inline Reason check_cancel(const Shard& shard, const MarketRecord& market) noexcept {
    if (market.is_uncrossing(shard.now)) return Reason::uncrossing;
    return market.state == MarketState::halted && !may_cancel_in_a_halt(shard) ? Reason::halted : Reason::none;
}

inline Outcome cancel(Shard& shard, const CancelOrder& command, const Hint& hint) {
    const OrderRef ref = find_order(shard, hint, command.account, command.id);
    if (ref == OrderRef::none) [[unlikely]]
        return {why_not_found(command.id)};
    return with_order(shard, ref, [&](const auto& order) -> Outcome {
        if (const Reason reason = check_condition(order, command.only_if); reason != Reason::none) [[unlikely]]
            return {reason};
        if (order.market.state >= MarketState::halted) [[unlikely]] {
            if (const Reason reason = check_cancel(shard, order.market); reason != Reason::none) return {reason};
        }
        if (!order->is_plain()) [[unlikely]] {
            close(shard, ref, CloseReason::canceled);
        } else {
            withdraw(order.as_plain());
            retire(order.as_plain(), hint.tag, CloseReason::canceled);
        }
        return {.order = order->number};
    });
}

Outcome amend(Shard& shard, const AmendOrder& command, const Hint& hint);
Outcome cancel_all(Shard& shard, const CancelAll& command);
Outcome replace(Shard& shard, const ReplaceOrder& command, SessionRecord* session);
Outcome place_pair(Shard& shard, const PlacePair& command, SessionRecord* session);

}  // namespace pitside::venue::core

#include "pitside/venue/core/orders/trading.hpp"

#include "pitside/venue/core/orders/mass_cancel.hpp"

namespace pitside::venue::core {
namespace {

/// Makes an order's total smaller where it stands.
void reduce(const auto& order, Lots by) {
    const Slice lost = shrink(order, by);
    order.shard.log.add_reduction({order.ref, order->qty, order->qty - by, order.owner.account->last_event + 1});
    order->qty -= by;
    report_smaller<Amended>(order, lost);
}

Reason amend_down(const auto& order, Lots qty) {
    const MarketRecord& market = order.market;
    const OrderRef partner = order.rare().partner;
    const bool has_minimums = !order.rare().reduce_only;
    if (has_minimums && qty < market.qty_limits.least) return Reason::qty_limit;
    const auto is_too_small_at = [&](Ticks price) {
        return has_minimums && price && price * qty < market.value_limits.least;
    };
    if (is_too_small_at(order->price) || (order.is_paired() && is_too_small_at(order.shard.orders[partner].price))) {
        return Reason::notional_limit;
    }

    const Lots by = order->qty - qty;
    if (order.is_paired()) order.reserve(overlap_of(order, order.other(partner), by));
    reduce(order, by);
    if (order.is_paired()) reduce(order.other(partner), by);
    return Reason::none;
}

template <class Handle>
Reason send_again(const Handle& order, Tag tag, Ticks price, Lots qty) {
    if (order.is_paired() || order.rare().pending) return Reason::bad_terms;
    if (!order.market.fits(price, qty) || order->quote_filled > max_quote_filled) return Reason::too_large;
    if (has_too_many_slices(qty, order.rare().display_qty)) return Reason::bad_qty;

    OrderRecord record = order.record;
    record.price = price;
    record.left += qty - record.qty;
    record.qty = qty;
    const Handle changed{order.shard, order.ref, record, order.owner, order.market};
    const auto added = changed.hold() - order.hold();
    if (const Reason reason = admit_instead(order, changed, added); reason != Reason::none) return reason;

    const bool trails = order.is_waiting() && order->stage == Stage::trailing;
    const Ticks best_seen = trails ? order.triggers().trails[order.side].best_seen(order.rare().age) : Ticks{};
    withdraw(order);
    order.reserve(added);
    order->price = price;
    order->left = record.left;
    order->qty = qty;
    renew_age(order);
    report_change<Amended>(order);
    if (order.is_waiting()) {
        if (order->stage != Stage::triggered) park(order, best_seen);
    } else {
        order->stage = Stage::entering;
        enter(order, tag);
    }
    return Reason::none;
}

template <class Handle>
[[gnu::flatten, gnu::noinline]] Reason amend_order(Shard& shard, OrderRef ref, const AmendOrder& command, Tag tag) {
    const Handle order{shard, ref};
    if (const Reason reason = check_condition(order, command.only_if); reason != Reason::none) return reason;
    if ((command.price && order.is_market()) || order.rare().close_position) return Reason::bad_terms;

    const Ticks price = command.price ? command.price : order->price;
    const Lots qty = command.qty ? command.qty : order->qty;
    if (order.market.has_entry_rules) [[unlikely]] {
        const Market& steps = order.market.settings;
        if (price != order->price && !is_on_step(price, steps.price_step)) return Reason::bad_price;
        if (qty != order->qty && !order.rare().reduce_only && !is_on_step(qty, steps.qty_step)) return Reason::bad_qty;
    }
    if (command.only_smaller && (price != order->price || qty > order->qty)) return Reason::not_smaller;
    if (command.only_smaller && qty == order->qty) return Reason::same_qty;
    if (qty <= order->qty - order->left) {
        close(order.shard, order.ref, CloseReason::canceled);
        return Reason::none;
    }
    return price == order->price && qty <= order->qty ? amend_down(order, qty) : send_again(order, tag, price, qty);
}

Reason amend_found(Shard& shard, OrderRef ref, const AmendOrder& command, Tag tag) {
    return with_order(shard, ref, [&]<class Handle>(const Handle& order) {
        const Ticks price = command.price ? command.price : order->price;
        if (order->is_plain() &&
            !(order.market.is_small(price, command.qty ? command.qty : order->qty) &&
              stays_plain<typename Handle::Clearing>(order.market, order.side, order->flags.tif(), price))) {
            order->rare = RareRef::unused;
        }
        return order->is_plain() ? amend_order<decltype(order.as_plain())>(shard, ref, command, tag)
                                 : amend_order<Handle>(shard, ref, command, tag);
    });
}

[[gnu::noinline]] Reason amend_with_new_id(Shard& shard, OrderRef ref, const AmendOrder& command, Tag tag) {
    if (!is_valid(command.new_id)) return Reason::bad_id;
    const Tag new_tag = shard.hasher(command.account, command.new_id);
    if (shard.find_order(new_tag, command.account, command.new_id) != OrderRef::none) return Reason::duplicate_id;
    const auto rename = [&](Tag from, Tag to, const ClientId& id) {
        shard.orders.by_id.erase(from, ref);
        shard.orders[ref].id = id;
        shard.orders.by_id.insert(to, ref);
    };
    rename(tag, new_tag, command.new_id);
    const Reason reason = amend_found(shard, ref, command, new_tag);
    if (reason != Reason::none) rename(new_tag, tag, command.id);
    return reason;
}

template <class Clearing>
Outcome replace_order(Shard& shard, OrderRef old_ref, const ReplaceOrder& command, SessionRecord* session) {
    const PlaceOrder& terms = command.order;
    const OrderHandle<Clearing> old{shard, old_ref};
    if (const Reason reason = check_condition(old, command.only_if); reason != Reason::none) return {reason};
    if (old.owner.market_id != terms.market || old.side != terms.side) return {Reason::bad_terms};
    if (Clearing::has_positions && !suits_position_mode(shard, terms)) return {Reason::bad_terms};
    const Tag tag = shard.hasher(terms.account, terms.id);
    const OrderRef partner = old.rare().partner;
    const OrderRef namesake = shard.find_order(tag, terms.account, terms.id);
    if (namesake != OrderRef::none && namesake != old_ref && namesake != partner) return {Reason::duplicate_id};

    const auto freed = old.is_paired() ? hold_of_pair(old, old.other(partner)) : old.hold();
    const auto order = draft<Clearing>(shard, old.market, terms, session, old->owner);
    const Reason reason = first_of([&] { return check_draft(order); },
                                   [&] { return admit_instead(order.other(old_ref), order, order.hold() - freed); });
    if (reason != Reason::none) {
        discard(order);
        return {reason};
    }
    close(shard, old_ref, CloseReason::canceled);
    return {.order = open(order, tag, order.hold(), session)};
}

Reason admit_pair(const auto& first, const auto& second) noexcept {
    const auto both = [&](auto check) {
        return [&, check] { return first_of([&] { return check(first); }, [&] { return check(second); }); };
    };
    return first_of(
        both([](const auto& leg) { return check_draft(leg); }), both([](const auto& leg) { return check_limits(leg); }),
        [&] { return check_caps(first, hold_of_pair(first, second), 2); },
        both([](const auto& leg) { return check_timing(leg); }),
        [&] { return check_funds(first, hold_of_pair(first, second)); });
}

Outcome open_pair(Shard& shard, MarketRecord& market, const PlacePair& command, SessionRecord* session) {
    const OrderRef first_ref = draft<SpotClearing>(shard, market, command.first, session).ref;
    const auto second = draft<SpotClearing>(shard, market, command.second, session);
    const auto first = second.other(first_ref);
    for (const auto& leg : {first, second}) {
        if (!leg.is_waiting()) leg->flags.set_post_only();
    }
    if (const Reason reason = admit_pair(first, second); reason != Reason::none) {
        discard(second);
        discard(first);
        return {reason};
    }

    const auto link = [&](const auto& leg, OrderRef partner, std::uint64_t partner_number) {
        RareTerms& rare = leg.edit_rare();
        rare.partner = partner;
        rare.other_leg = static_cast<OrderNumber>(partner_number);
        rare.pair_id = command.id;
    };
    link(first, second.ref, shard.orders.last_number + 2);
    link(second, first.ref, shard.orders.last_number + 1);
    const OrderNumber number = open(first, first.id_tag(), hold_of_pair(first, second), session);
    open(second, second.id_tag(), SpotClearing::Hold{}, session);
    return {.order = number};
}

}  // namespace

void close(Shard& shard, OrderRef ref, CloseReason reason) {
    with_order(shard, ref, [&](const auto& order) {
        if (order.rare().pending && close_with_list(shard, ref, reason)) return;
        const OrderRef partner = order.is_paired() ? split_pair(order).ref : OrderRef::none;
        for (const OrderRef leg : {ref, partner}) {
            if (leg == OrderRef::none) break;
            withdraw(order.other(leg));
            retire(order.other(leg), reason);
        }
    });
}

[[gnu::flatten]] Outcome place_any(Shard& shard, const PlaceOrder& terms, const Hint& hint, SessionRecord* session) {
    return place_as<Terms::any>(shard, shard.markets.find(terms.market), terms, hint, session);
}

Outcome amend(Shard& shard, const AmendOrder& command, const Hint& hint) {
    const OrderRef ref = find_order(shard, hint, command.account, command.id);
    if (ref != OrderRef::none) {
        const Reason reason = check_market(shard.owner_of(shard.orders[ref]).market, shard.now);
        if (reason != Reason::none) return {reason};
    }
    if (command.price < Ticks{}) return {Reason::bad_price};
    if (command.qty < Lots{}) return {Reason::bad_qty};
    if (ref == OrderRef::none || is_being_closed(shard, ref)) return {why_not_found(command.id)};
    const Reason reason = command.new_id.empty() ? amend_found(shard, ref, command, hint.tag)
                                                 : amend_with_new_id(shard, ref, command, hint.tag);
    return reason == Reason::none ? Outcome{.order = shard.orders[ref].number} : Outcome{reason};
}

Outcome cancel_all(Shard& shard, const CancelAll& command) {
    const bool in_a_halt_too = may_cancel_in_a_halt(shard);
    if (command.market) {
        const Reason reason = check_market(shard.markets.find(*command.market), shard.now);
        if (reason == Reason::unknown_market || (reason == Reason::halted && !in_a_halt_too)) return {reason};
        cancel_orders(shard, shard.ledger.find(command.account, *command.market));
    } else if (AccountRecord* const account = shard.ledger.accounts.find(command.account)) {
        cancel_orders(shard, *account, in_a_halt_too ? Halted::too : Halted::not_those);
    }
    return {};
}

Outcome replace(Shard& shard, const ReplaceOrder& command, SessionRecord* session) {
    const PlaceOrder& terms = command.order;
    const Reason reason = check_order(terms, shard.markets.find(terms.market), shard.now);
    if (reason != Reason::none) return {reason};
    const OrderRef old = shard.find_order(shard.hasher(terms.account, command.old_id), terms.account, command.old_id);
    if (old == OrderRef::none || is_being_closed(shard, old)) return {why_not_found(command.old_id)};
    return with_order(shard, old, [&]<class Handle>(const Handle&) {
        return replace_order<typename Handle::Clearing>(shard, old, command, session);
    });
}

Outcome place_pair(Shard& shard, const PlacePair& command, SessionRecord* session) {
    const PlaceOrder& first = command.first;
    const PlaceOrder& second = command.second;
    for (const PlaceOrder* leg : {&first, &second}) {
        const Reason reason = check_order(*leg, shard.markets.find(leg->market), shard.now);
        if (reason != Reason::none) return {reason};
    }
    if (!command.id.empty() && !is_valid(command.id)) return {Reason::bad_id};
    MarketRecord& market = *shard.markets.find(first.market);
    if (first.market != second.market || market.perpetual != nullptr) return {Reason::bad_terms};
    if (const Reason reason = check_pair(command, market.last_price); reason != Reason::none) return {reason};
    const auto is_taken = [&](const PlaceOrder& leg) {
        return shard.find_order(shard.hasher(leg.account, leg.id), leg.account, leg.id) != OrderRef::none;
    };
    if (first.id == second.id || is_taken(first) || is_taken(second)) return {Reason::duplicate_id};
    return open_pair(shard, market, command, session);
}

}  // namespace pitside::venue::core

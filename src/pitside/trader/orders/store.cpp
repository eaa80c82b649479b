#include "pitside/trader/orders/store.hpp"

#include <algorithm>

namespace pitside::trader {
namespace {

constexpr OrderState state_after(CloseReason reason) noexcept {
    if (reason == CloseReason::filled) return OrderState::filled;
    return reason == CloseReason::canceled ? OrderState::canceled : OrderState::expired;
}

constexpr bool proves_existence(const Report& report) noexcept { return report.kind <= Report::Kind::closed; }

/// Returns whether it has to be canceled again.
bool confirm_open(TrackedOrder& order) noexcept {
    const bool amended = order.state == OrderState::pending_amend && order.qty <= order.wanted_qty;
    if (order.state != OrderState::pending_new && order.state != OrderState::unknown && !amended) return false;
    order.state = order.cancel_wanted ? OrderState::pending_cancel : OrderState::open;
    return order.cancel_wanted && !order.closed_as;
}

/// Only the fill that comes next counts. An earlier one is a repeat, and a later one is asked for again.
bool take_fill(TrackedOrder& order, const Report& report) noexcept {
    if (report.filled - report.fill.qty != order.filled) return false;
    order.filled = report.filled;
    if (order.state == OrderState::pending_new) order.state = OrderState::open;
    if (order.filled >= order.qty) order.closed_as = OrderState::filled;
    return true;
}

void refuse_change(TrackedOrder& order, Reason reason) noexcept {
    if (order.state != OrderState::pending_amend && order.state != OrderState::pending_cancel) return;
    order.reason = reason;
    // Most likely it has just closed, and word of that is on its way.
    const bool in_doubt = order.cancel_wanted || reason == Reason::unknown_order;
    order.state = in_doubt ? OrderState::unknown : OrderState::open;
}

OrderStore::Effect advance(TrackedOrder& order, const Report& report, Timestamp now) noexcept {
    OrderStore::Effect effect;
    switch (report.kind) {
    case Report::Kind::open: effect.cancel_again = confirm_open(order); break;
    case Report::Kind::fill: effect.filled = take_fill(order, report); break;
    case Report::Kind::closed: order.closed_as = state_after(report.closed); break;
    case Report::Kind::unchanged: refuse_change(order, report.reason); break;
    case Report::Kind::in_doubt: order.state = OrderState::unknown; break;
    case Report::Kind::rejected:
        if (order.number != OrderNumber::none) break;
        order.reason = report.reason;
        order.closed_as = OrderState::rejected;
        break;
    case Report::Kind::absent:
        if (order.state != OrderState::unknown || now - order.sent_at < OrderStore::longest_flight) break;
        order.venue_filled = order.filled;
        order.closed_as = OrderState::lost;
        break;
    }
    return effect;
}

}  // namespace

OrderStore::OrderStore(std::size_t instruments) : slots_(slot_count), exposures_(instruments) {
    live_.reserve(slot_count);
}

TrackedOrder& OrderStore::add(const NewOrder& terms, std::uint32_t owner) noexcept {
    const auto taken = [](const TrackedOrder& slot) { return slot.id != OrderId::none && !slot.done(); };
    while (taken(slot_of(OrderId{++last_id_}))) {
    }
    TrackedOrder& order = slot_of(last_id()) = {{terms, last_id()}, owner};
    enlist(order);
    expose(order, order.left());
    __builtin_prefetch(&slot_of(OrderId{last_id_ + 2}));
    return order;
}

bool OrderStore::restore(const TrackedOrder& order) noexcept {
    if (slot_of(order.id).id != OrderId::none) return false;
    enlist(slot_of(order.id) = order);
    expose(order, order.left());
    return true;
}

OrderStore::Effect OrderStore::apply(TrackedOrder& order, const Report& report, Timestamp now) noexcept {
    const OwnOrder before = order;
    if (order.done()) {
        if (order.state != OrderState::lost || !proves_existence(report)) return {};
        order.state = OrderState::unknown;
        order.closed_as.reset();
        order.cancel_wanted = true;
        enlist(order);
    }
    if (report.number != OrderNumber::none) order.number = report.number;
    // A total only ever falls, so a late report cannot undo a later one.
    if (report.qty) order.qty = std::min(order.qty, report.qty);
    order.venue_filled = std::max(order.venue_filled, report.filled);

    Effect effect = advance(order, report, now);
    if (order.venue_filled > order.filled) {
        order.state = OrderState::unknown;
    } else if (order.closed_as) {
        order.state = *order.closed_as;
        delist(order);
    }
    expose(order, order.left() - before.left());
    effect.changed = effect.filled || order.state != before.state || order.qty != before.qty;
    return effect;
}

void OrderStore::enlist(TrackedOrder& order) noexcept {
    order.place = static_cast<std::uint32_t>(live_.size());
    live_.push_back(&order);
}

void OrderStore::delist(const TrackedOrder& order) noexcept {
    live_.back()->place = order.place;
    live_[order.place] = live_.back();
    live_.pop_back();
}

void OrderStore::expose(const TrackedOrder& order, Lots change) noexcept {
    Exposure& exposure = exposures_[order.instrument];
    exposure.by_side[static_cast<std::size_t>(order.side)] += change;
    const Int128 value = Int128{order.price.count} * change.count;
    exposure.value += value;
    if (order.side == Side::buy) exposure.bid_value += value;
}

}  // namespace pitside::trader

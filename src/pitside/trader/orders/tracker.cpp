#include "pitside/trader/orders/tracker.hpp"

#include <algorithm>
#include <stdexcept>

#include "pitside/trader/orders/log.hpp"

namespace pitside::trader {
namespace {

/// How often an order in doubt is asked about. It also gives a report that is on its way time to arrive.
constexpr Duration audit_interval = std::chrono::milliseconds{500};

constexpr bool is_pending(OrderState state) noexcept {
    return state == OrderState::pending_new || state == OrderState::pending_amend ||
           state == OrderState::pending_cancel;
}

/// An order that rests, and is not there to get out of a position.
bool is_quote(const NewOrder& order) noexcept { return order.rests() && !order.reduce_only && !order.stop_price; }

std::vector<Account> open_accounts(std::span<const Instrument> instruments, std::span<const AccountLink> links,
                                   const OrderStore& orders) {
    std::vector<Account> accounts;
    accounts.reserve(links.size());
    for (const AccountLink& link : links) {
        accounts.push_back({link, {instruments, static_cast<VenueId>(accounts.size()), orders, link.funding}});
    }
    return accounts;
}

}  // namespace

OrderTracker::OrderTracker(std::span<const Instrument> instruments, std::size_t owners,
                           std::span<const AccountLink> links, Listener& listener)
    : instruments_{instruments},
      listener_{listener},
      store_{instruments.size()},
      accounts_{open_accounts(instruments, links, store_)},
      portfolio_{instruments, owners, accounts_, store_, *this},
      needs_(owners),
      down_{(1U << links.size()) - 1} {
    sendable_.reserve(2 * Outbox::max_waiting);
    for (const Account& account : accounts_) {
        if (account.log == nullptr) continue;
        store_.continue_after(std::max(store_.last_id(), account.log->last_id()));
        for (const TrackedOrder& order : account.log->orders()) {
            if (store_.restore(order)) continue;
            throw std::runtime_error{
                "the order logs hold orders of different runs: run each venue alone once, to settle them"};
        }
    }
    tidy();
}

void OrderTracker::set_limits(const Limits& limits) {
    for (VenueId venue = 0; venue < accounts_.size(); ++venue) {
        const auto first = std::ranges::find(instruments_, venue, &Instrument::venue) - instruments_.begin();
        if (first >= std::ssize(limits.markets)) continue;
        accounts_[venue].outbox.set_rate(static_cast<std::size_t>(limits.markets[first].max_rate));
    }
    portfolio_.set_limits(limits);
}

std::optional<Refusal> OrderTracker::check_state(const Account& account, std::size_t count) const noexcept {
    if (stopped_ && (!takes_last_orders_ || !halt_cause_.empty())) return Refusal::halted;
    if (!account.is_up()) return Refusal::not_connected;
    if (store_.live().size() + count > OrderStore::max_live) return Refusal::too_many_orders;
    if (const auto refusal = account.venue->refuses(account.outbox.waiting_orders() + count)) return refusal;
    return account.outbox.has_room_for(count) ? std::nullopt : std::optional{Refusal::rate};
}

std::optional<Refusal> OrderTracker::check_room(std::span<const NewOrder> orders) const noexcept {
    std::array<std::uint8_t, max_venues> counts{};
    for (const NewOrder& order : orders) {
        if (order.instrument >= instruments_.size()) return Refusal::bad_order;
        ++counts[venue_of(order)];
    }
    for (VenueId venue = 0; venue < accounts_.size(); ++venue) {
        if (counts[venue] == 0) continue;
        if (const auto refusal = check_state(accounts_[venue], counts[venue])) return refusal;
    }
    if (store_.live().size() + orders.size() > OrderStore::max_live) return Refusal::too_many_orders;
    return std::nullopt;
}

std::optional<Refusal> OrderTracker::check(std::uint32_t owner, const NewOrder& order) const noexcept {
    if (stopped_ && order.rests()) return Refusal::halted;
    if ((needs_[owner] & down_) != 0 && is_quote(order)) return Refusal::venue_down;
    return portfolio_.check(order);
}

Refusal OrderTracker::refuse(Refusal refusal) noexcept {
    // A strategy may well try to quote again as its last orders are canceled.
    if (refusal != Refusal::halted) ++counters_.refusals[static_cast<std::size_t>(refusal)];
    return refusal;
}

std::optional<Refusal> OrderTracker::place(std::uint32_t owner, std::span<const NewOrder> orders,
                                           std::span<OrderId> ids) {
    if (orders.size() > max_group_size || ids.size() != orders.size()) return refuse(Refusal::bad_order);
    if (const auto refusal = check_room(orders)) return refuse(*refusal);
    // Each is added before the next is checked, so that the limits see the group as a whole.
    for (std::size_t index = 0; index < orders.size(); ++index) {
        if (const auto refusal = check(owner, orders[index])) {
            for (OrderId& id : ids.first(index)) {
                store_.apply(*store_.find(std::exchange(id, OrderId::none)), {.kind = Report::Kind::rejected}, {});
            }
            return refuse(*refusal);
        }
        ids[index] = store_.add(orders[index], owner).id;
    }
    for (std::size_t index = 0; index < orders.size(); ++index) {
        const VenueId venue = venue_of(orders[index]);
        const auto goes_there = [&](const NewOrder& other) { return venue_of(other) == venue; };
        needs_[owner] |= 1U << venue;
        accounts_[venue].outbox.push({.order = ids[index], .terms = orders[index]},
                                     std::ranges::any_of(orders.subspan(index + 1), goes_there));
    }
    return std::nullopt;
}

Result<OrderId, Refusal> OrderTracker::amend(std::uint32_t owner, OrderId id, Ticks price, Lots left) {
    TrackedOrder* const order = store_.find(id);
    if (order == nullptr || order->owner != owner || order->state != OrderState::open || order->stop_price ||
        order->type == OrderType::market) {
        return refuse(Refusal::not_open);
    }
    if (price == order->price && left == order->left()) return id;
    Account& account = account_of(*order);
    if (const auto refusal = check_state(account, 1)) return refuse(*refusal);

    NewOrder terms = *order;
    if (price == order->price && left > Lots{} && left < order->left()) {
        order->state = OrderState::pending_amend;
        terms.qty = order->wanted_qty = order->filled + left;
        account.outbox.push({.kind = Request::Kind::reduce, .order = id, .terms = terms, .number = order->number});
        return id;
    }
    terms.price = price;
    terms.qty = left;
    // The old order still counts, as nearly all of it may trade before the new one takes its place.
    if (const auto refusal = check(owner, terms)) return refuse(*refusal);
    order->state = OrderState::pending_cancel;
    const OrderId successor = store_.add(terms, owner).id;
    account.outbox.push({.kind = Request::Kind::replace, .order = successor, .replaced = id, .terms = terms});
    return successor;
}

void OrderTracker::cancel(std::uint32_t owner, OrderId id) {
    if (TrackedOrder* const order = store_.find(id); order != nullptr && order->owner == owner) cancel(*order);
}

void OrderTracker::cancel(TrackedOrder& order) {
    if (order.done() || std::exchange(order.cancel_wanted, true)) return;
    const std::optional<Request> unsent = account_of(order).outbox.withdraw(order.id);
    if (order.sent_at == Timestamp{}) {
        apply(order, {.kind = Report::Kind::closed, .closed = CloseReason::canceled}, {});
        TrackedOrder* const replaced = unsent ? store_.find(unsent->replaced) : nullptr;
        if (replaced != nullptr && !replaced->cancel_wanted) apply(*replaced, {.kind = Report::Kind::unchanged}, {});
        return;
    }
    if (order.state != OrderState::unknown) order.state = OrderState::pending_cancel;
    ask(Request::Kind::cancel, order);
}

void OrderTracker::cancel_if(FunctionRef<bool(const TrackedOrder&)> chosen) {
    // From the end, as an order that closes at once gives its place to the last.
    for (std::size_t index = store_.live().size(); index-- > 0;) {
        if (TrackedOrder& order = *store_.live()[index]; chosen(order)) cancel(order);
    }
}

void OrderTracker::ask(Request::Kind kind, const TrackedOrder& order) {
    account_of(order).outbox.push(
        {.kind = kind, .order = order.id, .terms = order, .filled = order.filled, .number = order.number});
}

void OrderTracker::stop() {
    // A second stop leaves alone what `allow_last_orders` let in.
    if (std::exchange(stopped_, true) && halt_cause_.empty()) return;
    cancel_if([](const TrackedOrder&) { return true; });
}

void OrderTracker::halt(std::string cause) {
    if (!halt_cause_.empty()) return;
    halt_cause_ = std::move(cause);
    stop();
}

void OrderTracker::fail(VenueId venue, const std::string& cause) {
    if (!accounts_[venue].failure.empty()) return;
    accounts_[venue].failure = cause;
    down_ |= 1U << venue;
    cancel_if([&](const TrackedOrder& order) { return venue_of(order) == venue; });
    withdraw_quotes();
    if (std::ranges::none_of(accounts_, [](const Account& account) { return account.failure.empty(); })) halt(cause);
}

void OrderTracker::need(std::uint32_t owner, VenueId venue) {
    needs_[owner] |= 1U << venue;
    withdraw_quotes();
}

void OrderTracker::withdraw_quotes() {
    cancel_if([&](const TrackedOrder& order) {
        return is_quote(order) && (needs_[order.owner] & down_ & ~(1U << venue_of(order))) != 0;
    });
}

void OrderTracker::set_mark(InstrumentId instrument, bool live, double mid, Timestamp now) {
    if (portfolio_.set_mark(instrument, live, mid)) {
        cancel_if([&](const TrackedOrder& order) { return order.instrument == instrument && !order.stop_price; });
    }
    if (live && portfolio_.contract(instrument)) portfolio_.check_margin(instrument, now);
}

void OrderTracker::on_booked(std::uint32_t owner, const OwnFill& fill) {
    ++counters_.fills;
    listener_.on_fill(owner, fill);
}

void OrderTracker::on_breach(std::string cause) {
    // A run that has been told to stop ends well, whatever its last orders lose.
    if (!stopped_) halt(std::move(cause));
}

void OrderTracker::on_near_liquidation(InstrumentId instrument, Side side) {
    cancel_if([&](const TrackedOrder& order) {
        return order.instrument == instrument && order.side == side && !order.reduce_only;
    });
}

void OrderTracker::on_logged(const Status& status) {
    if (!status) halt("the order log cannot be written: " + status.error().message);
}

bool OrderTracker::in_doubt(VenueId venue) const noexcept {
    return std::ranges::any_of(store_.live(), [&](const TrackedOrder* order) {
        return order->state == OrderState::unknown && venue_of(*order) == venue;
    });
}

void OrderTracker::on_positions(VenueId venue, std::span<const AccountPosition> positions,
                                std::span<const MarginBalance> wallets, Timestamp now) {
    if (in_doubt(venue)) return;
    Account& account = accounts_[venue];
    for (const InstrumentId id : account.contracts) {
        const auto found = std::ranges::find(positions, id, &AccountPosition::instrument);
        doubt_fills(id, found != positions.end() ? found->qty : Lots{});
    }
    in_doubt(venue) ? void(account.audit_at = now) : portfolio_.on_positions(venue, positions, wallets, now);
}

/// One report may only have overtaken a fill. If the next differs as much, that fill's report may be lost.
void OrderTracker::doubt_fills(InstrumentId contract, Lots reported) {
    const Contract& known = *portfolio_.contract(contract);
    const Lots size = reported - portfolio_.total(contract).qty - known.unexplained();
    Difference& last = differences_[contract];
    if (last.size != size) return void(last = {size});
    if (!size || known.forced || std::exchange(last.asked, true)) return;
    const Side side = size > Lots{} ? Side::buy : Side::sell;
    for (TrackedOrder* order : store_.live()) {
        if (order->instrument == contract && order->side == side && order->sent_at != Timestamp{}) doubt(*order);
    }
}

void OrderTracker::on_connected(VenueId venue, bool missed, Timestamp now) {
    Account& account = accounts_[venue];
    account.connected = true;
    account.audit_at = now;
    if (account.is_up()) down_ &= ~(1U << venue);
    portfolio_.unsettle(venue);
    for (TrackedOrder* order : store_.live()) {
        if (venue_of(*order) != venue) continue;
        if (missed) doubt(*order);
        if (order->state == OrderState::unknown) order->asked_at = {};
    }
}

/// By the time that they could leave, their prices would be old.
void OrderTracker::drop_unsent(VenueId venue) {
    cancel_if([&](const TrackedOrder& order) { return order.sent_at == Timestamp{} && venue_of(order) == venue; });
}

void OrderTracker::on_disconnected(VenueId venue) {
    accounts_[venue].connected = false;
    down_ |= 1U << venue;
    drop_unsent(venue);
    for (TrackedOrder* order : store_.live()) {
        if (is_pending(order->state) && venue_of(*order) == venue) doubt(*order);
    }
    withdraw_quotes();
}

void OrderTracker::doubt(TrackedOrder& order) {
    if (std::exchange(order.state, OrderState::unknown) != OrderState::unknown) listener_.on_order(order.owner, order);
}

void OrderTracker::on_report(VenueId venue, const Report& report, Timestamp now) {
    Account& account = accounts_[venue];
    if (TrackedOrder* const order = store_.find(report.order); order != nullptr && venue_of(*order) == venue) {
        apply(*order, report, now);
        if (order->state == OrderState::unknown) account.audit_at = std::min(account.audit_at, now + audit_interval);
    } else if (report.kind == Report::Kind::open) {
        // One of ours that no log remembers.
        account.outbox.push({.kind = Request::Kind::cancel, .order = report.order, .terms = {report.instrument}});
    }
}

void OrderTracker::apply(TrackedOrder& order, const Report& report, Timestamp now) {
    const bool was_done = order.done();
    const OrderNumber number_before = order.number;
    const OrderStore::Effect effect = store_.apply(order, report, now);
    if (effect.cancel_again) ask(Request::Kind::cancel, order);
    if (effect.filled) {
        OwnFill fill = report.fill;
        fill.order = order.id;
        fill.instrument = order.instrument;
        fill.side = order.side;
        portfolio_.book(order, fill);
    }
    if (OrderLog* const log = account_of(order).log; log != nullptr && order.sent_at != Timestamp{}) {
        if (order.done() && !was_done) on_logged(log->done(order.id));
        // Once it is canceled, Binance may know an order only by its number.
        if (!order.done() && (was_done || order.number != number_before)) on_logged(log->intend(order));
    }
    if (!effect.changed) return;
    if (order.state == OrderState::rejected) {
        ++counters_.rejections;
        counters_.last_rejection = order.reason;
        const bool short_of_funds =
            order.reason == Reason::insufficient_funds || order.reason == Reason::insufficient_margin;
        if (short_of_funds) portfolio_.unsettle(venue_of(order));
    }
    listener_.on_order(order.owner, order);
    if (effect.filled) portfolio_.check_loss(order.instrument);
}

void OrderTracker::audit(VenueId venue, Timestamp now) {
    Account& account = accounts_[venue];
    account.audit_at = Timestamp::max();
    const bool backed_up = account.outbox.has_urgent();
    for (TrackedOrder* order : store_.live()) {
        if (order->state == OrderState::open || order->sent_at == Timestamp{} || venue_of(*order) != venue) continue;
        account.audit_at = now + audit_interval;
        const Duration waited = now - order->asked_at;
        if (waited >= OrderStore::longest_flight) doubt(*order);
        if (order->state == OrderState::unknown && waited >= audit_interval && !backed_up) {
            ask(Request::Kind::inquire, *order);
        }
    }
}

void OrderTracker::flush(Timestamp now) {
    for (VenueId venue = 0; venue < accounts_.size(); ++venue) {
        const Account& account = accounts_[venue];
        if (account.connected && (!account.outbox.empty() || now >= account.audit_at)) flush(venue, now);
    }
}

void OrderTracker::flush(VenueId venue, Timestamp now) {
    Account& account = accounts_[venue];
    if (const Duration hold = account.venue->hold(); hold > Duration{}) {
        account.held_until = now + hold;
        return drop_unsent(venue);
    }
    if (now >= account.audit_at) audit(venue, now);
    if (account.outbox.empty()) return;
    sendable_.clear();
    for (const Request& request : account.outbox.release(now)) {
        if (note_sent(request, venue, now)) sendable_.push_back(request);
    }
    if (sendable_.empty()) return;
    counters_.requests += sendable_.size();
    account.audit_at = std::min(account.audit_at, now + audit_interval);
    account.venue->send(sendable_);
}

/// Returns false if the request must not be sent after all.
bool OrderTracker::note_sent(const Request& request, VenueId venue, Timestamp now) {
    TrackedOrder* const order = store_.find(request.order);
    if (order == nullptr || venue_of(*order) != venue) return request.kind == Request::Kind::cancel;
    if (order->done()) return false;
    order->asked_at = now;
    if (request.kind == Request::Kind::inquire) ++counters_.inquiries;
    if (!request.places()) return true;

    order->sent_at = now;
    if (OrderLog* const log = accounts_[venue].log) {
        if (const Status written = log->intend(*order); !written) {
            on_logged(written);
            apply(*order, {.kind = Report::Kind::rejected, .reason = Reason::halted}, now);
            return false;
        }
    }
    if (TrackedOrder* const replaced = store_.find(request.replaced)) replaced->asked_at = now;
    ++counters_.orders;
    return true;
}

Timestamp OrderTracker::next_due() const noexcept {
    Timestamp first = Timestamp::max();
    for (const Account& account : accounts_) {
        if (!account.connected) continue;
        const Timestamp release = account.outbox.empty() ? Timestamp::max() : account.outbox.next_release();
        first = std::min(first, std::max(account.held_until, std::min(account.audit_at, release)));
    }
    return first;
}

void OrderTracker::tidy() {
    for (const Account& account : accounts_) {
        if (account.log != nullptr) on_logged(account.log->tidy(store_));
    }
}

const OwnOrder* OrderTracker::find(std::uint32_t owner, OrderId id) noexcept {
    const TrackedOrder* const order = store_.find(id);
    return order != nullptr && order->owner == owner ? order : nullptr;
}

}  // namespace pitside::trader

#include "pitside/trader/paper/queue_model.hpp"

#include <algorithm>
#include <cmath>

namespace pitside::trader {

Lots& QueueModel::PaperMarket::taken_from(Side side, Ticks price) {
    const auto is_it = [&](const Taken& entry) { return entry.side == side && entry.price == price; };
    const auto found = std::ranges::find_if(taken, is_it);
    return found != taken.end() ? found->qty : taken.emplace_back(Taken{side, price}).qty;
}

QueueModel::QueueModel(std::span<const Instrument> instruments, std::span<const PaperAccount> accounts, Reports reports,
                       const QueueRules& rules)
    : instruments_{instruments},
      rules_{rules},
      ledger_{instruments, accounts},
      reports_{std::move(reports)},
      markets_(instruments.size()) {}

void QueueModel::on_book(const BookView& book, Timestamp now) {
    on_book(book, now, [](Side, Ticks) { return false; });
}

void QueueModel::on_book(const BookView& book, Timestamp now, Named named) {
    PaperMarket& market = markets_[book.instrument()];
    market.book = &book;
    if (!book.live()) return;
    for (Taken& entry : market.taken) {
        entry.qty = std::min(entry.qty, book.quantity_at(entry.side, entry.price).value_or(Lots{}));
    }
    std::erase_if(market.taken, [](const Taken& entry) { return !entry.qty; });
    for (Resting& order : market.orders) {
        if (const auto shown = book.quantity_at(order.side, order.price)) {
            const bool unsettled = order.traded > 0 && named(order.side, order.price);
            if (*shown != order.shown || std::isinf(order.ahead) || unsettled) move_up(order, *shown, now);
        }
        if (!is_crossed(order)) continue;
        rules_.partial_fills ? cross(order, true, now) : fill(order, order.price, order.left(), true, now);
    }
    std::erase_if(market.orders, [](const Resting& order) { return !order.left(); });
}

void QueueModel::move_up(Resting& order, Lots shown, Timestamp now) const noexcept {
    const auto before = static_cast<double>(std::exchange(order.shown, shown).count);
    const auto after = static_cast<double>(shown.count);
    const double canceled = before - after - std::exchange(order.traded, 0);
    double ahead = order.ahead;
    if (rules_.cancels != QueueRules::Cancels::risk_averse && canceled > 0) {
        const double behind = before - ahead;
        const double canceled_behind = canceled * chance_behind(ahead, behind, instruments_[order.instrument]);
        ahead -= canceled - std::min(canceled_behind, behind);
    }
    ahead = std::clamp(ahead, 0.0, after);
    const double gained = std::exchange(order.ahead, ahead) - ahead;
    if (gained <= 0 || std::isinf(gained) || rules_.trade_window == Duration{}) return;
    if (now - std::exchange(order.vanished_at, now) > rules_.trade_window) order.vanished = 0;
    order.vanished += gained;
}

double QueueModel::chance_behind(double ahead, double behind, const Instrument& terms) const noexcept {
    if (ahead <= 0) return 1;
    if (behind <= 0) return 0;
    if (rules_.cancels == QueueRules::Cancels::power) return 1 / (1 + std::pow(ahead / behind, rules_.exponent));
    return 1 / (1 + std::log1p(ahead * terms.lot.size()) / std::log1p(behind * terms.lot.size()));
}

void QueueModel::on_trade(const MarketTrade& trade, Timestamp now) {
    std::vector<Resting>& orders = markets_[trade.instrument].orders;
    Lots ours;
    for (Resting& order : orders) {
        if (order.side == trade.taker_side || better(order.side, trade.price, order.price)) continue;
        const Lots qty = reaching(order, trade, now) - ours;
        if (qty <= Lots{}) continue;
        const Lots taken = rules_.partial_fills ? std::min(qty, order.left()) : order.left();
        if (rules_.partial_fills) ours += taken;
        fill(order, order.price, taken, true, now);
    }
    std::erase_if(orders, [](const Resting& order) { return !order.left(); });
}

/// What is left of the trade once those ahead of the order have had theirs.
Lots QueueModel::reaching(Resting& order, const MarketTrade& trade, Timestamp now) const noexcept {
    if (order.price != trade.price) {
        order.ahead = order.vanished = 0;
        return trade.qty;
    }
    if (now - order.vanished_at > rules_.trade_window) order.vanished = 0;
    const auto qty = static_cast<double>(trade.qty.count);
    const double unseen = qty - std::min(qty, order.vanished);
    const double beyond = unseen - std::min(unseen, order.ahead);
    order.vanished -= qty - unseen;
    order.ahead = std::max(order.ahead - unseen, 0.0);
    order.traded += unseen;
    return {std::llround(beyond)};
}

bool QueueModel::is_crossed(const NewOrder& order) const noexcept {
    const PriceLevel other = markets_[order.instrument].book->best(opposite(order.side));
    return other && !better(order.side, other.price, order.price);
}

void QueueModel::visit_crossing(const NewOrder& order, FunctionRef<bool(Ticks, Lots, Lots&)> visit) {
    PaperMarket& market = markets_[order.instrument];
    const Side other = opposite(order.side);
    market.book->visit_levels(other, [&](PriceLevel level) {
        if (order.type != OrderType::market && better(order.side, level.price, order.price)) return false;
        Lots& taken = market.taken_from(other, level.price);
        return visit(level.price, std::max(level.qty - taken, Lots{}), taken);
    });
}

void QueueModel::cross(Resting& order, bool maker, Timestamp now) {
    visit_crossing(order, [&](Ticks price, Lots free, Lots& taken) {
        const Lots qty = std::min(free, order.left());
        taken += qty;
        if (qty) fill(order, maker ? order.price : price, qty, maker, now);
        return order.left() > Lots{};
    });
}

void QueueModel::take(const Request& request, Timestamp now) {
    std::vector<Resting>& orders = markets_[request.terms.instrument].orders;
    const OrderId subject = request.kind == Request::Kind::replace ? request.replaced : request.order;
    const auto order = std::ranges::find(orders, subject, &Resting::id);
    if (request.kind == Request::Kind::inquire) {
        return order != orders.end()
                   ? report(*order)
                   : reports_({.kind = Report::Kind::absent, .order = subject, .instrument = request.terms.instrument});
    }
    const bool missing = request.kind != Request::Kind::place && order == orders.end();
    const Reason reason = missing ? Reason::unknown_order : request.places() ? check(request) : Reason::none;
    if (reason != Reason::none) return report_failure(request, reason, reports_);

    if (request.kind == Request::Kind::reduce && request.terms.qty > order->filled) {
        order->qty = request.terms.qty;
        return report(*order);
    }
    if (request.kind != Request::Kind::place) {
        report(*order, CloseReason::canceled);
        orders.erase(order);
    }
    if (request.places()) place(request, now);
}

Reason QueueModel::check(const Request& request) {
    const NewOrder& terms = request.terms;
    if (!markets_[terms.instrument].live()) return Reason::halted;
    return terms.post_only && is_crossed(terms) ? Reason::would_take : ledger_.admit(request);
}

void QueueModel::place(const Request& request, Timestamp now) {
    Resting order{request.terms, request.order};
    report(order);
    Lots reachable;
    if (order.tif == TimeInForce::fok) {
        visit_crossing(order, [&](Ticks, Lots free, Lots&) { return (reachable += free) < order.qty; });
    }
    if (order.tif != TimeInForce::fok || reachable >= order.qty) cross(order, false, now);
    if (!order.left()) return;
    if (order.tif != TimeInForce::gtc) return report(order, CloseReason::expired);

    PaperMarket& market = markets_[order.instrument];
    const std::optional<Lots> shown = market.book->quantity_at(order.side, order.price);
    order.shown = shown.value_or(Lots{});
    order.ahead = shown ? static_cast<double>(shown->count) : INFINITY;
    const auto is_behind = [&](const Resting& other) {
        return other.side == order.side && better(order.side, order.price, other.price);
    };
    market.orders.insert(std::ranges::find_if(market.orders, is_behind), order);
}

void QueueModel::fill(Resting& order, Ticks price, Lots qty, bool maker, Timestamp now) {
    order.filled += qty;
    reports_(ledger_.settle({.kind = Report::Kind::fill,
                             .order = order.id,
                             .instrument = order.instrument,
                             .qty = order.qty,
                             .filled = order.filled,
                             .fill = {.maker = maker, .price = price, .qty = qty, .time = now}}));
}

void QueueModel::report(const Resting& order, std::optional<CloseReason> closed) {
    reports_(ledger_.settle({.kind = closed ? Report::Kind::closed : Report::Kind::open,
                             .order = order.id,
                             .instrument = order.instrument,
                             .qty = order.qty,
                             .filled = order.filled,
                             .closed = closed.value_or(CloseReason{})}));
}

}  // namespace pitside::trader

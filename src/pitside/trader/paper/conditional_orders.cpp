#include "pitside/trader/paper/conditional_orders.hpp"

#include <algorithm>

namespace pitside::trader {

ConditionalOrders::ConditionalOrders(std::size_t instruments, Model model, Reports reports)
    : model_{std::move(model)}, reports_{std::move(reports)}, markets_(instruments) {}

bool ConditionalOrders::is_reached(const NewOrder& stop) const noexcept {
    const Ticks price = markets_[stop.instrument].prices[static_cast<std::size_t>(stop.trigger_by)];
    return price && (stop.side == Side::buy ? price >= stop.stop_price : price <= stop.stop_price);
}

Lots ConditionalOrders::reducible(const NewOrder& order) const noexcept {
    const Lots position = markets_[order.instrument].position;
    return std::max(order.side == Side::buy ? -position : position, Lots{});
}

void ConditionalOrders::report(const Request& request, Report::Kind kind, CloseReason closed) const {
    reports_({.kind = kind, .order = request.order, .instrument = request.terms.instrument, .closed = closed});
}

void ConditionalOrders::take(const Request& request, Timestamp now) {
    if (const auto stop = std::ranges::find(stops_, request.order, &Request::order); stop != stops_.end()) {
        if (request.kind != Request::Kind::cancel) return report(request, Report::Kind::open);
        stops_.erase(stop);
        return report(request, Report::Kind::closed, CloseReason::canceled);
    }
    if (!request.places() || (!request.terms.stop_price && !request.terms.reduce_only)) {
        model_(request, now);
    } else if (!request.terms.stop_price) {
        enter(request, now);
    } else if (is_reached(request.terms)) {
        report_failure(request, Reason::would_trigger, reports_);
    } else {
        stops_.push_back(request);
        report(request, Report::Kind::open);
    }
    settle(now);
}

void ConditionalOrders::trigger(InstrumentId instrument) {
    std::erase_if(stops_, [&](const Request& stop) {
        if (stop.terms.instrument != instrument || !is_reached(stop.terms)) return false;
        triggered_.push_back(stop);
        return unsettled_ = true;
    });
}

void ConditionalOrders::enter(Request request, Timestamp now) {
    NewOrder& terms = request.terms;
    const bool was_stop = static_cast<bool>(std::exchange(terms.stop_price, {}));
    terms.trigger_by = {};
    if (std::exchange(terms.reduce_only, false)) {
        terms.qty = std::min(terms.qty, reducible(terms));
        if (!terms.qty && was_stop) return report(request, Report::Kind::closed, CloseReason::expired);
        if (!terms.qty) return report_failure(request, Reason::would_not_reduce, reports_);
        reducing_.push_back({request});
    }
    model_(request, now);
}

void ConditionalOrders::on_report(const Report& report) {
    if (report.kind == Report::Kind::fill) {
        markets_[report.instrument].position += report.fill.side == Side::buy ? report.fill.qty : -report.fill.qty;
        unsettled_ = unsettled_ || !reducing_.empty();
    }
    const auto is_it = [&](const Reducing& other) { return other.request.order == report.order; };
    if (const auto order = std::ranges::find_if(reducing_, is_it); order != reducing_.end()) {
        if (report.qty) order->request.terms.qty = report.qty;
        order->filled = std::max(order->filled, report.filled);
        const bool closed = report.kind == Report::Kind::closed || report.kind == Report::Kind::rejected;
        if (closed || order->filled >= order->request.terms.qty) reducing_.erase(order);
    }
    reports_(report);
}

void ConditionalOrders::settle_once(Timestamp now) {
    unsettled_ = false;
    for (auto [change, filled] : std::vector{reducing_}) {
        const Lots room = reducible(change.terms);
        if (change.terms.qty - filled <= room) continue;
        change.kind = room ? Request::Kind::reduce : Request::Kind::cancel;
        change.terms.qty = filled + room;
        model_(change, now);
    }
    for (const Request& stop : std::exchange(triggered_, {})) enter(stop, now);
}

}  // namespace pitside::trader

#include "pitside/protocol/binance/futures/order_reports.hpp"
#include "pitside/protocol/binance/futures/terms.hpp"
#include "pitside/venue/gateway/binance/futures/methods/reply.hpp"
#include "pitside/venue/gateway/binance/futures/methods/table.hpp"
#include "pitside/venue/gateway/binance/id_source.hpp"
#include "pitside/venue/gateway/binance/methods/admission.hpp"
#include "pitside/venue/gateway/binance/methods/reading.hpp"
#include "pitside/venue/gateway/binance/methods/target.hpp"

namespace pitside::venue::binance_gateway::futures {
namespace {

using binance::Attempt;
using Done = Result<Applied, Failure>;

constexpr std::size_t most_in_a_batch = 5;

Ticks mark_of(const Call& call, const Listing& listing) noexcept {
    return call.core().perpetuals().mark(listing.market.id)->price;
}

/// The core's reason for a rejection does not tell which bound the order broke.
Failure explained(const Call& call, const Failure& failure, const PlaceOrder& order, const Listing& listing) {
    if (failure.reason == Reason::none) return failure;
    return usdm::failure_of(failure.reason, order, listing, mark_of(call, listing));
}

std::optional<Failure> check_filters(const Call& call, const Listing& listing, const PlaceOrder& order) {
    const Filters* const filters = call.core().filters(listing.market.id);
    if (filters == nullptr || listing.market.state != MarketState::trading) return std::nullopt;
    return usdm::check_terms(order, listing, *filters, order.price ? Ticks{} : mark_of(call, listing));
}

/// The market that `symbol` names. If there is none, that is a fault of the parameters.
std::optional<Listing> listing_in(const Call& call, Parameters& parameters) {
    const auto symbol = parameters.text(parameters.required("symbol"));
    const Market* const market = symbol ? find_market(call.core().catalog(), parameters, *symbol) : nullptr;
    if (market == nullptr) return std::nullopt;
    return Listing::of(call.core().catalog(), market->id);
}

struct NewOrder {
    Listing listing;
    PlaceOrder order;
    /// Whether the answer shows what it has traded, and not only that it was accepted.
    bool wants_result = false;

    static Result<NewOrder, Failure> read(Call& call, Parameters& parameters, IdSource& ids, auto read_terms) {
        constexpr auto answer_words = std::to_array<std::string_view>({"ACK", "RESULT"});
        const auto listing = listing_in(call, parameters);
        if (!listing) return *parameters.fault();
        NewOrder fresh{*listing, read_terms(parameters, *listing),
                       parameters.choice("newOrderRespType", answer_words, -1136, "Invalid newOrderRespType.") == 1U};
        if (parameters.fault()) return *parameters.fault();
        fresh.order.account = call.account();
        if (fresh.order.id.empty()) fresh.order.id = ids.next();
        if (auto fault = fresh.check(call)) return *std::move(fault);
        return fresh;
    }

    [[nodiscard]] std::optional<Failure> check(Call& call) const {
        if (auto fault = check_filters(call, listing, order)) return fault;
        if (const Reason reason = call.core().check(order); reason != Reason::none) {
            return usdm::failure_of(reason, order, listing, mark_of(call, listing));
        }
        const auto excess = check_open_counts(call, listing, {&order, 1});
        if (!excess) return std::nullopt;
        const bool is_of_stops = excess->message.ends_with("ALGO_ORDERS");
        return usdm::failure_of(is_of_stops ? usdm::Fault::too_many_stops : usdm::Fault::too_many_orders);
    }

    void write(JsonWriter& json, const Call& call, const Applied& applied) const {
        ReportedOrder state = order_after(call.core(), *applied.effects, applied.outcome.order);
        usdm::OrderReports reports{json, listing, call.dialect()};
        if (usdm::is_algo(order)) return reports.algo(state);
        if (!wants_result) {
            state.order.left += std::exchange(state.order.filled, {});
            state.order.quote_filled = {};
            state.closed.reset();
        }
        reports.changed(state);
    }

    void place(Call& call, const Reply& reply) const {
        submit(call, order, Attempt::place, [fresh = *this, reply](Call& placed, const Done& done) {
            if (!done) return reply.fail(placed, explained(placed, done.error(), fresh.order, fresh.listing));
            reply.answer(placed, [&](JsonWriter& json) { fresh.write(json, placed, *done); });
        });
    }
};

struct Modification {
    Listing listing;
    Target target;
    /// Its side, price and total quantity.
    PlaceOrder terms;

    static Result<Modification, Failure> read(const Call& call, Parameters& parameters) {
        const auto listing = listing_in(call, parameters);
        if (!listing) return *parameters.fault();
        Modification change{*listing, {OrderName::read(parameters, "orderId", "origClientOrderId")}};
        change.terms.side = usdm::read_side(parameters);
        change.terms.qty = usdm::read_quantity(parameters, *listing);
        change.terms.price = usdm::read_limit_price(parameters, *listing);
        if (parameters.fault()) return *parameters.fault();
        return change;
    }

    /// An order that the modification closes needs to pass no filter.
    [[nodiscard]] std::optional<Failure> check(const Call& call, const std::optional<Order>& order) const {
        if (!order || order->market != listing.market.id || order->waiting) return failures::no_such_order();
        if (order->side != terms.side) return Failure{-1117, "Invalid side."};
        if (order->qty == terms.qty && order->price == terms.price) {
            return usdm::failure_of(usdm::Fault::nothing_to_modify);
        }
        PlaceOrder amended = terms;
        amended.reduce_only = usdm::only_reduces(*order);
        return terms.qty <= order->filled ? std::nullopt : check_filters(call, listing, amended);
    }

    void amend(Call& call, const CancelOrder& named, const Reply& reply) const {
        if (const auto fault = check(call, call.core().order(named.account, named.id))) return reply.fail(call, *fault);
        submit(call, AmendOrder{named.account, named.id, terms.qty, terms.price, named.only_if}, Attempt::amend,
               [self = *this, reply](Call& amended, const Done& done) { self.finish(amended, done, reply); });
    }

    void finish(Call& call, const Done& done, const Reply& reply) const {
        if (!done) {
            const bool is_gone = done.error().reason == Reason::unknown_order;
            return reply.fail(call, is_gone ? done.error() : explained(call, done.error(), terms, listing));
        }
        const ReportedOrder state = order_after(call.core(), *done->effects, done->outcome.order);
        reply.answer(call, [&](JsonWriter& json) { usdm::OrderReports{json, listing, call.dialect()}.changed(state); });
    }

    void place(Call& call, const Reply& reply) const {
        // The order is looked at first, and may have been changed through another node.
        after_read_barrier(call, [self = *this, reply](Call& current) {
            self.target.resolve(current, self.listing.market.id, Attempt::amend,
                                [self, reply](Call& found, const Result<CancelOrder, Failure>& named) {
                                    named ? self.amend(found, *named, reply) : reply.fail(found, named.error());
                                });
        });
    }
};

void place_one(Call& call, Limits& limits, const auto& request) {
    if (!request) return call.fail(request.error());
    if (call.may_place(limits, 1)) request->place(call, {});
}

/// `read` makes a request of each item's parameters.
void place_batch(Call& call, Limits& limits, const auto& read) {
    const auto items =
        read_batch(call, "batchOrders", most_in_a_batch, {-4082, "Invalid number of batch place orders."});
    if (!items || !call.may_place(limits, items->root().size())) return;
    const std::vector<Reply> replies = Reply::for_batch(items->root().size());
    for (auto reply = replies.begin(); const Json item : items->root()) {
        if (call.is_answered()) return;
        auto parameters =
            item.kind() == Json::Kind::object ? Parameters::from_json(item) : failures::invalid("batchOrders");
        if (parameters) parameters->dialect = call.dialect();
        const auto request = parameters ? read(*parameters) : parameters.error();
        request ? request->place(call, *reply) : reply->fail(call, request.error());
        ++reply;
    }
}

}  // namespace

void place_order(Call& call, Limits& limits, IdSource& ids) {
    place_one(call, limits, NewOrder::read(call, call.parameters, ids, usdm::read_order));
}

void place_algo_order(Call& call, Limits& limits, IdSource& ids) {
    place_one(call, limits, NewOrder::read(call, call.parameters, ids, usdm::read_algo_order));
}

void place_orders(Call& call, Limits& limits, IdSource& ids) {
    place_batch(call, limits, [&](Parameters& item) { return NewOrder::read(call, item, ids, usdm::read_order); });
}

void test_order(Call& call, IdSource& ids) {
    const auto fresh = NewOrder::read(call, call.parameters, ids, usdm::read_order);
    fresh ? call.answer([](JsonWriter& json) { json.literal("{}"); }) : call.fail(fresh.error());
}

void modify_order(Call& call, Limits& limits) { place_one(call, limits, Modification::read(call, call.parameters)); }

void modify_orders(Call& call, Limits& limits) {
    place_batch(call, limits, [&](Parameters& item) { return Modification::read(call, item); });
}

}  // namespace pitside::venue::binance_gateway::futures

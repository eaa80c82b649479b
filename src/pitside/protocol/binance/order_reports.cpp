#include "pitside/protocol/binance/order_reports.hpp"

#include <algorithm>

#include "pitside/model/notation.hpp"
#include "pitside/protocol/binance/terms.hpp"

namespace pitside::binance {
namespace {

std::int64_t id_of(OrderNumber number) noexcept { return static_cast<std::int64_t>(number); }

std::string_view tif_of(const Order& order) noexcept {
    return word_for(order.type == OrderType::market && order.tif == TimeInForce::ioc ? TimeInForce::gtc : order.tif);
}

/// An order by quote amount is for as much as it comes to trade.
Lots total_qty_of(const Order& order) noexcept { return std::max(order.qty, order.filled); }

Lots prevented_qty_of(const ReportedOrder& state) noexcept {
    const Order& order = state.order;
    if (order.quote_qty) return {};
    return order.qty - order.filled - (state.closed == CloseReason::self_trade ? Lots{} : order.left);
}

bool is_stop(const Order& order) noexcept { return order.stop_price || order.trailing_delta; }

bool was_pending(const Order& order) noexcept {
    return order.working_order != OrderNumber::none && order.working_order != order.number;
}

/// The core keeps no cause, but an expired order's terms and state leave only one.
std::string_view expiry_reason_of(const Order& order) noexcept {
    if (order.pending) return "OTO_PHASE_ONE_EXPIRED";
    if (order.tif == TimeInForce::gtd && order.expires_at <= order.updated) return "EXCHANGE_CANCELED";
    if (order.is_leg() && (order.waiting || !is_stop(order))) return "OCO_TRIGGER";
    if (order.waiting) return "REJECTED";
    if (order.type == OrderType::market) return "INSUFFICIENT_LIQUIDITY";
    if (order.tif == TimeInForce::ioc) return "UNFILLED_IOC_QUANTITY_EXPIRED";
    return order.tif == TimeInForce::fok ? "UNFILLED_FOK_ORDER_EXPIRED" : "REJECTED";
}

bool is_done(const ListState& list) noexcept {
    return std::ranges::all_of(list, [](const ReportedOrder& each) { return each.closed.has_value(); });
}

std::string_view contingency_of(const ListState& list) noexcept {
    return list.front().order.working_order == OrderNumber::none ? "OCO" : "OTO";
}

}  // namespace

std::string_view status_of(const ReportedOrder& state) noexcept {
    constexpr auto closed = std::to_array<std::string_view>({"FILLED", "CANCELED", "EXPIRED", "EXPIRED_IN_MATCH"});
    if (state.closed) return closed[static_cast<std::size_t>(*state.closed)];
    if (state.order.pending) return "PENDING_NEW";
    return state.order.filled ? "PARTIALLY_FILLED" : "NEW";
}

ListNumbers ListNumbers::of(const Order& member) noexcept {
    const auto [low, high] = std::minmax(member.number, member.other_leg);
    const OrderNumber first = member.working_order == OrderNumber::none ? low : member.working_order;
    // A stored row may have been damaged.
    const auto start = static_cast<std::uint64_t>(std::min(first, member.number));
    return {start, std::min(static_cast<std::uint64_t>(high), start + 2)};
}

ListState whole_list(std::span<const ReportedOrder> known) {
    const Order& member = known.front().order;
    const auto [first, last] = ListNumbers::of(member);
    ListState list;
    for (std::uint64_t number = first; number <= last; ++number) {
        const auto found = std::ranges::find_if(
            known, [&](const ReportedOrder& each) { return each.order.number == OrderNumber{number}; });
        const Order lost{.account = member.account,
                         .market = member.market,
                         .number = OrderNumber{number},
                         .side = member.side,
                         .other_leg = OrderNumber{number == last ? first : last},
                         .pair_id = member.pair_id,
                         .working_order = member.working_order};
        list.push_back(found != known.end() ? *found : ReportedOrder{lost, CloseReason::expired});
    }
    return list;
}

std::int64_t list_id_of(const Order& order) noexcept {
    return is_in_list(order) ? static_cast<std::int64_t>(ListNumbers::of(order).first) : -1;
}

/// The core does not keep when an order ceased to wait, so its last change stands in.
std::int64_t OrderReports::working_time_of(const Order& order) const noexcept {
    if (order.waiting) return -1;
    return dialect_.count(is_stop(order) || was_pending(order) ? order.updated : order.created);
}

/// Nor does it tell when a stop price set the trailing off.
std::int64_t OrderReports::trailing_time_of(const Order& order) const noexcept {
    if (order.pending) return -1;
    return order.stop_price ? working_time_of(order) : dialect_.count(order.created);
}

const PreventedMatch* OrderReports::last_match_of(const Order& order, std::uint64_t last_id) const noexcept {
    const auto found = std::find_if(prevented_.rbegin(), prevented_.rend(), [&](const PreventedMatch& match) {
        return match.id <= last_id &&
               ((match.taker == order.number && match.taker_qty) || (match.maker == order.number && match.maker_qty));
    });
    return found == prevented_.rend() ? nullptr : &*found;
}

/// Binance gives a cancel an id of its own, which a careless client takes for the order's.
ClientId OrderReports::id_of_cancel(const Order& order, const ClientId& given) const {
    if (!given.empty()) return given;
    return dialect_.is_strict ? ClientId{"cancel-" + std::to_string(id_of(order.number))} : order.id;
}

void OrderReports::begin_order(const Order& order) {
    json_.begin_object().field("symbol", listing_.symbol());
    json_.field("orderId", id_of(order.number)).field("orderListId", list_id_of(order));
}

void OrderReports::standing(const ReportedOrder& state) {
    const Order& order = state.order;
    json_.field("price", listing_.text(order.price))
        .field("origQty", listing_.text(total_qty_of(order)))
        .field("executedQty", listing_.text(order.filled))
        .field("origQuoteOrderQty", listing_.quote_text(order.quote_qty))
        .field("cummulativeQuoteQty", listing_.quote_text(order.quote_filled))
        .field("status", status_of(state))
        .field("timeInForce", tif_of(order))
        .field("type", word_for(kind_of(order)))
        .field("side", word_for(order.side))
        .field("selfTradePreventionMode", word_for(order.stp));
}

void OrderReports::rare_terms(const ReportedOrder& state, bool with_zeros) {
    const Order& order = state.order;
    if (order.stop_price || with_zeros) json_.field("stopPrice", listing_.text(order.stop_price));
    if (order.display_qty || with_zeros) json_.field("icebergQty", listing_.text(order.display_qty));
    if (order.trailing_delta) {
        json_.field("trailingDelta", order.trailing_delta.count / basis_point.count);
        json_.field("trailingTime", trailing_time_of(order));
    }
    if (order.strategy_id != 0) json_.field("strategyId", order.strategy_id);
    if (order.strategy_type != 0) json_.field("strategyType", order.strategy_type);
    if (state.closed == CloseReason::expired) json_.field("expiryReason", expiry_reason_of(order));
    if (const auto* const match =
            state.closed == CloseReason::self_trade ? last_match_of(order, UINT64_MAX) : nullptr) {
        json_.field("preventedMatchId", match->id);
    }
    if (order.tif == TimeInForce::gtd) json_.field("goodTillDate", dialect_.count(order.expires_at));
    if (const Lots prevented = prevented_qty_of(state)) json_.field("preventedQuantity", listing_.text(prevented));
}

void OrderReports::prevented_quantities(const PreventedMatch& match) {
    json_.field("preventedMatchId", match.id).field("makerOrderId", id_of(match.maker));
    json_.field("price", listing_.text(match.price));
    if (match.taker_qty) json_.field("takerPreventedQuantity", listing_.text(match.taker_qty));
    if (match.maker_qty) json_.field("makerPreventedQuantity", listing_.text(match.maker_qty));
}

void OrderReports::prevented_matches(const Order& taker) {
    if (std::ranges::count(prevented_, taker.number, &PreventedMatch::taker) == 0) return;
    json_.key("preventedMatches").begin_array();
    for (const PreventedMatch& match : prevented_) {
        if (match.taker != taker.number) continue;
        json_.begin_object();
        prevented_quantities(match);
        json_.end_object();
    }
    json_.end_array();
}

void OrderReports::prevented_match(const PreventedMatch& match) {
    json_.begin_object().field("symbol", listing_.symbol()).field("takerOrderId", id_of(match.taker));
    json_.field("makerSymbol", listing_.symbol()).field("tradeGroupId", -1);
    prevented_quantities(match);
    json_.field("selfTradePreventionMode", word_for(match.mode));
    json_.field("transactTime", dialect_.count(match.time)).end_object();
}

void OrderReports::amendment(const Amendment& amendment) {
    json_.begin_object()
        .field("symbol", listing_.symbol())
        .field("orderId", id_of(amendment.order))
        .field("executionId", amendment.execution)
        .field("origClientOrderId", amendment.id.view())
        .field("newClientOrderId", amendment.id.view())
        .field("origQty", listing_.text(amendment.from))
        .field("newQty", listing_.text(amendment.to))
        .field("time", dialect_.count(amendment.time))
        .end_object();
}

void OrderReports::fills(const Order& order, std::span<const Trade> trades) {
    json_.key("fills").begin_array();
    for (const Trade& trade : trades) {
        if (trade.taker.order != order.number && trade.maker.order != order.number) continue;
        const Fill& fill = trade.taker.order == order.number ? trade.taker : trade.maker;
        const Asset& fee_asset = listing_.asset(fill.fee_asset);
        json_.begin_object().field("price", listing_.text(trade.price)).field("qty", listing_.text(trade.qty));
        json_.field("commission", padded(fill.fee, fee_asset)).field("commissionAsset", fee_asset.name.view());
        json_.field("tradeId", trade.number).end_object();
    }
    json_.end_array();
}

void OrderReports::placed(const ReportedOrder& state, Detail detail, std::span<const Trade> trades) {
    begin_order(state.order);
    json_.field("clientOrderId", state.order.id.view()).field("transactTime", dialect_.count(now_));
    if (detail != Detail::ack) {
        standing(state);
        rare_terms(state, false);
        json_.field("workingTime", working_time_of(state.order));
        prevented_matches(state.order);
    }
    if (detail == Detail::full) fills(state.order, state.order.pending ? std::span<const Trade>{} : trades);
    json_.end_object();
}

void OrderReports::canceled(const ReportedOrder& state, const ClientId& cancel_id) {
    const Order& order = state.order;
    begin_order(order);
    json_.field("origClientOrderId", order.id.view());
    json_.field("clientOrderId", id_of_cancel(order, cancel_id).view());
    json_.field("transactTime", dialect_.count(now_));
    standing(state);
    rare_terms(state, false);
    json_.end_object();
}

void OrderReports::queried(const ReportedOrder& state) {
    const Order& order = state.order;
    begin_order(order);
    json_.field("clientOrderId", order.id.view());
    standing(state);
    rare_terms(state, true);
    json_.field("time", dialect_.count(order.created)).field("updateTime", dialect_.count(order.updated));
    json_.field("isWorking", !order.waiting).field("workingTime", working_time_of(order)).end_object();
}

void OrderReports::amended(const ReportedOrder& state, std::uint64_t execution, const ListState* list) {
    const Order& order = state.order;
    json_.begin_object().field("transactTime", dialect_.count(now_)).field("executionId", execution);
    json_.key("amendedOrder");
    begin_order(order);
    json_.field("origClientOrderId", order.id.view())
        .field("clientOrderId", order.id.view())
        .field("price", listing_.text(order.price))
        .field("qty", listing_.text(order.qty))
        .field("executedQty", listing_.text(order.filled))
        .field("preventedQty", listing_.text(prevented_qty_of(state)))
        .field("quoteOrderQty", listing_.quote_text(order.quote_qty))
        .field("cumulativeQuoteQty", listing_.quote_text(order.quote_filled))
        .field("status", status_of(state))
        .field("timeInForce", tif_of(order))
        .field("type", word_for(kind_of(order)))
        .field("side", word_for(order.side))
        .field("workingTime", working_time_of(order))
        .field("selfTradePreventionMode", word_for(order.stp));
    rare_terms(state, false);
    json_.end_object();
    if (list != nullptr) {
        json_.key("listStatus");
        queried(*list);
    }
    json_.end_object();
}

void OrderReports::begin_list(const ListState& list) {
    const Order& first = list[0].order;
    const auto last_change = [](const ReportedOrder& each) { return each.order.updated; };
    json_.begin_object()
        .field("orderListId", list_id_of(first))
        .field("contingencyType", contingency_of(list))
        .field("listStatusType", is_done(list) ? "ALL_DONE" : "EXEC_STARTED")
        .field("listOrderStatus", is_done(list) ? "ALL_DONE" : "EXECUTING")
        .field("listClientOrderId", first.pair_id.view())
        .field("transactionTime", dialect_.count(last_change(*std::ranges::max_element(list, {}, last_change))))
        .field("symbol", listing_.symbol());
    json_.key("orders").begin_array();
    for (const auto& [order, closed] : list) {
        json_.begin_object().field("symbol", listing_.symbol()).field("orderId", id_of(order.number));
        json_.field("clientOrderId", order.id.view()).end_object();
    }
    json_.end_array();
}

void OrderReports::placed(const ListState& list, Detail detail, std::span<const Trade> trades) {
    begin_list(list);
    json_.key("orderReports").begin_array();
    for (const ReportedOrder& member : list) placed(member, detail, trades);
    json_.end_array().end_object();
}

void OrderReports::canceled(const ListState& list, const ClientId& cancel_id) {
    begin_list(list);
    json_.key("orderReports").begin_array();
    for (const ReportedOrder& member : list) canceled(member, cancel_id);
    json_.end_array().end_object();
}

void OrderReports::queried(const ListState& list) {
    begin_list(list);
    json_.end_object();
}

void OrderReports::traded(const PastTrade& trade, bool as_maker, std::int64_t list_id) {
    const Party& party = as_maker ? trade.maker : trade.taker;
    const Asset& fee_asset = listing_.asset(party.fee_asset);
    json_.begin_object()
        .field("symbol", listing_.symbol())
        .field("id", trade.number)
        .field("orderId", id_of(party.order))
        .field("orderListId", list_id)
        .field("price", listing_.text(trade.price))
        .field("qty", listing_.text(trade.qty))
        .field("quoteQty", listing_.value_text(trade.price, trade.qty))
        .field("commission", padded(party.fee, fee_asset))
        .field("commissionAsset", fee_asset.name.view())
        .field("time", dialect_.count(trade.place.time))
        .field("isBuyer", (trade.taker_side == Side::buy) != as_maker)
        .field("isMaker", as_maker)
        .field("isBestMatch", true)
        .end_object();
}

void OrderReports::execution_report(const ReportedOrder& state, std::string_view type, std::uint64_t id,
                                    const Trade* trade) {
    const Order& order = state.order;
    const bool is_maker = trade != nullptr && trade->maker.order == order.number;
    const Ticks last_price = trade != nullptr ? trade->price : Ticks{};
    const Lots last_qty = trade != nullptr ? trade->qty : Lots{};
    json_.begin_object()
        .field("e", "executionReport")
        .field("E", dialect_.count(now_))
        .field("s", listing_.symbol())
        .field("c", (type == "CANCELED" ? id_of_cancel(order, {}) : order.id).view())
        .field("S", word_for(order.side))
        .field("o", word_for(kind_of(order)))
        .field("f", tif_of(order))
        .field("q", listing_.text(total_qty_of(order)))
        .field("p", listing_.text(order.price))
        .field("P", listing_.text(order.stop_price))
        .field("F", listing_.text(order.display_qty))
        .field("g", list_id_of(order))
        .field("C", type == "CANCELED" || type == "REPLACED" ? order.id.view() : "")
        .field("x", type)
        .field("X", status_of(state))
        .field("r", "NONE")
        .field("i", id_of(order.number))
        .field("l", listing_.text(last_qty))
        .field("z", listing_.text(order.filled))
        .field("L", listing_.text(last_price));
    if (trade == nullptr) {
        json_.field("n", "0").key("N").null().field("t", -1);
    } else {
        const Fill& fill = is_maker ? trade->maker : trade->taker;
        const Asset& fee_asset = listing_.asset(fill.fee_asset);
        json_.field("n", padded(fill.fee, fee_asset)).field("N", fee_asset.name.view()).field("t", trade->number);
    }
    json_.field("T", dialect_.count(now_))
        .field("I", id)
        .field("w", !order.waiting && !state.closed)
        .field("m", is_maker)
        .field("M", trade != nullptr)
        .field("O", dialect_.count(order.created))
        .field("Z", listing_.quote_text(order.quote_filled))
        .field("Y", listing_.value_text(last_price, last_qty))
        .field("Q", listing_.quote_text(order.quote_qty))
        .field("V", word_for(order.stp));
    rare_report_fields(state);
    // An execution's id has its shard above the number of the account's event.
    const std::uint64_t account_seq = id & ((std::uint64_t{1} << order_count_bits) - 1);
    if (const auto* const match = type == "TRADE_PREVENTION" ? last_match_of(order, account_seq) : nullptr) {
        prevention_fields(order, *match);
    }
    json_.end_object();
}

void OrderReports::rare_report_fields(const ReportedOrder& state) {
    const Order& order = state.order;
    if (!order.waiting) json_.field("W", working_time_of(order));
    if (order.trailing_delta) {
        json_.field("d", order.trailing_delta.count / basis_point.count).field("D", trailing_time_of(order));
    }
    if (order.strategy_id != 0) json_.field("j", order.strategy_id);
    if (order.strategy_type != 0) json_.field("J", order.strategy_type);
    if (const Lots prevented = prevented_qty_of(state)) json_.field("A", listing_.text(prevented));
    if (state.closed == CloseReason::expired) json_.field("eR", expiry_reason_of(order));
}

void OrderReports::prevention_fields(const Order& order, const PreventedMatch& match) {
    const bool is_taker = match.taker == order.number;
    json_.field("v", match.id)
        .field("B", listing_.text(is_taker ? match.taker_qty : match.maker_qty))
        .field("u", -1)
        .field("U", id_of(is_taker ? match.maker : match.taker))
        .field("Cs", listing_.symbol())
        .field("pl", listing_.text(match.qty))
        .field("pL", listing_.text(match.price))
        .field("pY", listing_.value_text(match.price, match.qty));
}

void OrderReports::list_status(const ListState& list) {
    const Order& first = list[0].order;
    json_.begin_object()
        .field("e", "listStatus")
        .field("E", dialect_.count(now_))
        .field("s", listing_.symbol())
        .field("g", list_id_of(first))
        .field("c", contingency_of(list))
        .field("l", is_done(list) ? "ALL_DONE" : "EXEC_STARTED")
        .field("L", is_done(list) ? "ALL_DONE" : "EXECUTING")
        .field("r", "NONE")
        .field("C", first.pair_id.view())
        .field("T", dialect_.count(now_));
    json_.key("O").begin_array();
    for (const auto& [order, closed] : list) {
        json_.begin_object().field("s", listing_.symbol()).field("i", id_of(order.number));
        json_.field("c", order.id.view()).end_object();
    }
    json_.end_array().end_object();
}

}  // namespace pitside::binance

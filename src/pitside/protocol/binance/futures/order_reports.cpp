#include "pitside/protocol/binance/futures/order_reports.hpp"

#include "pitside/model/notation.hpp"
#include "pitside/protocol/binance/futures/terms.hpp"
#include "pitside/protocol/binance/market_reports.hpp"
#include "pitside/protocol/binance/order_reports.hpp"

namespace pitside::binance::futures {
namespace {

std::uint64_t number_of(const Order& order) noexcept { return static_cast<std::uint64_t>(order.number); }

/// The order of a liquidation has none in the core.
ClientId client_id_of(const Order& order) {
    return order.id.empty() ? ClientId{"autoclose-" + std::to_string(number_of(order))} : order.id;
}

ClientId forced_id_of(const AccountTrade& trade) {
    if (trade.cause == Cause::settlement) return ClientId{"settlement_autoclose-" + std::to_string(trade.id)};
    return ClientId{trade.cause == Cause::deleveraging ? "adl_autoclose" : ""};
}

/// The venue placed it.
bool is_forced(const Order& order) noexcept {
    const std::uint64_t count = number_of(order) & ((std::uint64_t{1} << order_count_bits) - 1);
    return order.id.empty() || count >= first_off_book_id;
}

/// An algo order is an ordinary one once it has triggered.
std::string_view type_of(const Order& order) noexcept {
    return word_for(order.type == OrderType::market ? Kind::market : Kind::limit);
}

/// A reduce-only order is for no more than it has been cut to.
Lots qty_of(const Order& order) noexcept { return order.filled + order.left; }

/// Empty until it has triggered.
std::string actual_id_of(const Order& order) { return order.waiting ? "" : std::to_string(number_of(order)); }

}  // namespace

ReportedOrder forced_order(const AccountTrade& trade, const Listing& listing) {
    return {{.market = trade.market,
             .number = trade.order,
             .id = forced_id_of(trade),
             .side = trade.side,
             .tif = TimeInForce::ioc,
             .price = trade.price,
             .qty = trade.qty,
             .created = trade.place.time,
             .updated = trade.place.time,
             .filled = trade.qty,
             .quote_filled = listing.valuation().quote(trade.price, trade.qty),
             .position_side = trade.position_side,
             .reduce_only = true},
            CloseReason::filled};
}

std::string_view algo_status_of(const ReportedOrder& state) noexcept {
    if (!state.order.waiting) return state.closed ? "FINISHED" : "TRIGGERED";
    return !state.closed ? "NEW" : state.closed == CloseReason::canceled ? "CANCELED" : "EXPIRED";
}

PaddedDecimal OrderReports::average_text(const Order& order) const {
    return padded(average_of(order.filled, order.quote_filled, listing_));
}

/// The core does not keep when an order ceased to wait, so its last change stands in.
std::int64_t OrderReports::trigger_time_of(const Order& order) const noexcept {
    return order.waiting ? 0 : dialect_.count(order.updated);
}

void OrderReports::order_fields(const ReportedOrder& state) {
    const Order& order = state.order;
    json_.field("orderId", number_of(order))
        .field("symbol", listing_.symbol())
        .field("status", status_of(state))
        .field("clientOrderId", client_id_of(order).view())
        .field("price", listing_.text(order.type == OrderType::market ? Ticks{} : order.price))
        .field("avgPrice", average_text(order))
        .field("origQty", listing_.text(qty_of(order)))
        .field("executedQty", listing_.text(order.filled))
        .field("cumQuote", listing_.quote_text(order.quote_filled))
        .field("timeInForce", tif_of(order))
        .field("type", type_of(order))
        .field("origType", is_forced(order) ? "LIQUIDATION" : type_of(order))
        .field("reduceOnly", only_reduces(order))
        .field("closePosition", order.close_position)
        .field("side", word_for(order.side))
        .field("positionSide", word_for(order.position_side))
        .field("stopPrice", listing_.text(Ticks{}))
        .field("workingType", word_for(order.trigger_by))
        .field("priceProtect", false)
        .field("priceMatch", "NONE")
        .field("selfTradePreventionMode", word_for(order.stp))
        .field("goodTillDate", dialect_.count(order.expires_at))
        .field("updateTime", dialect_.count(order.updated));
}

void OrderReports::changed(const ReportedOrder& state) {
    json_.begin_object();
    order_fields(state);
    json_.field("cumQty", listing_.text(state.order.filled)).end_object();
}

void OrderReports::queried(const ReportedOrder& state) {
    json_.begin_object();
    order_fields(state);
    json_.field("time", dialect_.count(state.order.created)).end_object();
}

void OrderReports::trailing_fields(const Order& order, std::string_view activation, std::string_view rate) {
    if (!order.trailing_delta) return;
    if (order.stop_price) json_.field(activation, listing_.text(order.stop_price));
    json_.field(rate, to_string(Decimal{order.trailing_delta.count, 4}));
}

void OrderReports::algo(const ReportedOrder& state) {
    const Order& order = state.order;
    json_.begin_object()
        .field("algoId", number_of(order))
        .field("clientAlgoId", order.id.view())
        .field("algoType", "CONDITIONAL")
        .field("orderType", word_for(futures::kind_of(order)))
        .field("symbol", listing_.symbol())
        .field("side", word_for(order.side))
        .field("positionSide", word_for(order.position_side))
        .field("timeInForce", tif_of(order))
        .field("quantity", listing_.text(qty_of(order)))
        .field("algoStatus", algo_status_of(state))
        .field("actualOrderId", actual_id_of(order))
        .field("actualPrice", average_text(order))
        .field("triggerPrice", listing_.text(order.stop_price))
        .field("price", listing_.text(order.type == OrderType::market ? Ticks{} : order.price))
        .field("selfTradePreventionMode", word_for(order.stp))
        .field("workingType", word_for(order.trigger_by))
        .field("priceMatch", "NONE")
        .field("closePosition", order.close_position)
        .field("priceProtect", false)
        .field("reduceOnly", only_reduces(order))
        .field("createTime", dialect_.count(order.created))
        .field("updateTime", dialect_.count(order.updated))
        .field("triggerTime", trigger_time_of(order))
        .field("goodTillDate", dialect_.count(order.expires_at));
    if (!order.waiting) json_.field("actualType", type_of(order)).field("actualQty", listing_.text(order.filled));
    trailing_fields(order, "activatePrice", "callbackRate");
    json_.key("icebergQuantity").null().end_object();
}

void OrderReports::traded(const AccountTrade& trade) {
    json_.begin_object()
        .field("symbol", listing_.symbol())
        .field("id", trade.id)
        .field("orderId", static_cast<std::uint64_t>(trade.order))
        .field("side", word_for(trade.side))
        .field("positionSide", word_for(trade.position_side))
        .field("price", listing_.text(trade.price))
        .field("qty", listing_.text(trade.qty))
        .field("quoteQty", listing_.value_text(trade.price, trade.qty))
        .field("realizedPnl", listing_.quote_text(trade.profit))
        .field("commission", listing_.quote_text(trade.fee))
        .field("commissionAsset", listing_.quote.name.view())
        .field("marginAsset", listing_.quote.name.view())
        .field("time", dialect_.count(trade.place.time))
        .field("buyer", trade.side == Side::buy)
        .field("maker", trade.is_maker)
        .end_object();
}

void OrderReports::order_update(const ReportedOrder& state, std::string_view type, RestingValue resting,
                                const AccountTrade* trade) {
    static constexpr AccountTrade no_trade;
    const AccountTrade& last = trade != nullptr ? *trade : no_trade;
    const Order& order = state.order;
    const std::string_view order_type = is_forced(order) ? "LIQUIDATION" : type_of(order);
    const std::int64_t time = dialect_.count(now_);
    json_.begin_object().field("e", "ORDER_TRADE_UPDATE").field("E", time).field("T", time).key("o").begin_object();
    json_.field("s", listing_.symbol())
        .field("c", client_id_of(order).view())
        .field("S", word_for(order.side))
        .field("o", order_type)
        .field("f", tif_of(order))
        .field("q", listing_.text(qty_of(order)))
        .field("p", listing_.text(order.type == OrderType::market ? Ticks{} : order.price))
        .field("ap", average_text(order))
        .field("sp", "0")
        .field("x", type)
        .field("X", status_of(state))
        .field("i", number_of(order))
        .field("l", listing_.text(last.qty))
        .field("z", listing_.text(order.filled))
        .field("L", listing_.text(last.price))
        .field("n", listing_.quote_text(last.fee))
        .field("N", listing_.quote.name.view())
        .field("T", time)
        .field("t", last.id)
        .field("b", listing_.quote_text(resting.buys))
        .field("a", listing_.quote_text(resting.sells))
        .field("m", last.is_maker)
        .field("R", only_reduces(order))
        .field("wt", word_for(order.trigger_by))
        .field("ot", order_type)
        .field("ps", word_for(order.position_side))
        .field("cp", order.close_position)
        .field("rp", listing_.quote_text(last.profit))
        .field("pP", false)
        .field("si", 0)
        .field("ss", 0)
        .field("V", word_for(order.stp))
        .field("pm", "NONE")
        .field("gtd", dialect_.count(order.expires_at));
    json_.end_object().end_object();
}

void OrderReports::algo_update(const ReportedOrder& state, std::string_view status) {
    const Order& order = state.order;
    const std::int64_t time = dialect_.count(now_);
    json_.begin_object().field("e", "ALGO_UPDATE").field("E", time).field("T", time).key("o").begin_object();
    json_.field("caid", order.id.view())
        .field("aid", number_of(order))
        .field("at", "CONDITIONAL")
        .field("o", word_for(futures::kind_of(order)))
        .field("s", listing_.symbol())
        .field("S", word_for(order.side))
        .field("ps", word_for(order.position_side))
        .field("f", tif_of(order))
        .field("q", listing_.text(qty_of(order)))
        .field("X", status)
        .field("ai", actual_id_of(order))
        .field("tp", listing_.text(order.stop_price))
        .field("p", listing_.text(order.type == OrderType::market ? Ticks{} : order.price))
        .field("V", word_for(order.stp))
        .field("wt", word_for(order.trigger_by))
        .field("pm", "NONE")
        .field("cp", order.close_position)
        .field("pP", false)
        .field("R", only_reduces(order))
        .field("tt", trigger_time_of(order))
        .field("gtd", dialect_.count(order.expires_at));
    if (!order.waiting) {
        json_.field("ap", average_text(order)).field("aq", listing_.text(order.filled)).field("act", type_of(order));
    }
    json_.end_object().end_object();
}

}  // namespace pitside::binance::futures

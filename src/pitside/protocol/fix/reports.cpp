#include "pitside/protocol/fix/reports.hpp"

#include "pitside/model/notation.hpp"
#include "pitside/protocol/fix/codes.hpp"

namespace pitside::fix {
namespace {

/// Beyond those of the tick.
constexpr std::uint8_t average_decimals = 6;

/// A trade's is made of what a bust knows too, so that `ExecRefID` can name it.
void put_trade_id(Writer& report, Tag tag, char prefix, MarketId market, std::uint64_t number, Side side) {
    report.begin(tag).part(prefix).part(static_cast<std::uint64_t>(market)).part('-').part(number);
    report.part(side == Side::buy ? 'B' : 'S').end();
}

char type_of(const Order& order) noexcept {
    const bool is_stop = order.stop_price || order.trailing_delta;
    return static_cast<char>((order.type == OrderType::market ? '1' : '2') + (is_stop ? 2 : 0));
}

bool is_plain(const Order& order) noexcept {
    return !order.quote_qty && !order.display_qty && !order.stop_price && !order.trailing_delta && !order.post_only &&
           !order.reduce_only && !order.waiting && order.tif != TimeInForce::gtd && order.stp == SelfTradeMode{} &&
           order.position_side == PositionSide{} && order.other_leg == OrderNumber::none;
}

/// Rounded down.
[[gnu::noinline]] void put_average(Writer& report, const Order& order, const Market& market, const Asset& quote) {
    Int128 tick_lot = market.tick.mantissa * market.lot.mantissa;
    const int shift = quote.decimals - market.tick.scale - market.lot.scale;
    for (int digit = 0; digit < shift; ++digit) tick_lot *= 10;
    for (int digit = 0; digit > shift; --digit) tick_lot /= 10;
    const Int128 total = order.quote_filled.count / tick_lot;
    const Int128 ticks = total / order.filled.count;
    const Int128 rest = total - ticks * order.filled.count;
    constexpr std::int64_t finer = 1'000'000;
    if (rest == 0 || ticks >= INT64_MAX / finer || market.tick.scale + average_decimals > Decimal::max_digits) {
        report.put(tag::avg_px, ticks, market.tick);
    } else {
        report.put(tag::avg_px, ticks * finer + rest * finer / order.filled.count,
                   {market.tick.mantissa, static_cast<std::uint8_t>(market.tick.scale + average_decimals)});
    }
}

}  // namespace

char status_of(const ReportedOrder& state) noexcept {
    if (!state.closed) return state.order.filled ? '1' : '0';
    return state.closed == CloseReason::filled ? '2' : state.closed == CloseReason::expired ? 'C' : '4';
}

[[gnu::flatten]] void ReportWriter::put(Writer& report, const OrderStep& step) {
    const Order& order = step.state.order;
    const Market& market = *catalog_.market(order.market);
    // The order that a replace ends stands as it did, until the next report tells of the new one.
    const bool is_pending = step.type == ExecType::pending_replace;
    // A copy of its own can stay in registers.
    Writer out = report;
    out.put(tag::order_id, static_cast<std::uint64_t>(order.number));
    if (step.request_id != nullptr) {
        out.put(tag::cl_ord_id, *step.request_id).put(tag::orig_cl_ord_id, *step.old_id);
    } else if (!order.id.empty()) {
        out.put(tag::cl_ord_id, order.id);
    }
    if (step.trade != nullptr) {
        put_trade_id(out, tag::exec_id, 'T', order.market, step.trade->number, order.side);
    } else if (step.type == ExecType::status) {
        out.put(tag::exec_id, '0');
    } else {
        out.begin(tag::exec_id).part(static_cast<std::uint64_t>(order.account)).part('-').part(step.account_seq).end();
    }
    out.put(tag::exec_type, static_cast<char>(step.type))
        .put(tag::ord_status, is_pending ? 'E' : status_of(step.state));
    out.put(tag::symbol, market.name).put(tag::side, code_of(order.side)).put(tag::ord_type, type_of(order));
    out.put(tag::time_in_force, code_of(order.tif)).put(tag::order_qty, order.qty.count, market.lot);
    if (order.type == OrderType::limit) out.put(tag::price, order.price.count, market.tick);
    report = out;

    if (!is_plain(order)) put_rare_terms(report, order, market);
    if (step.trade != nullptr) put_fill(report, order, *step.trade, market);
    put_progress(report, order, step.state.closed && !is_pending, market);
    put_time(report, step.trade != nullptr ? step.trade->time : order.updated);
    if (step.type == ExecType::restated) report.put(tag::exec_restatement_reason, '5');
    if (step.type == ExecType::restated || step.state.closed == CloseReason::self_trade) {
        report.put(tag::text, to_string(CloseReason::self_trade));
    } else if (order.id.empty()) {
        report.put(tag::text, "liquidation");
    }
}

void ReportWriter::put_fill(Writer& report, const Order& order, const Trade& trade, const Market& market) const {
    const bool is_maker = order.side != trade.taker_side;
    const Fill& fill = is_maker ? trade.maker : trade.taker;
    report.put(tag::last_qty, trade.qty.count, market.lot).put(tag::last_px, trade.price.count, market.tick);
    report.put(tag::last_liquidity_ind, is_maker ? '1' : '2').put(tag::trade_id, trade.number);
    if (const Asset* const asset = catalog_.asset(fill.fee_asset)) {
        report.put(tag::commission, fill.fee.count, smallest_unit(*asset));
        report.put(tag::comm_type, '3').put(tag::comm_currency, asset->name);
    }
}

void ReportWriter::put_progress(Writer& report, const Order& order, bool is_closed, const Market& market) const {
    is_closed ? report.put(tag::leaves_qty, '0') : report.put(tag::leaves_qty, order.left.count, market.lot);
    if (!order.filled) {
        report.raw("14=0\0016=0\001");
        return;
    }
    report.put(tag::cum_qty, order.filled.count, market.lot);
    put_average(report, order, market, *catalog_.asset(market.quote));
}

[[gnu::noinline]] void ReportWriter::put_rare_terms(Writer& report, const Order& order, const Market& market) const {
    report.put_any(tag::list_id, order.pair_id.view());
    if (order.waiting) report.put(tag::working_indicator, 'N');
    if (order.quote_qty)
        report.put(tag::cash_order_qty, order.quote_qty.count, smallest_unit(*catalog_.asset(market.quote)));
    if (order.stop_price) report.put(tag::stop_px, order.stop_price.count, market.tick);
    if (order.stop_price && order.trigger != Trigger::by_side)
        report.put(tag::trigger_price_direction, code_of(order.trigger));
    if (order.trailing_delta) report.put(tag::trailing_delta, order.trailing_delta.count, {1, 6});
    if (order.tif == TimeInForce::gtd) report.put(tag::expire_time, TimeText{order.expires_at});
    if (order.post_only) report.put(tag::exec_inst, order.reduce_only ? "6 E" : "6");
    if (order.reduce_only && !order.post_only) report.put(tag::exec_inst, 'E');
    if (order.display_qty) report.put(tag::max_floor, order.display_qty.count, market.lot);
    if (order.stp != SelfTradeMode{}) report.put(tag::self_match_prevention_instruction, code_of(order.stp));
    if (order.position_side != PositionSide{}) report.put(tag::position_side, code_of(order.position_side));
    if (order.close_position) report.put(tag::close_position, 'Y');
    if (order.trigger_by != TriggerBy{}) report.put(tag::trigger_by, code_of(order.trigger_by));
}

void ReportWriter::put_time(Writer& report, Timestamp time) {
    time_.set(time);
    report.put(tag::transact_time, time_);
}

void ReportWriter::put(Writer& report, const ForcedTrade& trade) {
    const Market& market = *catalog_.market(trade.market);
    report.put(tag::order_id, "NONE").begin(tag::exec_id).part('F').part(trade.seq).part('-').part(trade.index).end();
    report.put(tag::exec_type, static_cast<char>(ExecType::trade)).put(tag::ord_status, '2');
    report.put(tag::symbol, market.name).put(tag::side, code_of(trade.side)).put(tag::leaves_qty, '0');
    for (const Tag each : {tag::order_qty, tag::last_qty, tag::cum_qty}) report.put(each, trade.qty.count, market.lot);
    for (const Tag each : {tag::last_px, tag::avg_px}) report.put(each, trade.price.count, market.tick);
    if (trade.position_side != PositionSide{}) report.put(tag::position_side, code_of(trade.position_side));
    put_time(report, trade.time);
    report.put(tag::text, trade.cause);
}

void ReportWriter::put_bust(Writer& report, const TradeBusted& bust, bool is_maker, const std::optional<Order>& open) {
    const PastTrade& trade = bust.trade;
    const Market& market = *catalog_.market(trade.market);
    const Party& party = is_maker ? trade.maker : trade.taker;
    const Side side = is_maker ? opposite(trade.taker_side) : trade.taker_side;
    report.put(tag::order_id, static_cast<std::uint64_t>(party.order))
        .put_any(tag::cl_ord_id, (open ? open->id : party.id).view());
    put_trade_id(report, tag::exec_id, 'B', trade.market, trade.number, side);
    put_trade_id(report, tag::exec_ref_id, 'T', trade.market, trade.number, side);
    report.put(tag::exec_type, static_cast<char>(ExecType::trade_cancel))
        .put(tag::ord_status, open ? status_of({*open}) : '4');
    report.put(tag::symbol, market.name).put(tag::side, code_of(side)).put(tag::trade_id, trade.number);
    report.put(tag::last_qty, trade.qty.count, market.lot).put(tag::last_px, trade.price.count, market.tick);
    put_progress(report, open.value_or(Order{}), !open, market);
    put_time(report, bust.time);
}

void put_no_order(Writer& report, const Message& request) {
    const auto or_else = [&](Tag tag, std::string_view unknown) {
        return request[tag].empty() ? unknown : request[tag];
    };
    report.put(tag::order_id, "NONE").put_any(tag::cl_ord_id, request[tag::cl_ord_id]).put(tag::exec_id, '0');
    report.put(tag::exec_type, static_cast<char>(ExecType::status))
        .put(tag::ord_status, '8')
        .put(tag::ord_rej_reason, '5');
    report.put(tag::symbol, or_else(tag::symbol, "[N/A]")).put(tag::side, or_else(tag::side, "7"));
    report.put(tag::leaves_qty, '0').put(tag::cum_qty, '0').put(tag::avg_px, '0');
}

}  // namespace pitside::fix

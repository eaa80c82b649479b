// The answers to requests that the core or the gateway turned down, and to mass cancels.
#include <fmt/core.h>

#include "pitside/base/overloaded.hpp"
#include "pitside/model/notation.hpp"
#include "pitside/protocol/fix/codes.hpp"
#include "pitside/protocol/fix/reports.hpp"

namespace pitside::fix {
namespace {

/// A reason's word, and what there is to add to it.
struct Cause {
    Reason reason{};
    std::string detail;

    [[nodiscard]] std::string text() const {
        return detail.empty() ? std::string{to_string(reason)} : fmt::format("{}: {}", to_string(reason), detail);
    }
};

std::uint64_t order_reject_code(Reason reason) noexcept {
    switch (reason) {
    case Reason::unknown_market: return 1;
    case Reason::halted:
    case Reason::cancel_only:
    case Reason::delisted: return 2;
    case Reason::insufficient_funds:
    case Reason::insufficient_margin:
    case Reason::leverage_cap:
    case Reason::notional_limit:
    case Reason::open_notional_limit:
    case Reason::too_many_orders:
    case Reason::too_large: return 3;
    case Reason::duplicate_id: return 6;
    case Reason::bad_terms: return 11;
    case Reason::bad_qty:
    case Reason::qty_limit: return 13;
    case Reason::unknown_account: return 15;
    default: return 99;
    }
}

Reply order_reject(std::string_view id, std::string_view symbol, char side, const Cause& cause, const Origin& origin) {
    return {
        type::execution_report, fields_of([&](Writer& fields) {
            fields.put(tag::order_id, "NONE").put_any(tag::cl_ord_id, id);
            fields.begin(tag::exec_id)
                .part('R')
                .part(static_cast<std::uint64_t>(origin.session))
                .part('-')
                .part(origin.request)
                .end();
            fields.put(tag::exec_type, static_cast<char>(ExecType::rejected)).put(tag::ord_status, '8');
            fields.put(tag::ord_rej_reason, order_reject_code(cause.reason))
                .put(tag::symbol, symbol)
                .put(tag::side, side);
            fields.put(tag::leaves_qty, '0').put(tag::cum_qty, '0').put(tag::avg_px, '0').put(tag::text, cause.text());
        })};
}

Reply cancel_reject(std::string_view id, std::string_view old_id, bool is_replace, const Cause& cause,
                    const std::optional<Order>& open) {
    const std::uint64_t code = cause.reason == Reason::unknown_order  ? 1
                               : cause.reason == Reason::duplicate_id ? 6
                                                                      : 99;
    return {type::order_cancel_reject, fields_of([&](Writer& fields) {
                open ? fields.put(tag::order_id, static_cast<std::uint64_t>(open->number))
                     : fields.put(tag::order_id, "NONE");
                fields.put_any(tag::cl_ord_id, id).put_any(tag::orig_cl_ord_id, old_id);
                fields.put(tag::ord_status, open ? status_of({*open}) : '8')
                    .put(tag::cxl_rej_response_to, is_replace ? '2' : '1');
                fields.put(tag::cxl_rej_reason, code).put(tag::text, cause.text());
            })};
}

Reply mass_cancel_report(std::string_view id, char scope, std::string_view symbol, const Cause& cause) {
    const bool is_done = cause.reason == Reason::none;
    return {type::order_mass_cancel_report, fields_of([&](Writer& fields) {
                fields.put_any(tag::cl_ord_id, id).put(tag::order_id, "NONE").put(tag::mass_cancel_request_type, scope);
                fields.put(tag::mass_cancel_response, is_done ? scope : '0').put_any(tag::symbol, symbol);
                if (is_done) return;
                fields.put(tag::mass_cancel_reject_reason, cause.reason == Reason::unknown_market ? "1" : "99");
                fields.put(tag::text, cause.text());
            })};
}

Reply list_reject(std::string_view list_id, std::span<const std::string_view> ids, const Cause& cause) {
    return {type::list_status, fields_of([&](Writer& fields) {
                fields.put_any(tag::list_id, list_id).put(tag::list_status_type, '2').put(tag::no_rpts, '1');
                fields.put(tag::list_order_status, '7').put(tag::rpt_seq, '1').put(tag::list_status_text, cause.text());
                fields.put(tag::tot_no_orders, ids.size()).put(tag::no_orders, ids.size());
                for (const std::string_view id : ids) {
                    fields.put_any(tag::cl_ord_id, id).put(tag::cum_qty, '0').put(tag::ord_status, '8');
                    fields.put(tag::leaves_qty, '0').put(tag::cxl_qty, '0').put(tag::avg_px, '0');
                }
            })};
}

Cause cause_in(const Market* market, Reason reason) {
    const auto multiple_of = [&](std::int64_t steps, Decimal step) {
        return Cause{reason, "it must be a positive multiple of " + to_string(std::max<std::int64_t>(steps, 1), step)};
    };
    if (market != nullptr && reason == Reason::bad_price) return multiple_of(market->price_step.count, market->tick);
    if (market != nullptr && reason == Reason::bad_qty) return multiple_of(market->qty_step.count, market->lot);
    if (reason == Reason::bad_id) return {reason, "an id is 1 to 36 of A-Z a-z 0-9 . _ : / -"};
    if (reason == Reason::condition_unmet)
        return {reason, "once an order has traded, only its price and quantity can change"};
    return {reason};
}

}  // namespace

Reply ReportWriter::answer(const Command& command, Reason reason, const std::optional<Order>& open) const {
    const auto cause = [&](MarketId market) { return cause_in(catalog_.market(market), reason); };
    const auto symbol = [&](MarketId id) {
        const Market* const market = catalog_.market(id);
        return market == nullptr ? std::string_view{} : market->name.view();
    };
    return command.action.visit(Overloaded{
        [&](const PlaceOrder& order) {
            return order_reject(order.id.view(), symbol(order.market), code_of(order.side), cause(order.market),
                                command.origin);
        },
        [&](const CancelOrder& cancel) {
            return cancel_reject(cancel.request_id.view(), cancel.id.view(), false, {reason}, open);
        },
        [&](const AmendOrder& amend) {
            return cancel_reject(amend.new_id.view(), amend.id.view(), true, cause(amend.only_if.market), open);
        },
        [&](const ReplaceOrder& replace) {
            return cancel_reject(replace.order.id.view(), replace.old_id.view(), true, cause(replace.order.market),
                                 open);
        },
        [&](const CancelAll& all) {
            return mass_cancel_report(all.request_id.view(), all.market ? '1' : '7',
                                      symbol(all.market.value_or(MarketId::none)), {reason});
        },
        [&](const PlacePair& pair) {
            return list_reject(pair.id.view(), std::array{pair.first.id.view(), pair.second.id.view()},
                               cause(pair.first.market));
        },
        [&](const PlaceList& list) {
            std::vector ids{list.working.id.view(), list.pending.id.view()};
            if (list.other) ids.push_back(list.other->id.view());
            return list_reject(list.id.view(), ids, cause(list.working.market));
        },
        // No FIX client can give any other.
        [](const auto&) { return Reply{type::heartbeat}; },
    });
}

Reply refuse(const Message& request, const RequestFault& fault, const Origin& origin,
             const std::optional<Order>& open) {
    const Cause cause{fault.reason, fault.text};
    const std::string_view id = request[tag::cl_ord_id];
    if (request.type() == type::new_order_single)
        return order_reject(id, request[tag::symbol], request[tag::side].front(), cause, origin);
    if (request.type() == type::order_mass_cancel_request)
        return mass_cancel_report(id, request[tag::mass_cancel_request_type].front(), request[tag::symbol], cause);
    if (request.type() != type::new_order_list)
        return cancel_reject(id, request[tag::orig_cl_ord_id], request.type() != type::order_cancel_request, cause,
                             open);
    return list_reject(request[tag::list_id], {}, cause);
}

Reply business_reject(const Message& request, BusinessReason reason, std::string_view text) {
    constexpr std::size_t longest_id = 64;
    constexpr std::size_t longest_text = 128;
    const std::string_view id = request[request.type() == type::new_order_list ? tag::list_id : tag::cl_ord_id];
    return {type::business_message_reject, fields_of([&](Writer& fields) {
                fields.put(tag::ref_seq_num, request[tag::msg_seq_num])
                    .put(tag::text, printable(text.substr(0, longest_text)));
                fields.put(tag::ref_msg_type, request.type());
                if (id.size() <= longest_id) fields.put_any(tag::business_reject_ref_id, id);
                fields.put(tag::business_reject_reason, static_cast<std::uint64_t>(reason));
            })};
}

}  // namespace pitside::fix

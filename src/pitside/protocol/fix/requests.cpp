#include "pitside/protocol/fix/requests.hpp"

#include <fmt/core.h>

#include "pitside/model/notation.hpp"
#include "pitside/protocol/fix/codes.hpp"
#include "pitside/protocol/fix/values.hpp"

namespace pitside::fix {
namespace {

using Fault = RequestReader::Fault;

template <class Counted>
Counted read_amount(std::string_view text, Decimal step) noexcept {
    return text.empty() ? Counted{} : count_of<Counted>(Decimal::parse(text).value_or(Decimal{}), step);
}

/// Many engines write 0 for an amount that they do not give.
template <class Counted>
Counted read_optional(std::string_view text, Decimal step) noexcept {
    const auto amount = read_amount<Counted>(text, step);
    return amount.count < 0 && text.find_first_not_of("0.") == std::string_view::npos ? Counted{} : amount;
}

bool is_too_long(std::string_view id) noexcept { return id.size() > ClientId::capacity; }

[[gnu::cold]] RequestFault long_id() { return {Reason::bad_id, "an id has at most 36 characters"}; }
[[gnu::cold]] RequestFault bad_terms(const char* text) { return {Reason::bad_terms, text}; }

/// The terms that a plain order does without.
[[gnu::noinline]] Fault read_rare_terms(const auto& fields, const Market& market, const Catalog& catalog,
                                        PlaceOrder& order) {
    const std::string_view instructions = fields[tag::exec_inst];
    order.post_only = instructions.find('6') != std::string_view::npos;
    order.reduce_only = instructions.find('E') != std::string_view::npos;
    order.stp = read_code<SelfTradeMode>(fields[tag::self_match_prevention_instruction]);
    order.trigger = read_code<Trigger>(fields[tag::trigger_price_direction]);
    order.position_side = read_code<PositionSide>(fields[tag::position_side]);
    order.close_position = fields[tag::close_position] == "Y";
    order.trigger_by = read_code<TriggerBy>(fields[tag::trigger_by]);
    order.quote_qty = read_optional<Units>(fields[tag::cash_order_qty], smallest_unit(*catalog.asset(market.quote)));
    order.display_qty = read_optional<Lots>(fields[tag::max_floor], market.lot);
    order.stop_price = read_optional<Ticks>(fields[tag::stop_px], market.tick);
    order.trailing_delta = read_optional<Rate>(fields[tag::trailing_delta], {1, 6});
    if (const std::string_view expiry = fields[tag::expire_time]; !expiry.empty()) {
        const auto time = read_timestamp(expiry);
        if (!time) return RequestFault{Reason::bad_expiry, "ExpireTime is no time from 1970 to 2261"};
        order.expires_at = *time;
    }
    return std::nullopt;
}

bool has_rare_terms(const Message& message) noexcept {
    // Every rare term's tag is one of these, or above them.
    const auto is_rare = [](const Field& field) {
        return field.tag >= tag::stop_px.number || field.tag == tag::exec_inst.number;
    };
    return std::ranges::any_of(message.all(), is_rare);
}
bool has_rare_terms(const Fields& /*entry*/) noexcept { return true; }

bool differs_only_in_price_or_qty(const PlaceOrder& wanted, const Order& open) noexcept {
    const bool is_market = wanted.type == OrderType::market;
    const TimeInForce tif = is_market && wanted.tif == TimeInForce::gtc ? TimeInForce::ioc : wanted.tif;
    // The core makes these true where they follow from the rest.
    const bool post_only = wanted.post_only || (open.post_only && open.is_leg());
    const bool reduce_only =
        wanted.reduce_only || (open.reduce_only && (open.close_position || open.position_side != PositionSide::both));
    const Trigger trigger = wanted.trigger == Trigger::by_side ? open.trigger : wanted.trigger;
    const auto rest_of = [](const auto& order) {
        return std::tie(order.side, order.type, order.stp, order.quote_qty, order.display_qty, order.stop_price,
                        order.trailing_delta, order.position_side, order.close_position, order.trigger_by);
    };
    return rest_of(wanted) == rest_of(open) && tif == open.tif && post_only == open.post_only &&
           reduce_only == open.reduce_only && trigger == open.trigger &&
           std::chrono::abs(wanted.expires_at - open.expires_at) < std::chrono::milliseconds{1};
}

}  // namespace

OrderNumber read_order_number(std::string_view text) noexcept { return OrderNumber{read_unsigned(text).value_or(0)}; }

RequestFault unknown_symbol(std::string_view symbol) {
    return {Reason::unknown_market, "there is no market " + quote(symbol)};
}

const Market* RequestReader::find_market(std::string_view symbol) noexcept {
    const Market* market = catalog_.market(last_market_);
    if (market == nullptr || market->name.view() != symbol) market = catalog_.market(symbol);
    if (market != nullptr) last_market_ = market->id;
    return market;
}

Fault RequestReader::check_account(std::string_view name) const {
    if (name.empty() || name == catalog_.account(account_)->name.view()) return std::nullopt;
    return RequestFault{Reason::unknown_account, fmt::format("the Account {} is not this key's", quote(name))};
}

Fault RequestReader::read_terms(const auto& fields, PlaceOrder& order) {
    const Market* const market = find_market(fields[tag::symbol]);
    if (market == nullptr) return unknown_symbol(fields[tag::symbol]);
    if (is_too_long(fields[tag::cl_ord_id])) return long_id();
    if (Fault fault = check_account(fields[tag::account])) return fault;
    if (fields[tag::side] == "7") return bad_terms("Side must be 1 or 2");

    const char kind = fields[tag::ord_type].front();
    order.account = account_;
    order.market = market->id;
    order.id = ClientId{fields[tag::cl_ord_id]};
    order.side = read_code<Side>(fields[tag::side]);
    order.type = kind == '1' || kind == '3' ? OrderType::market : OrderType::limit;
    order.tif = read_code<TimeInForce>(fields[tag::time_in_force]);
    order.price = read_optional<Ticks>(fields[tag::price], market->tick);
    order.qty = read_optional<Lots>(fields[tag::order_qty], market->lot);
    if (has_rare_terms(fields)) {
        if (Fault fault = read_rare_terms(fields, *market, catalog_, order)) return fault;
    }
    if ((kind >= '3') != (order.stop_price || order.trailing_delta))
        return bad_terms("OrdType 3 and 4 need StopPx or TrailingDelta, and no other takes them");
    return std::nullopt;
}

Fault RequestReader::read_order(const Message& message, Action& action) {
    PlaceOrder order;
    if (Fault fault = read_terms(message, order)) return fault;
    action = order;
    return std::nullopt;
}

Fault RequestReader::read_list(const Message& message, Action& action) {
    const std::vector<Fields> entries = message.fields().entries(tag::cl_ord_id);
    const bool is_pair = message[tag::contingency_type] == "1";
    if (entries.size() < 2 || entries.size() > (is_pair ? 2 : 3))
        return bad_terms("a list has two orders, or with ContingencyType 2 up to three");
    if (is_too_long(message[tag::list_id])) return long_id();
    std::array<PlaceOrder, 3> orders;
    for (std::size_t index = 0; index < entries.size(); ++index) {
        if (Fault fault = read_terms(entries[index], orders[index])) return fault;
    }
    const ClientId id{message[tag::list_id]};
    if (is_pair) {
        action = PlacePair{orders[0], orders[1], id};
    } else {
        action = PlaceList{orders[0], orders[1], entries.size() == 3 ? std::optional{orders[2]} : std::nullopt, id};
    }
    return std::nullopt;
}

Fault RequestReader::read_cancel(const Message& message, Action& action) {
    const std::string_view symbol = message[tag::symbol];
    const Market* const market = symbol.empty() ? nullptr : find_market(symbol);
    if (market == nullptr && !symbol.empty()) return unknown_symbol(symbol);
    if (is_too_long(message[tag::cl_ord_id]) || is_too_long(message[tag::orig_cl_ord_id])) return long_id();
    if (Fault fault = check_account(message[tag::account])) return fault;
    action = CancelOrder{account_,
                         ClientId{message[tag::orig_cl_ord_id]},
                         {read_order_number(message[tag::order_id]), market == nullptr ? MarketId::none : market->id},
                         ClientId{message[tag::cl_ord_id]}};
    return std::nullopt;
}

Fault RequestReader::read_mass_cancel(const Message& message, Action& action) {
    if (is_too_long(message[tag::cl_ord_id])) return long_id();
    CancelAll cancel{.account = account_, .request_id = ClientId{message[tag::cl_ord_id]}};
    if (message[tag::mass_cancel_request_type] == "1") {
        const Market* const market = find_market(message[tag::symbol]);
        if (market == nullptr) return unknown_symbol(message[tag::symbol]);
        cancel.market = market->id;
    }
    action = cancel;
    return std::nullopt;
}

Fault RequestReader::read_replace(const Message& message, const std::optional<Order>& open, Action& action) {
    PlaceOrder wanted;
    if (Fault fault = read_terms(message, wanted)) return fault;
    if (is_too_long(message[tag::orig_cl_ord_id])) return long_id();
    const ClientId old_id{message[tag::orig_cl_ord_id]};
    if (old_id == wanted.id) return RequestFault{Reason::duplicate_id, "a replace needs a new ClOrdID"};
    // To the core, an amend to zero would keep the old value.
    if (!wanted.qty && !wanted.close_position) return RequestFault{Reason::bad_qty, "a replace needs an OrderQty"};
    if (!wanted.price && wanted.type == OrderType::limit)
        return RequestFault{Reason::bad_price, "a replace needs a Price"};

    Condition only_if{read_order_number(message[tag::order_id]), wanted.market};
    if (!open || differs_only_in_price_or_qty(wanted, *open)) {
        action = AmendOrder{.account = account_,
                            .id = old_id,
                            .qty = wanted.qty,
                            .price = wanted.price,
                            .only_if = only_if,
                            .new_id = wanted.id};
        return std::nullopt;
    }
    if (open->other_leg != OrderNumber::none) return bad_terms("only the quantity of an order in a list can change");
    only_if.filled = Filled::not_at_all;
    action = ReplaceOrder{old_id, wanted, only_if};
    return std::nullopt;
}

}  // namespace pitside::fix

#include "pitside/protocol/binance/futures/terms.hpp"

#include <fmt/format.h>

#include "pitside/model/notation.hpp"

namespace pitside::binance::futures {
namespace {

/// A callback rate is in percent.
constexpr Decimal callback_step{1, 2};
constexpr Int128 least_callback = 10;
constexpr Int128 most_callback = 1000;

/// What to say of an amount that is zero, off its step, or too large.
struct StepFaults {
    Fault if_zero{};
    Fault off_step{};
    Fault too_large{};
};

template <class Counted>
Counted read_steps(Parameters& parameters, std::string_view name, Decimal step, StepFaults faults) {
    const auto value = parameters.decimal(name);
    if (!value) return {};
    const auto count = count_of<Counted>(*value, step);
    if (count > Counted{} && count != largest_of<Counted>) return count;
    parameters.refuse(failure_of(value->mantissa == 0        ? faults.if_zero
                                 : count > Counted{}         ? faults.too_large
                                 : value->scale > step.scale ? Fault::too_precise
                                                             : faults.off_step));
    return {};
}

Ticks read_ticks(Parameters& parameters, std::string_view name, const Listing& listing) {
    return read_steps<Ticks>(parameters, name, listing.market.tick,
                             {Fault::price_not_positive, Fault::price_off_step, Fault::price_too_high});
}

void forbid(Parameters& parameters, std::string_view name) {
    if (parameters.has(name)) parameters.refuse(failures::not_required(name));
}

Kind read_kind(Parameters& parameters) {
    return static_cast<Kind>(
        parameters.choice(parameters.required("type"), kind_words, -1116, "Invalid orderType.").value_or(0));
}

/// What orders and algo orders have in common, but for the quantity.
PlaceOrder read_shared_terms(Parameters& parameters, const Listing& listing, std::string_view id_name) {
    PlaceOrder order{.market = listing.market.id, .side = read_side(parameters)};
    order.id = parameters.client_id(id_name).value_or(ClientId{});
    order.stp = static_cast<SelfTradeMode>(parameters.choice("selfTradePreventionMode", stp_words).value_or(0));
    order.position_side = read_position_side(parameters);
    order.reduce_only = parameters.flag("reduceOnly").value_or(false);
    if (order.reduce_only && order.position_side != PositionSide::both) {
        parameters.refuse(failures::not_required("reduceonly"));
    }
    return order;
}

void read_limit(Parameters& parameters, const Listing& listing, PlaceOrder& order) {
    const std::size_t tif = parameters.choice("timeInForce", tif_words, -1115, "Invalid timeInForce.").value_or(0);
    order.post_only = tif == tif_words.size() - 1;
    if (!order.post_only) order.tif = static_cast<TimeInForce>(tif);
    if (order.tif == TimeInForce::gtd) {
        const Timestamp given = parameters.time(parameters.required("goodTillDate")).value_or(Timestamp{});
        order.expires_at = std::chrono::floor<std::chrono::seconds>(given);
    }
    order.price = read_limit_price(parameters, listing);
}

void read_trailing(Parameters& parameters, const Listing& listing, PlaceOrder& order) {
    order.stop_price = read_ticks(parameters, "activatePrice", listing);
    const auto rate = parameters.decimal(parameters.required("callbackRate"));
    const auto steps = count_steps(rate.value_or(Decimal{}), callback_step);
    if (!steps || *steps < least_callback || *steps > most_callback) {
        return parameters.refuse(failure_of(Fault::bad_callback_rate));
    }
    order.trailing_delta = {static_cast<std::int32_t>(*steps) * basis_point.count};
}

void read_closing(Parameters& parameters, Kind kind, const PlaceOrder& order) {
    if (kind != Kind::stop_market && kind != Kind::take_profit_market) {
        parameters.refuse(
            {-4136, fmt::format("Target strategy invalid for orderType {},closePosition true", word_for(kind))});
    }
    if (parameters.decimal("quantity").value_or(Decimal{}).mantissa != 0) {
        parameters.refuse({-4137, "Quantity must be zero with closePosition equals true"});
    }
    if (order.reduce_only) parameters.refuse(failures::not_required("reduceonly"));
}

/// Zero is no bound above.
std::optional<Failure> check_range(Decimal value, Decimal least, Decimal most, Fault below, Fault above) {
    if (is_less(value, least)) return failure_of(below);
    if (most.mantissa != 0 && is_less(most, value)) return failure_of(above);
    return std::nullopt;
}

std::optional<Failure> check_qty(const PlaceOrder& order, Decimal qty, const Filters& filters) {
    auto fault = check_range(qty, filters.min_qty, filters.max_qty, Fault::qty_too_small, Fault::qty_too_large);
    if (fault || order.type != OrderType::market) return fault;
    if (filters.market_step.mantissa != 0 && !count_steps(qty, filters.market_step)) {
        return failure_of(Fault::qty_off_step);
    }
    return check_range(qty, filters.min_market_qty, filters.max_market_qty, Fault::qty_too_small, Fault::qty_too_large);
}

}  // namespace

Side read_side(Parameters& parameters) {
    return static_cast<Side>(
        parameters.choice(parameters.required("side"), side_words, -1117, "Invalid side.").value_or(0));
}

PositionSide read_position_side(Parameters& parameters) {
    return static_cast<PositionSide>(
        parameters.choice("positionSide", position_side_words, -4060, "Invalid position side.").value_or(0));
}

Ticks read_limit_price(Parameters& parameters, const Listing& listing) {
    if (parameters.has("priceMatch") && parameters.peek("priceMatch") != "NONE") {
        parameters.refuse(failures::unsupported("parameter 'priceMatch'"));
    }
    return read_ticks(parameters, parameters.required("price"), listing);
}

Lots read_quantity(Parameters& parameters, const Listing& listing) {
    return read_steps<Lots>(parameters, parameters.required("quantity"), listing.market.lot,
                            {Fault::qty_not_positive, Fault::qty_off_step, Fault::qty_too_large});
}

PlaceOrder read_order(Parameters& parameters, const Listing& listing) {
    PlaceOrder order = read_shared_terms(parameters, listing, "newClientOrderId");
    const Kind kind = read_kind(parameters);
    if (kind > Kind::market) parameters.refuse(failure_of(Fault::needs_algo_route));
    order.qty = read_quantity(parameters, listing);
    forbid(parameters, "stopPrice");
    if (kind == Kind::limit) {
        if (parameters.peek(parameters.required("timeInForce")) == "RPI") {
            parameters.refuse(failures::unsupported("timeInForce RPI"));
        }
        read_limit(parameters, listing, order);
    } else {
        order.type = OrderType::market;
        forbid(parameters, "price");
        forbid(parameters, "timeInForce");
    }
    return order;
}

PlaceOrder read_algo_order(Parameters& parameters, const Listing& listing) {
    constexpr auto algo_types = std::to_array<std::string_view>({"CONDITIONAL"});
    parameters.choice(parameters.required("algoType"), algo_types);
    PlaceOrder order = read_shared_terms(parameters, listing, "clientAlgoId");
    const Kind kind = read_kind(parameters);
    if (kind <= Kind::market) parameters.refuse({-1116, "Invalid orderType."});
    if (parameters.flag("priceProtect").value_or(false)) {
        parameters.refuse(failures::unsupported("parameter 'priceProtect'"));
    }
    order.trigger_by = static_cast<TriggerBy>(parameters.choice("workingType", trigger_by_words).value_or(0));
    order.close_position = parameters.flag("closePosition").value_or(false);
    if (order.close_position) {
        read_closing(parameters, kind, order);
    } else {
        order.qty = read_quantity(parameters, listing);
    }
    if (kind == Kind::stop || kind == Kind::take_profit) {
        read_limit(parameters, listing, order);
    } else {
        order.type = OrderType::market;
    }
    if (kind == Kind::trailing) {
        read_trailing(parameters, listing, order);
    } else {
        order.stop_price = read_ticks(parameters, parameters.required("triggerPrice"), listing);
    }
    const bool rises = (order.side == Side::buy) == (kind == Kind::stop || kind == Kind::stop_market);
    if (order.stop_price) order.trigger = rises ? Trigger::at_or_above : Trigger::at_or_below;
    return order;
}

std::optional<Failure> check_terms(const PlaceOrder& order, const Listing& listing, const Filters& filters,
                                   Ticks mark) {
    for (const Ticks price : {order.price, order.stop_price}) {
        if (!price) continue;
        auto fault = check_range(listing.decimal(price), filters.min_price, filters.max_price, Fault::price_too_low,
                                 Fault::price_too_high);
        if (fault) return fault;
    }
    if (order.close_position) return std::nullopt;
    const Decimal qty = listing.decimal(order.qty);
    if (auto fault = check_qty(order, qty, filters)) return fault;
    const Ticks price = order.price ? order.price : order.stop_price ? order.stop_price : mark;
    if (price && !only_reduces(order) && is_less(product_of(listing.decimal(price), qty), filters.min_notional)) {
        return notional_too_small(filters.min_notional);
    }
    return std::nullopt;
}

}  // namespace pitside::binance::futures

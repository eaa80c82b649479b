#include "pitside/trader/orders/risk/limits.hpp"

namespace pitside::trader {
namespace {

/// So that no sum of live orders can overflow.
constexpr Lots largest_qty{INT64_MAX / (8 * OrderStore::max_live)};

bool is_sound(const NewOrder& order, const Instrument& instrument) noexcept {
    const bool stays = order.tif == TimeInForce::gtc;
    const bool takes = order.tif == TimeInForce::ioc || order.tif == TimeInForce::fok;
    const bool for_contract = order.reduce_only || order.trigger_by != TriggerBy::last;
    const bool stop_fits = order.stop_price > Ticks{} && instrument.takes_stops && is_known(order.trigger_by);
    return order.price > Ticks{} && order.qty > Lots{} && order.qty <= largest_qty && is_known(order.side) &&
           is_known(order.type) && (stays || (takes && !order.post_only)) && (!order.stop_price || stop_fits) &&
           (!for_contract || instrument.is_contract());
}

}  // namespace

std::optional<Refusal> broken_limit(const NewOrder& order, const Instrument& instrument, const MarketLimits& limits,
                                    Lots position, const Exposure& exposure) noexcept {
    if (!instrument.tradable || !is_sound(order, instrument)) return Refusal::bad_order;
    if (beyond(instrument.to_double(order.qty), limits.max_order_qty)) return Refusal::order_qty;
    const double notional = instrument.notional(order.price, order.qty);
    if (beyond(notional, limits.max_order_notional)) return Refusal::order_notional;

    const Lots held = order.side == Side::buy ? position : -position;
    const Lots worst = held + exposure.by_side[static_cast<std::size_t>(order.side)] + order.qty;
    if (!order.reduce_only && beyond(instrument.to_double(worst), limits.max_position)) return Refusal::position;
    if (limits.max_open_notional == 0) return std::nullopt;
    const double open = instrument.kind == InstrumentKind::inverse
                            ? instrument.notional(order.price, exposure.by_side[0] + exposure.by_side[1])
                            : static_cast<double>(exposure.value) * instrument.notional(Ticks{1}, Lots{1});
    return beyond(open + notional, limits.max_open_notional) ? std::optional{Refusal::open_notional} : std::nullopt;
}

}  // namespace pitside::trader

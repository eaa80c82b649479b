#include "pitside/venue/gateway/binance/methods/target.hpp"

namespace pitside::venue::binance_gateway {

void Target::resolve(Call& call, MarketId market, binance::Attempt attempt,
                     Callback<void(Call&, const Result<CancelOrder, Failure>&)> next) const {
    const Condition condition{name.number.value_or(OrderNumber::none), market, filled};
    if (!name.number) return next(call, CancelOrder{call.account(), *name.id, condition});
    const auto look = [id = name.id, condition, attempt, next = std::move(next)](Call& current) {
        const auto order = current.open_order(condition.number);
        if (!order) return next(current, current.failure_of(Reason::unknown_order, attempt));
        if (id && *id != order->id) return next(current, failures::wrong_client_id());
        next(current, CancelOrder{order->account, order->id, condition});
    };
    // An order that is unknown here may have been placed through another node.
    call.open_order(*name.number) ? look(call) : after_read_barrier(call, look);
}

Filled read_restriction(Parameters& parameters, std::string_view name) {
    constexpr auto words = std::to_array<std::string_view>({"ONLY_NEW", "ONLY_PARTIALLY_FILLED"});
    const auto chosen = parameters.choice(name, words, -1145, RecycledString{"Invalid "}.append(name));
    return !chosen ? Filled::any : *chosen == 0 ? Filled::not_at_all : Filled::in_part;
}

}  // namespace pitside::venue::binance_gateway

#pragma once

#include "pitside/model/command.hpp"
#include "pitside/protocol/binance/failure.hpp"
#include "pitside/protocol/binance/listing.hpp"

// USD-M's errors, which have other codes and words than spot's.
namespace pitside::binance::futures {

[[nodiscard]] Failure failure_of(Reason reason, Attempt attempt);

/// The same for an order with these terms, where they tell more. `mark` is its market's.
[[nodiscard]] Failure failure_of(Reason reason, const PlaceOrder& order, const Listing& listing, Ticks mark);

/// The way back, for a client. It is `none` for an error that is not about the order.
[[nodiscard]] Reason reason_of(int code) noexcept;

/// Each is its error code.
enum class Fault : std::int16_t {
    too_precise = -1111,
    bad_callback_rate = -2007,
    too_many_orders = -2025,
    price_not_positive = -4001,
    price_too_high = -4002,
    qty_not_positive = -4003,
    qty_too_small = -4004,
    qty_too_large = -4005,
    price_too_low = -4013,
    price_off_step = -4014,
    qty_off_step = -4023,
    too_many_stops = -4045,
    wrong_position_side = -4061,
    needs_algo_route = -4120,
    no_position_to_close = -4509,
    nothing_to_modify = -5027,
};

[[nodiscard]] Failure failure_of(Fault fault);
[[nodiscard]] Failure notional_too_small(Decimal least);

}  // namespace pitside::binance::futures

#include "pitside/protocol/binance/futures/failures.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "pitside/model/notation.hpp"

namespace pitside::binance::futures {
namespace {

struct Wording {
    int code = 0;
    Reason reason{};
    std::string_view message;
};

/// The first of a reason is the one that stands for it.
constexpr auto wordings = std::to_array<Wording>({
    {-2019, Reason::insufficient_margin, "Margin is insufficient."},
    {-2011, Reason::unknown_order, "Unknown order sent."},
    {-2011, Reason::condition_unmet, "Unknown order sent."},
    {-2013, Reason::unknown_order, "Order does not exist."},
    {-2018, Reason::insufficient_funds, "Balance is insufficient."},
    {-2021, Reason::would_trigger, "Order would immediately trigger."},
    {-2022, Reason::would_not_reduce, "ReduceOnly Order is rejected."},
    {-2025, Reason::too_many_orders, "Reach max open order limit."},
    {-2025, Reason::at_capacity, "Reach max open order limit."},
    {-2027, Reason::leverage_cap, "Exceeded the maximum allowable position at current leverage."},
    {-4116, Reason::duplicate_id, "ClientOrderId is duplicated."},
    {-4140, Reason::cancel_only, "Invalid symbol status for opening position."},
    {-4140, Reason::stale_mark, "Invalid symbol status for opening position."},
    {-4140, Reason::no_mark, "Invalid symbol status for opening position."},
    {-4141, Reason::halted, "Symbol is closed."},
    {-4141, Reason::delisted, "Symbol is closed."},
    {-5022, Reason::would_take,
     "Due to the order could not be executed as maker, the Post Only order will be rejected. The order will not be "
     "recorded in the order history"},
    {-5027, Reason::same_qty, "No need to modify the order."},
    {-1121, Reason::unknown_market, "Invalid symbol."},
    {-1130, Reason::bad_expiry, "Data sent for parameter 'goodTillDate' is not valid."},
    {-4014, Reason::bad_price, "Price not increased by tick size."},
    {-4023, Reason::bad_qty, "Qty not increased by step size."},
    {-4005, Reason::qty_limit, "Quantity greater than max quantity."},
    {-4005, Reason::too_large, "Quantity greater than max quantity."},
    {-4004, Reason::qty_limit, "Quantity less than min quantity."},
    {-4003, Reason::bad_qty, "Quantity less than or equal to zero."},
    {-4001, Reason::bad_price, "Price less than 0."},
    {-4002, Reason::bad_price, "Price greater than max price."},
    {-4013, Reason::bad_price, "Price less than min price."},
    {-1111, Reason::bad_price, "Precision is over the maximum defined for this asset."},
    {-4045, Reason::too_many_orders, "Reach max stop order limit."},
    {-4509, Reason::would_not_reduce,
     "Time in Force (TIF) GTE can only be used with open positions. Please ensure that positions are available."},
    {-4061, Reason::bad_terms, "Order's position side does not match user's setting."},
    {-2007, Reason::bad_terms, "Invalid callBack rate."},
    {-4120, Reason::bad_terms,
     "Order type not supported for this endpoint. Please use the Algo Order API endpoints instead."},
});

constexpr int above_band = -4016;
constexpr int below_band = -4024;
constexpr int below_least_notional = -4164;

Failure worded(const Wording& wording) { return {wording.code, std::string{wording.message}, 400, {}, wording.reason}; }

Failure outside_band(const PlaceOrder& order, const Listing& listing, Ticks mark) {
    const Int128 band = Int128{mark.count} * listing.market.price_band.count / 1'000'000;
    const Ticks reach{std::max<std::int64_t>(static_cast<std::int64_t>(band), 1)};
    const bool buys = order.side == Side::buy;
    return {buys ? above_band : below_band, fmt::format("Limit price can't be {} than {}.", buys ? "higher" : "lower",
                                                        to_string(buys ? mark + reach : mark - reach, listing.market))};
}

}  // namespace

Failure failure_of(Reason reason, Attempt attempt) {
    if (reason == Reason::unknown_order && attempt == Attempt::amend) return failures::no_such_order();
    const auto* const found = std::ranges::find(wordings, reason, &Wording::reason);
    if (found != wordings.end() && reason != Reason::bad_terms) return worded(*found);
    if (reason == Reason::unknown_key) return failures::rejected_key();
    return {static_cast<int>(attempt == Attempt::cancel ? attempt : Attempt::place),
            fmt::format("Rejected as {}.", to_string(reason)),
            400,
            {},
            reason};
}

Failure failure_of(Reason reason, const PlaceOrder& order, const Listing& listing, Ticks mark) {
    const Market& market = listing.market;
    if (reason == Reason::outside_band) return outside_band(order, listing, mark);
    if (reason == Reason::qty_limit && order.qty < market.min_qty) return failure_of(Fault::qty_too_small);
    if (reason == Reason::would_not_reduce && order.close_position) return failure_of(Fault::no_position_to_close);
    // The codec has refused all other terms that do not go together.
    if (reason == Reason::bad_terms) return failure_of(Fault::wrong_position_side);
    if (reason != Reason::notional_limit) return futures::failure_of(reason, Attempt::place);
    const Units value = listing.valuation().quote(order.price ? order.price : mark, order.qty);
    return market.max_notional && value > market.max_notional
               ? failure_of(Fault::qty_too_large)
               : notional_too_small({market.min_notional.count, listing.quote.decimals});
}

Reason reason_of(int code) noexcept {
    if (code == above_band || code == below_band) return Reason::outside_band;
    if (code == below_least_notional) return Reason::notional_limit;
    const auto* const found = std::ranges::find(wordings, code, &Wording::code);
    return found == wordings.end() ? Reason::none : found->reason;
}

Failure failure_of(Fault fault) {
    return worded(*std::ranges::find(wordings, static_cast<int>(fault), &Wording::code));
}

Failure notional_too_small(Decimal least) {
    return {
        below_least_notional,
        fmt::format("Order's notional must be no smaller than {} (unless you choose reduce only).", to_string(least))};
}

}  // namespace pitside::binance::futures

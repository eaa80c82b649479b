#include "pitside/protocol/binance/failure.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace pitside::binance {
namespace {

struct Wording {
    Reason reason;
    std::string_view message;
    /// Zero for the code of the attempt.
    int code = 0;
};

constexpr auto wordings = std::to_array<Wording>({
    {Reason::insufficient_funds, "Account has insufficient balance for requested action."},
    {Reason::duplicate_id, "Duplicate order sent."},
    {Reason::unknown_order, "Unknown order sent."},
    {Reason::would_take, "Order would immediately match and take."},
    {Reason::would_trigger, "Order would trigger immediately."},
    {Reason::halted, "Market is closed."},
    {Reason::cancel_only, "Market is closed."},
    {Reason::uncrossing, "Market is closed."},
    {Reason::delisted, "Market is closed."},
    {Reason::in_auction, "Unsupported order combination"},
    {Reason::account_frozen, "This account may not place or cancel orders."},
    {Reason::cannot_trade, "This action is disabled on this account."},
    {Reason::condition_unmet, "Order was not canceled due to cancel restrictions."},
    {Reason::not_smaller, "Order amend (quantity increase) is not supported."},
    {Reason::same_qty, "The requested action would change no state; rejecting"},
    {Reason::search_limit, "Too many orders of this account have searched deep into the book without trading."},
    {Reason::bad_terms, "Unsupported order combination"},
    {Reason::unknown_market, "Invalid symbol.", -1121},
    {Reason::bad_expiry, "Data sent for parameter 'goodTillDate' is not valid.", -1130},
    {Reason::bad_price, "Filter failure: PRICE_FILTER", -1013},
    {Reason::bad_qty, "Filter failure: LOT_SIZE", -1013},
    {Reason::qty_limit, "Filter failure: LOT_SIZE", -1013},
    {Reason::notional_limit, "Filter failure: NOTIONAL", -1013},
    {Reason::too_large, "Filter failure: NOTIONAL", -1013},
    {Reason::outside_band, "Filter failure: PERCENT_PRICE", -1013},
    {Reason::too_many_orders, "Filter failure: MAX_NUM_ORDERS", -1013},
    {Reason::open_notional_limit, "Filter failure: MAX_POSITION", -1013},
    {Reason::qty_limit, "Filter failure: MARKET_LOT_SIZE", -1013},
    {Reason::notional_limit, "Filter failure: MIN_NOTIONAL", -1013},
    {Reason::outside_band, "Filter failure: PERCENT_PRICE_BY_SIDE", -1013},
    {Reason::at_capacity, "Filter failure: EXCHANGE_MAX_NUM_ORDERS", -1013},
});

}  // namespace

void Failure::write(JsonWriter& json) const {
    json.begin_object().field("code", code).field("msg", message);
    if (!data.empty()) json.key("data").literal(data);
    json.end_object();
}

namespace failures {

Failure fate_unknown() {
    return {-1007, "Timeout waiting for response from backend server. Send status unknown; execution status unknown.",
            504};
}

Failure busy() {
    return {-1008, "Server is currently overloaded with other requests. Please try again in a few minutes.", 503};
}

Failure unavailable(std::string_view cause) {
    Failure failure{-1001, "Internal error; unable to process your request. Please try again.", 503};
    JsonWriter{failure.data}.begin_object().field("cause", cause).end_object();
    return failure;
}

Failure unsupported(std::string_view what, int status) {
    return {-1020, fmt::format("This operation is not supported: {}.", what), status};
}

Failure malformed_key() { return {-2014, "API-key format invalid.", 401}; }
Failure rejected_key() { return {-2015, "Invalid API-key, IP, or permissions for action.", 401}; }
Failure bad_signature() { return {-1022, "Signature for this request is not valid."}; }

Failure missing(std::string_view parameter) {
    return {-1102, fmt::format("Mandatory parameter '{}' was not sent, was empty/null, or malformed.", parameter)};
}

Failure missing_both(std::string_view one, std::string_view other) {
    return {-1102, fmt::format("Param '{}' or '{}' must be sent, but both were empty/null!", one, other)};
}

Failure illegal(std::string_view parameter, std::string_view legal_range) {
    return {-1100,
            fmt::format("Illegal characters found in parameter '{}'; legal range is '{}'.", parameter, legal_range)};
}

Failure invalid(std::string_view parameter) {
    return {-1130, fmt::format("Data sent for parameter '{}' is not valid.", parameter)};
}

Failure not_required(std::string_view parameter) {
    return {-1106, fmt::format("Parameter '{}' sent when not required.", parameter)};
}

Failure bad_combination() { return {-1128, "Combination of optional parameters invalid."}; }
Failure filter(std::string_view name) { return {-1013, fmt::format("Filter failure: {}", name)}; }
Failure no_such_order() { return {-2013, "Order does not exist."}; }
Failure wrong_client_id() { return {-2039, "Client order ID is not correct for this order ID."}; }
Failure no_such_listen_key() { return {-1125, "This listenKey does not exist."}; }

}  // namespace failures

Failure failure_of(Reason reason, Attempt attempt) {
    if (reason == Reason::unknown_key) return failures::rejected_key();
    const auto* const found = std::ranges::find(wordings, reason, &Wording::reason);
    const int code = static_cast<int>(attempt);
    if (found == wordings.end()) return {code, fmt::format("Rejected as {}.", to_string(reason)), 400, {}, reason};
    return {found->code == 0 ? code : found->code, std::string{found->message}, 400, {}, reason};
}

Reason reason_of(std::string_view message) noexcept {
    const auto* const found = std::ranges::find(wordings, message, &Wording::message);
    return found == wordings.end() ? Reason::none : found->reason;
}

}  // namespace pitside::binance

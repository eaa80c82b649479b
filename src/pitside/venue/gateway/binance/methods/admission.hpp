#pragma once

#include <span>

#include "pitside/venue/gateway/binance/call.hpp"

// What keeps an order from even reaching the journal: its market's limits, and Binance's filters. If one of these gives
// false, the call has failed.
namespace pitside::venue::binance_gateway {

/// For one new order, or for those of the list with that id.
[[nodiscard]] bool passes_filters(Call& call, const Listing& listing, std::span<const PlaceOrder> orders,
                                  const ClientId& list_id = {});

/// By the filters on what an account may have open. Orders that pass count until the call has had its answer.
[[nodiscard]] std::optional<Failure> check_open_counts(Call& call, const Listing& listing,
                                                       std::span<const PlaceOrder> orders);

/// For an open order and the terms that an amend would give it.
[[nodiscard]] bool amend_passes_filters(Call& call, const Listing& listing, const Order& order,
                                        const PlaceOrder& amended, bool keeps_priority);

}  // namespace pitside::venue::binance_gateway

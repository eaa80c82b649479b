#pragma once

#include <span>
#include <string>
#include <vector>

#include "pitside/venue/core/core.hpp"

namespace pitside::test {

// Every field, as bytes that can be compared.
[[nodiscard]] std::string encoded(std::span<const Event> events);
[[nodiscard]] std::string encoded(std::span<const Order> orders);
[[nodiscard]] std::string encoded(std::span<const Balance> balances);

/// Such as "accepted b; trade s b 5@100; filled s; expired b", where a trade names its maker first. Only orders' events
/// and rejections are shown.
[[nodiscard]] std::string brief(std::span<const Event> events);

[[nodiscard]] std::vector<Event> events_of(venue::Core& core, std::span<const Command> commands);
[[nodiscard]] std::vector<Balance> balances_of(const venue::Core& core, AccountId account);
[[nodiscard]] std::string saved(const venue::Core& core);

/// Of an account or a market.
[[nodiscard]] std::vector<Order> orders_of(const venue::Core& core, auto id) {
    std::vector<Order> orders;
    core.visit_orders(id, [&](const Order& order) { orders.push_back(order); });
    return orders;
}

}  // namespace pitside::test

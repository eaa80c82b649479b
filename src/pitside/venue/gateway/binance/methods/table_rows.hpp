#pragma once

#include <charconv>
#include <tuple>

#include "pitside/venue/gateway/binance/context.hpp"

// What the rows of both tables of methods are made of.
namespace pitside::venue::binance_gateway {

template <std::uint32_t Weight>
std::uint32_t always(const Parameters&) {
    return Weight;
}

template <std::uint32_t One, std::uint32_t Many>
std::uint32_t by_symbol(const Parameters& parameters) {
    return parameters.has("symbol") ? One : Many;
}

/// The parameter `limit`, for a weight. It is zero if that is no number.
[[nodiscard]] inline std::uint64_t peek_limit(const Parameters& parameters) noexcept {
    const std::string_view text = parameters.peek("limit");
    std::uint64_t limit = 0;
    std::from_chars(text.data(), text.data() + text.size(), limit);
    return limit;
}

template <class... Parts>
void run_with_parts(void (*method)(Call&, Parts&...), Call& call, Context& context) {
    Product& product = context.product(call.dialect());
    [[maybe_unused]] const std::tuple parts{
        &product.limits,     &product.listen_keys,        &context.ids,
        &context.countdowns, &context.services.transfers, &context.services.client_clock};
    method(call, *std::get<Parts*>(parts)...);
}

template <auto Function>
void run(Call& call, Context& context) {
    run_with_parts(Function, call, context);
}

}  // namespace pitside::venue::binance_gateway

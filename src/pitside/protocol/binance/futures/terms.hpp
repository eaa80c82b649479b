#pragma once

#include "pitside/protocol/binance/futures/failures.hpp"
#include "pitside/protocol/binance/terms.hpp"

// An order's terms in USD-M's words.
namespace pitside::binance::futures {

/// USD-M's `type`. All but the first two are algo orders.
enum class Kind : std::uint8_t { limit, market, stop, stop_market, take_profit, take_profit_market, trailing };

// Each is in the order of its enum.
inline constexpr auto kind_words = std::to_array<std::string_view>(
    {"LIMIT", "MARKET", "STOP", "STOP_MARKET", "TAKE_PROFIT", "TAKE_PROFIT_MARKET", "TRAILING_STOP_MARKET"});
inline constexpr auto position_side_words = std::to_array<std::string_view>({"BOTH", "LONG", "SHORT"});
inline constexpr auto trigger_by_words = std::to_array<std::string_view>({"CONTRACT_PRICE", "MARK_PRICE"});
inline constexpr auto margin_mode_words = std::to_array<std::string_view>({"CROSSED", "ISOLATED"});
/// The last is for a post-only order.
inline constexpr auto tif_words = std::to_array<std::string_view>({"GTC", "IOC", "FOK", "GTD", "GTX"});

using binance::word_for;
[[nodiscard]] constexpr std::string_view word_for(Kind kind) { return kind_words[static_cast<std::size_t>(kind)]; }

[[nodiscard]] constexpr std::string_view word_for(PositionSide side) {
    return position_side_words[static_cast<std::size_t>(side)];
}

[[nodiscard]] constexpr std::string_view word_for(TriggerBy price) {
    return trigger_by_words[static_cast<std::size_t>(price)];
}

[[nodiscard]] constexpr std::string_view word_for(MarginMode mode) {
    return margin_mode_words[static_cast<std::size_t>(mode)];
}

// These take an `Order` or a `PlaceOrder`.

[[nodiscard]] constexpr bool is_algo(const auto& order) noexcept { return order.stop_price || order.trailing_delta; }

[[nodiscard]] constexpr Kind kind_of(const auto& order) noexcept {
    if (order.trailing_delta) return Kind::trailing;
    switch (binance::kind_of(order)) {
    case binance::Kind::market: return Kind::market;
    case binance::Kind::stop_loss: return Kind::stop_market;
    case binance::Kind::stop_loss_limit: return Kind::stop;
    case binance::Kind::take_profit: return Kind::take_profit_market;
    case binance::Kind::take_profit_limit: return Kind::take_profit;
    default: return Kind::limit;
    }
}

[[nodiscard]] constexpr std::string_view tif_of(const auto& order) noexcept {
    if (order.post_only) return tif_words.back();
    return word_for(order.type == OrderType::market ? TimeInForce::gtc : order.tif);
}

/// In hedge mode, its side alone may say so.
[[nodiscard]] constexpr bool only_reduces(const auto& order) noexcept {
    const PositionSide closed = order.side == Side::sell ? PositionSide::long_side : PositionSide::short_side;
    return order.reduce_only || order.close_position || order.position_side == closed;
}

// These leave the account to the caller, and an id that was not sent empty. A fault is kept in the parameters.
[[nodiscard]] PlaceOrder read_order(Parameters& parameters, const Listing& listing);
[[nodiscard]] PlaceOrder read_algo_order(Parameters& parameters, const Listing& listing);

[[nodiscard]] Side read_side(Parameters& parameters);
[[nodiscard]] PositionSide read_position_side(Parameters& parameters);
/// Each is required.
[[nodiscard]] Ticks read_limit_price(Parameters& parameters, const Listing& listing);
[[nodiscard]] Lots read_quantity(Parameters& parameters, const Listing& listing);

/// By the filters that look at no other order. An order with no price of its own is valued at the mark.
[[nodiscard]] std::optional<Failure> check_terms(const PlaceOrder& order, const Listing& listing,
                                                 const Filters& filters, Ticks mark);

}  // namespace pitside::binance::futures

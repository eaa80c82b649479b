#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "pitside/base/text.hpp"

// The values of these enums are stored and sent: add new ones at the end. The first value is the default.
namespace pitside {

enum class Side : std::uint8_t { buy, sell };
enum class OrderType : std::uint8_t { limit, market };
enum class TimeInForce : std::uint8_t { gtc, ioc, fok, gtd };
enum class SelfTradeMode : std::uint8_t { expire_maker, expire_taker, expire_both, decrement, none };
enum class Trigger : std::uint8_t { by_side, at_or_above, at_or_below };
enum class CloseReason : std::uint8_t { filled, canceled, expired, self_trade };
enum class MarketState : std::uint8_t { trading, cancel_only, halted, auction, delisted };
enum class Filled : std::uint8_t { any, not_at_all, in_part };

/// Each of the first three includes the ones before it. `index` may read, and post index prices.
enum class Rights : std::uint8_t { read, trade, admin, index };

enum class MarketKind : std::uint8_t { spot, perpetual };
/// Which of an account's positions in a perpetual market: its only one, or in hedge mode one of two.
enum class PositionSide : std::uint8_t { both, long_side, short_side };
enum class PositionMode : std::uint8_t { one_way, hedge };
enum class MarginMode : std::uint8_t { cross, isolated };
/// The price that a stop watches.
enum class TriggerBy : std::uint8_t { last, mark };
/// Where funds are kept. `margin` is an isolated position's, and `insurance` the shard's fund.
enum class Wallet : std::uint8_t { spot, futures, margin, insurance };

// The word for each value, in scripts and JSON.
constexpr auto words_of(Side) { return std::to_array<std::string_view>({"buy", "sell"}); }
constexpr auto words_of(OrderType) { return std::to_array<std::string_view>({"limit", "market"}); }
constexpr auto words_of(TimeInForce) { return std::to_array<std::string_view>({"gtc", "ioc", "fok", "gtd"}); }
constexpr auto words_of(SelfTradeMode) {
    return std::to_array<std::string_view>({"expire_maker", "expire_taker", "expire_both", "decrement", "none"});
}
constexpr auto words_of(Trigger) { return std::to_array<std::string_view>({"by_side", "at_or_above", "at_or_below"}); }
constexpr auto words_of(CloseReason) {
    return std::to_array<std::string_view>({"filled", "canceled", "expired", "self_trade"});
}
constexpr auto words_of(MarketState) {
    return std::to_array<std::string_view>({"trading", "cancel_only", "halted", "auction", "delisted"});
}
constexpr auto words_of(Filled) { return std::to_array<std::string_view>({"any", "not_at_all", "in_part"}); }
constexpr auto words_of(Rights) { return std::to_array<std::string_view>({"read", "trade", "admin", "index"}); }
constexpr auto words_of(MarketKind) { return std::to_array<std::string_view>({"spot", "perpetual"}); }
constexpr auto words_of(PositionSide) { return std::to_array<std::string_view>({"both", "long", "short"}); }
constexpr auto words_of(PositionMode) { return std::to_array<std::string_view>({"one_way", "hedge"}); }
constexpr auto words_of(MarginMode) { return std::to_array<std::string_view>({"cross", "isolated"}); }
constexpr auto words_of(TriggerBy) { return std::to_array<std::string_view>({"last", "mark"}); }
constexpr auto words_of(Wallet) { return std::to_array<std::string_view>({"spot", "futures", "margin", "insurance"}); }

template <class Enum>
concept Keyword = requires(Enum value) { words_of(value); };

/// False for a value that this release has no word for.
template <Keyword Enum>
[[nodiscard]] constexpr bool is_known(Enum value) noexcept {
    return static_cast<std::size_t>(value) < words_of(value).size();
}

template <Keyword Enum>
[[nodiscard]] std::string_view to_string(Enum value) noexcept {
    static constexpr auto words = words_of(Enum{});
    return is_known(value) ? words[static_cast<std::size_t>(value)] : "unknown";
}

/// Takes any letter case.
template <Keyword Enum>
[[nodiscard]] std::optional<Enum> parse_keyword(std::string_view text) noexcept {
    static constexpr auto words = words_of(Enum{});
    for (std::size_t index = 0; index < words.size(); ++index) {
        if (equal_ignoring_case(text, words[index])) return static_cast<Enum>(index);
    }
    return std::nullopt;
}

[[nodiscard]] constexpr bool may_trade(Rights rights) noexcept {
    return rights == Rights::trade || rights == Rights::admin;
}

[[nodiscard]] constexpr Side opposite(Side side) noexcept { return side == Side::buy ? Side::sell : Side::buy; }

}  // namespace pitside

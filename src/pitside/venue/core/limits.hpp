#pragma once

#include <cstddef>
#include <cstdint>

#include "pitside/base/time.hpp"
#include "pitside/model/amounts.hpp"

// These decide outcomes, so a change to any of them needs a new version of the rules.
namespace pitside::venue::core {

/// Of an asset's supply, and so of any balance; and of an order's quantity or value.
constexpr Units max_units{(Int128{1} << 100) - 1};

// The largest value of each type stands for one that did not fit.
constexpr Ticks max_ticks{INT64_MAX - 1};
constexpr Lots max_lots{INT64_MAX - 1};

/// An order that has traded this much cannot be sent in again, so that its total cannot overflow.
constexpr Units max_quote_filled{Int128{1} << 120};

constexpr Rate whole_rate{1'000'000};
constexpr int max_decimals = 18;
constexpr std::int64_t max_slices = 100;

constexpr std::size_t max_assets = 65'536;
constexpr std::size_t max_keys = 1'000'000;
constexpr std::size_t remembered_outcomes = 4096;
constexpr std::size_t remembered_references = 1'000'000;
constexpr std::size_t remembered_transfers = 100'000;
/// No count reaches it, and none that is made to skip to it can overflow.
constexpr std::uint64_t max_transfer_number = std::uint64_t{1} << 62;
/// From one shard to one other.
constexpr std::size_t max_unsettled_transfers = 10'000;

// What a perpetual market has unless it is given another, and the most that it may be given.
constexpr Rate default_price_band{50'000};
constexpr Rate default_liquidation_fee{12'500};
constexpr Rate default_maintenance{25'000};
constexpr std::uint32_t default_leverage = 20;
constexpr std::uint32_t highest_leverage = 10'000;
constexpr std::uint32_t default_funding_interval = 8 * 3600;
constexpr std::uint32_t default_index_timeout = 10;
constexpr std::uint32_t longest_interval = 24 * 3600;
constexpr FineRate whole_fine_rate{100'000'000};
constexpr FineRate max_funding_rate{10'000'000};
/// Of a futures wallet, a margin or a cost, which losses and profits can take past `max_units`.
constexpr Units max_futures_units{Int128{1} << 115};

// What a market with a `volatility_limit` has unless it is given another, in seconds, and the longest window.
constexpr std::uint32_t default_volatility_window = 60;
constexpr std::uint32_t default_volatility_call = 120;
constexpr std::uint32_t longest_volatility_window = 3600;

constexpr std::size_t max_fee_tiers = 1000;
/// Of an account or a tier: the markets in which it has rates of their own.
constexpr std::size_t max_fee_rules = 1000;
/// Of one market.
constexpr std::size_t max_busts = 1'000'000;

/// The last time that there is stands for any later one.
[[nodiscard]] constexpr Timestamp seconds_after(Timestamp time, std::uint32_t seconds) noexcept {
    return time + std::min<Duration>(std::chrono::seconds{seconds}, Timestamp::max() - time);
}

/// What `SetCapacity` changes.
struct Capacity {
    std::uint32_t orders = 10'000'000;
    std::uint32_t accounts = 1'000'000;
    std::uint32_t markets = 10'000;
    std::uint32_t sessions = 65'536;

    std::uint32_t account_orders = 0;
    std::uint32_t cancel_slice = 0;
    std::uint32_t search_rate = 0;
    /// Whether any of those three has ever been given.
    bool has_shares = false;

    [[nodiscard]] std::size_t orders_in_a_slice() const noexcept { return cancel_slice != 0 ? cancel_slice : SIZE_MAX; }
};

/// A search of the book through no more prices and orders than this never counts against `search_rate`.
constexpr std::uint64_t free_search_steps = 256;

/// With no more orders than this, a sum of their values fits in 127 bits.
constexpr std::uint32_t max_order_capacity = 1U << 26;

}  // namespace pitside::venue::core

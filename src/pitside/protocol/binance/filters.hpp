#pragma once

#include <optional>
#include <span>

#include "pitside/base/json_writer.hpp"
#include "pitside/base/result.hpp"
#include "pitside/model/command.hpp"
#include "pitside/protocol/binance/failure.hpp"
#include "pitside/protocol/binance/listing.hpp"
#include "pitside/protocol/json/json.hpp"

// Binance's filters.md: reading filters, showing them, and checking orders against them.
namespace pitside::binance {

/// Takes one entry of `filters`, `exchangeFilters` or `rateLimits` in. It is false for one of an unknown type.
[[nodiscard]] Result<bool> read_filter(Json entry, Filters& filters);

/// Clients want every bound to be a number that their own types hold, so this is shown for none.
inline constexpr Decimal shown_for_no_bound{9'000'000'000};

/// All that an order must meet: the filters, which may be null, the market's own limits, and the core's.
[[nodiscard]] Filters with_own_limits(const Listing& listing, const Filters* given) noexcept;

// The arrays. A market's show its own limits too, where those are the tighter ones.
void write_market_filters(JsonWriter& json, const Listing& listing, const Filters* filters);
void write_venue_filters(JsonWriter& json, const Filters* filters);

/// The average prices that two of the filters go by. Zero, before a market's first trade, lets any order pass.
struct AveragePrices {
    Decimal for_band;
    Decimal for_notional;
};

/// By the filters that look at no other order.
[[nodiscard]] std::optional<Failure> check_terms(const PlaceOrder& order, const Listing& listing,
                                                 const Filters& filters, const AveragePrices& averages);

/// What an account has open, or is about to.
struct OrderTally {
    std::uint64_t orders = 0;
    std::uint64_t stops = 0;
    std::uint64_t icebergs = 0;
    std::uint64_t lists = 0;

    /// Of an `Order` or a `PlaceOrder`. The caller counts lists.
    void add(const auto& order) noexcept {
        ++orders;
        stops += order.stop_price || order.trailing_delta ? 1 : 0;
        icebergs += order.display_qty ? 1 : 0;
    }
};

/// Whether checking these new orders takes more than the number of the open ones.
[[nodiscard]] bool needs_whole_tally(const OrderTally& added, const Filters& filters) noexcept;

/// `prefix` begins the name of a filter that fails.
[[nodiscard]] std::optional<Failure> check_tally(const OrderTally& open, const OrderTally& added,
                                                 const Filters& filters, std::string_view prefix);

}  // namespace pitside::binance

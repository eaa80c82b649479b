#pragma once

#include "pitside/base/time.hpp"
#include "pitside/model/amounts.hpp"
#include "pitside/model/fields.hpp"
#include "pitside/model/ids.hpp"
#include "pitside/model/terms.hpp"

namespace pitside {

struct Asset {
    AssetId id{};
    Symbol name;
    std::uint8_t decimals = 0;

    PITSIDE_FIELDS(id, name, decimals)
};

struct Market {
    MarketId id{};
    Symbol name;
    AssetId base{};
    AssetId quote{};
    Decimal tick;
    Decimal lot;
    Rate maker_fee;
    Rate taker_fee;
    MarketState state{};

    // Risk limits. Zero is no limit.
    Lots min_qty;
    Lots max_qty;
    Units min_notional;
    Units max_notional;
    /// How far from the last trade a price may be.
    Rate price_band;
    /// For each account, waiting stops included.
    std::uint32_t max_open_orders = 0;

    MarketKind kind{};
    // For a perpetual. It has no base asset, only a name for what is traded, and its band is about the
    // mark.
    Symbol base_name;
    Rate liquidation_fee;
    /// In seconds.
    std::uint32_t funding_interval = 0;
    /// After how many seconds without a new index price the mark is stale.
    std::uint32_t index_timeout = 0;

    // What a new order's prices and quantities are multiples of. Zero is the tick, and the lot.
    Ticks price_step;
    Lots qty_step;

    // For spot.
    /// Of the call that it is in. Zero is when an operator says.
    Timestamp auction_ends_at{};
    /// A trade may be this far from each price of the last `volatility_window` seconds. In place of one that is further
    /// the market goes into a call, for `volatility_call` seconds.
    Rate volatility_limit;
    std::uint32_t volatility_window = 0;
    std::uint32_t volatility_call = 0;

    [[nodiscard]] bool is_perpetual() const noexcept { return kind == MarketKind::perpetual; }

    /// What stands in for a perpetual's base asset: a name, and the lot's decimals.
    [[nodiscard]] Asset underlying() const noexcept { return {AssetId::none, base_name, lot.scale}; }

    PITSIDE_FIELDS(id, name, base, quote, tick, lot, maker_fee, taker_fee, state, min_qty, max_qty, min_notional,
                   max_notional, price_band, max_open_orders, kind, base_name, liquidation_fee, funding_interval,
                   index_timeout, price_step, qty_step, auction_ends_at, volatility_limit, volatility_window,
                   volatility_call)
};

/// What a call would trade if it ended now. All is zero while no orders meet.
struct Indication {
    MarketId market{};
    Ticks price;
    Lots qty;
    /// What would be left of the buys at that price, or if it is negative of the sells.
    Lots imbalance;

    friend bool operator==(const Indication&, const Indication&) = default;

    PITSIDE_FIELDS(market, price, qty, imbalance)
};

/// The quantity shown at one price.
struct Level {
    Side side{};
    Ticks price;
    Lots qty;

    PITSIDE_FIELDS(side, price, qty)
};

}  // namespace pitside

#pragma once

#include "pitside/base/time.hpp"
#include "pitside/model/ids.hpp"
#include "pitside/model/reason.hpp"
#include "pitside/trader/feed/amounts.hpp"
#include "pitside/trader/orders/instrument.hpp"

namespace pitside::trader {

/// The trader's own rising number for an order. It is never used twice, not even after a restart.
enum class OrderId : std::uint64_t { none };

struct NewOrder {
    InstrumentId instrument = 0;
    Side side{};
    /// A market order's is not sent. The trader sets it, as the price at which the limits count the order.
    Ticks price;
    Lots qty;
    /// `gtc`, `ioc` or `fok`. The trader makes a market order's `ioc`.
    TimeInForce tif{};
    bool post_only = false;
    OrderType type{};
    /// For a contract: the venue lets it only shrink the account's position.
    bool reduce_only = false;
    /// `mark` is for a contract.
    TriggerBy trigger_by{};
    /// If not zero, the order waits at the venue until the price rises to this for a buy, or falls to it for a sell.
    Ticks stop_price;

    /// Whether it may stay open at the venue.
    [[nodiscard]] bool rests() const noexcept { return tif == TimeInForce::gtc || stop_price; }
};

enum class OrderState : std::uint8_t {
    pending_new,
    open,
    pending_amend,
    pending_cancel,
    /// An answer or a fill is missing, and the venue is being asked. The order counts as open meanwhile.
    unknown,
    // The rest are final.
    filled,
    canceled,
    expired,
    rejected,
    /// The venue has no trace of it. Should it turn up after all, it is canceled, and its fills count.
    lost,
};

constexpr auto words_of(OrderState) {
    return std::to_array<std::string_view>({"pending_new", "open", "pending_amend", "pending_cancel", "unknown",
                                            "filled", "canceled", "expired", "rejected", "lost"});
}

struct OwnOrder : NewOrder {
    OrderId id{};
    OrderState state{};
    /// Why the venue rejected it, or the last change to it.
    Reason reason{};
    Lots filled;

    [[nodiscard]] bool done() const noexcept { return state >= OrderState::filled; }

    /// What it may still trade.
    [[nodiscard]] Lots left() const noexcept { return done() ? Lots{} : qty - filled; }
};

enum class FeeAsset : std::uint8_t { quote, base, other };

/// A fee exactly as the venue took it.
struct Commission {
    /// Negative for a rebate.
    feed::Quantity amount;
    FeeAsset asset{};
    /// The name of an asset that is neither the base nor the quote.
    Symbol other;
};

enum class FillCause : std::uint8_t { order, liquidation, deleveraging };

constexpr auto words_of(FillCause) { return std::to_array<std::string_view>({"order", "liquidation", "deleveraging"}); }

/// A trade of one of our orders; or with no order, a strategy's share of a position that the venue closed.
struct OwnFill {
    OrderId order{};
    InstrumentId instrument = 0;
    Side side{};
    bool maker = false;
    Ticks price;
    Lots qty;
    /// The commission's value in the settlement asset: the base asset at the fill's price, another at the venue's last.
    double fee = 0;
    /// By the venue's clock.
    Timestamp time{};
    Commission commission;
    FillCause cause{};

    /// Sets `commission` and `fee`, once the price is set. `other_price` is that of a third asset, in the quote asset.
    void charge(const Commission& taken, const Instrument& terms, double other_price = 0) noexcept {
        const double base_price = terms.kind == InstrumentKind::inverse ? 1 : terms.to_double(price);
        commission = taken;
        fee = feed::to_double(taken.amount);
        if (taken.asset != FeeAsset::quote) fee *= taken.asset == FeeAsset::base ? base_price : other_price;
    }
};

/// What the account has of one asset.
struct AssetBalance {
    feed::Quantity free;
    /// By orders that are open, or on their way.
    feed::Quantity locked;
};

/// Why the trader itself would not send something.
enum class Refusal : std::uint8_t {
    /// No such instrument, or one that is only watched; no price or quantity; terms that contradict each other.
    bad_order,
    order_qty,
    order_notional,
    position,
    open_notional,
    /// A second's worth of requests is waiting already.
    rate,
    book_not_live,
    not_connected,
    /// By the kill switch, or because the run is ending.
    halted,
    too_many_orders,
    /// Only an order that is `open` can be amended, and no stop.
    not_open,
    /// The venue's own limit on new orders, or on the weight of all requests, has no room for now.
    venue_order_limit,
    venue_weight_limit,
    net_position,
    liquidation_distance,
    /// Another venue that the strategy needs is down.
    venue_down,
};

constexpr auto words_of(Refusal) {
    return std::to_array<std::string_view>({"bad_order", "order_qty", "order_notional", "position", "open_notional",
                                            "rate", "book_not_live", "not_connected", "halted", "too_many_orders",
                                            "not_open", "venue_order_limit", "venue_weight_limit", "net_position",
                                            "liquidation_distance", "venue_down"});
}

/// The most orders that can be sent as a group.
inline constexpr std::size_t max_group_size = 16;

}  // namespace pitside::trader

#pragma once

#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "pitside/base/function_ref.hpp"
#include "pitside/trader/orders/margin.hpp"
#include "pitside/trader/orders/position.hpp"
#include "pitside/trader/strategy/book_view.hpp"

namespace pitside::trader {

/// One of a strategy's own timers: below `max_timers`.
using TimerId = std::uint32_t;
inline constexpr TimerId max_timers = 16;

/// A strategy's handle on the market. Nothing here calls the strategy back, blocks or allocates. What a callback
/// sends leaves in one write after it has returned, as far as the rate limit allows.
class Desk {
public:
    /// Since 1970, and never going back. In a backtest it is the simulated time.
    [[nodiscard]] virtual Timestamp now() const = 0;

    /// By id.
    [[nodiscard]] virtual std::span<const Instrument> instruments() const = 0;

    // These throw for an instrument that the run does not have, which stops it.
    [[nodiscard]] virtual InstrumentId find_instrument(std::string_view name) const = 0;
    [[nodiscard]] virtual const BookView& book(InstrumentId instrument) const = 0;
    /// This strategy's own. On a live run it includes the fills of earlier runs.
    [[nodiscard]] virtual const Position& position(InstrumentId instrument) const = 0;

    // The account's, which all strategies share. Nothing for a contract, for a market that is only watched, and for a
    // simulated account that was given no balance.
    [[nodiscard]] virtual std::optional<AssetBalance> base_balance(InstrumentId instrument) const = 0;
    [[nodiscard]] virtual std::optional<AssetBalance> quote_balance(InstrumentId instrument) const = 0;

    // The same for a contract. The position's quantity and liquidation price follow each fill, and the rest is as the
    // venue last reported it.
    [[nodiscard]] virtual std::optional<AccountPosition> account_position(InstrumentId instrument) const = 0;
    [[nodiscard]] virtual std::optional<MarginBalance> margin_balance(InstrumentId instrument) const = 0;

    /// Whether orders can be sent to the instrument's venue.
    [[nodiscard]] virtual bool connected(InstrumentId instrument) const = 0;

    /// While the instrument's venue is down, this strategy's resting orders at the others are canceled and refused, but
    /// for stops and reduce-only orders. Placing an order there says the same.
    virtual void need(InstrumentId instrument) = 0;

    /// As much of the order as the free balance pays for, with what `replaced` would set free. All of a contract's.
    [[nodiscard]] virtual Lots affordable(const NewOrder& order, OrderId replaced) const = 0;

    [[nodiscard]] virtual Result<OrderId, Refusal> place(const NewOrder& order) = 0;

    /// A market order with protection: an `ioc` order, priced `limits.max_slippage` beyond the other side's best.
    [[nodiscard]] virtual Result<OrderId, Refusal> place_market(InstrumentId instrument, Side side, Lots qty) = 0;

    /// All or none pass the limits, and those for one venue leave together. `ids` must be as long as `orders`.
    [[nodiscard]] virtual std::optional<Refusal> place(std::span<const NewOrder> orders, std::span<OrderId> ids) = 0;

    /// Leaves `left` at `price`. With less at the same price, the order keeps its id and its place. Otherwise a new
    /// order replaces it, whose id is returned: that is rejected if the old one has closed meanwhile, and if it is
    /// rejected for another reason, the old one may stay.
    [[nodiscard]] virtual Result<OrderId, Refusal> amend(OrderId order, Ticks price, Lots left) = 0;

    /// Never refused, and harmless for an order that is done. It is repeated until the order closes.
    virtual void cancel(OrderId order) = 0;
    virtual void cancel_all() = 0;

    /// Null if it is not this strategy's, or closed thousands of orders ago. Valid until the next order is placed.
    [[nodiscard]] virtual const OwnOrder* order(OrderId id) const = 0;

    /// This strategy's orders that are not done. `visit` may not place or cancel.
    virtual void visit_orders(FunctionRef<void(const OwnOrder&)> visit) const = 0;

    /// `on_timer` is called once, at least a microsecond from now. It replaces the timer's earlier deadline.
    virtual void start_timer(TimerId timer, Duration delay) = 0;
    virtual void cancel_timer(TimerId timer) = 0;

    /// Sets one of the strategy's own signals, which a backtest's results give as a series. A live run keeps none.
    virtual void record(std::string_view name, double value) = 0;

    /// The kill switch: every strategy's orders are canceled, and the run ends.
    virtual void halt(std::string_view cause) = 0;

protected:
    ~Desk() = default;
};

/// The values that a number may take. For a duration they are seconds.
struct Bounds {
    double least = std::numeric_limits<double>::lowest();
    double most = std::numeric_limits<double>::max();
};

/// Where a strategy names the members that a file or a flag may set.
class Parameters {
public:
    using Target = std::variant<double*, std::int64_t*, bool*, Duration*, std::string*>;

    /// The target's present value is its default.
    virtual void add(std::string_view name, Target target, Bounds bounds, std::string_view help) = 0;
    void add(std::string_view name, Target target, std::string_view help) { add(name, target, {}, help); }

protected:
    ~Parameters() = default;
};

/// The same object runs live, on paper and in a backtest. Callbacks come on one thread and never within one another.
/// What they are passed is borrowed. An exception throws the kill switch.
class Strategy {
public:
    virtual ~Strategy() = default;

    virtual void declare(Parameters& /*parameters*/) {}

    /// Before any other callback, once the orders of an earlier run are settled and the balances are known.
    virtual void on_start(Desk& /*desk*/) {}

    /// Its levels or its state changed.
    virtual void on_book(Desk& /*desk*/, const BookView& /*book*/) {}
    virtual void on_trade(Desk& /*desk*/, const MarketTrade& /*trade*/) {}

    /// The venue's word, or its silence, changed the order. It is as it was then; `Desk::order` is as it is now.
    virtual void on_order(Desk& /*desk*/, const OwnOrder& /*order*/) {}

    /// Once for each fill, which the position already includes. `on_order` follows, if an order was its cause.
    virtual void on_fill(Desk& /*desk*/, const OwnFill& /*fill*/) {}
    virtual void on_timer(Desk& /*desk*/, TimerId /*timer*/) {}

    /// A venue went down or came back: see `Desk::connected`.
    virtual void on_connection(Desk& /*desk*/) {}

    /// The file was edited, and the members have their new values. Throw `BadInput` to get the old ones back.
    virtual void on_parameters(Desk& /*desk*/) {}

    /// The run is ending, and its orders are being canceled. Unless the kill switch was thrown, it may still send
    /// orders that do not rest, as to close its position. Only `on_order` and `on_fill` follow.
    virtual void on_stop(Desk& /*desk*/) {}
};

}  // namespace pitside::trader

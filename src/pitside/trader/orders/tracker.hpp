#pragma once

#include <string>
#include <vector>

#include "pitside/trader/orders/risk/portfolio.hpp"

namespace pitside::trader {

struct OrderCounters {
    std::uint64_t requests = 0;
    std::uint64_t orders = 0;
    std::uint64_t fills = 0;
    std::uint64_t inquiries = 0;
    std::uint64_t rejections = 0;
    Reason last_rejection{};
    std::array<std::uint64_t, words_of(Refusal{}).size()> refusals{};
};

/// Every strategy's orders, at every venue: it checks the limits, logs what it is about to send, follows the reports,
/// and asks the venue about whatever is in doubt. It never sends an order twice.
class OrderTracker final : Portfolio::Listener {
public:
    /// It may not call the tracker.
    class Listener {
    public:
        virtual void on_order(std::uint32_t owner, const OwnOrder& order) = 0;
        virtual void on_fill(std::uint32_t owner, const OwnFill& fill) = 0;

    protected:
        ~Listener() = default;
    };

    /// `links` are by venue. It goes on from where their logs left off, and cancels the orders that are in them; it
    /// throws if the logs are of different runs, whose orders clash. The instruments and the listener must outlive it.
    OrderTracker(std::span<const Instrument> instruments, std::size_t owners, std::span<const AccountLink> links,
                 Listener& listener);
    OrderTracker(const OrderTracker&) = delete;
    OrderTracker& operator=(const OrderTracker&) = delete;
    ~OrderTracker() = default;

    void set_limits(const Limits& limits);

    /// All of them or none. `ids` is as long as `orders`.
    [[nodiscard]] std::optional<Refusal> place(std::uint32_t owner, std::span<const NewOrder> orders,
                                               std::span<OrderId> ids);
    [[nodiscard]] Result<OrderId, Refusal> amend(std::uint32_t owner, OrderId id, Ticks price, Lots left);
    void cancel(std::uint32_t owner, OrderId id);
    void cancel_if(FunctionRef<bool(const TrackedOrder&)> chosen);

    /// While that venue is down, the owner may have no quotes at the others. An order placed there says the same.
    void need(std::uint32_t owner, VenueId venue);

    /// Cancels every order, and refuses all new ones.
    void stop();

    /// While it is on, orders that do not rest are taken although it has stopped, unless by the kill switch.
    void allow_last_orders(bool allowed) noexcept { takes_last_orders_ = allowed; }

    /// The kill switch: `stop`, for a cause. The first cause is kept.
    void halt(std::string cause);

    /// The venue is down for the rest of the run, and its orders are canceled. The last to fail throws the kill switch.
    void fail(VenueId venue, const std::string& cause);

    /// While the book is not live, the instrument's orders are canceled but for its stops, and new ones are refused.
    /// `mid` is zero if it has none.
    void set_mark(InstrumentId instrument, bool live, double mid, Timestamp now);

    void on_connected(VenueId venue, bool missed, Timestamp now);
    void on_disconnected(VenueId venue);
    void on_report(VenueId venue, const Report& report, Timestamp now);

    /// Whether one of its orders may have traded unseen, so that its balances cannot be checked.
    [[nodiscard]] bool in_doubt(VenueId venue) const noexcept;

    /// Checks the positions against them, unless an order is in doubt, or a lost fill of one could explain a
    /// difference.
    void on_positions(VenueId venue, std::span<const AccountPosition> positions, std::span<const MarginBalance> wallets,
                      Timestamp now);

    /// Sends what is due. Call it after each of the above, and at `next_due`.
    void flush(Timestamp now);
    [[nodiscard]] Timestamp next_due() const noexcept;

    /// Looks after the logs. It may block.
    void tidy();

    [[nodiscard]] const OwnOrder* find(std::uint32_t owner, OrderId id) noexcept;
    [[nodiscard]] std::span<TrackedOrder* const> live() const noexcept { return store_.live(); }

    [[nodiscard]] Portfolio& portfolio() noexcept { return portfolio_; }
    [[nodiscard]] const Portfolio& portfolio() const noexcept { return portfolio_; }
    [[nodiscard]] const Position& position(std::uint32_t owner, InstrumentId instrument) const noexcept {
        return portfolio_.position(owner, instrument);
    }

    /// Over all strategies.
    [[nodiscard]] const Position& total(InstrumentId instrument) const noexcept { return portfolio_.total(instrument); }

    /// The middle of the last live book that had two sides; before that, the price of the last fill, or the cost.
    [[nodiscard]] double mark(InstrumentId instrument) const noexcept { return portfolio_.mark(instrument); }

    /// By venue.
    [[nodiscard]] std::span<const Account> accounts() const noexcept { return accounts_; }
    [[nodiscard]] const Balances& balances(VenueId venue = 0) const noexcept { return accounts_[venue].balances; }

    /// To every venue.
    [[nodiscard]] bool connected() const noexcept { return down_ == 0; }
    [[nodiscard]] bool stopped() const noexcept { return stopped_; }
    [[nodiscard]] const std::string& halt_cause() const noexcept { return halt_cause_; }
    [[nodiscard]] const OrderCounters& counters() const noexcept { return counters_; }

private:
    /// A bit for each venue.
    using VenueSet = std::uint32_t;

    [[nodiscard]] VenueId venue_of(const NewOrder& order) const noexcept {
        return instruments_[order.instrument].venue;
    }
    [[nodiscard]] Account& account_of(const NewOrder& order) noexcept { return accounts_[venue_of(order)]; }

    void on_booked(std::uint32_t owner, const OwnFill& fill) override;
    void on_breach(std::string cause) override;
    void on_near_liquidation(InstrumentId instrument, Side side) override;
    void on_logged(const Status& status) override;

    [[nodiscard]] std::optional<Refusal> check_state(const Account& account, std::size_t count) const noexcept;
    [[nodiscard]] std::optional<Refusal> check(std::uint32_t owner, const NewOrder& order) const noexcept;
    [[nodiscard]] std::optional<Refusal> check_room(std::span<const NewOrder> orders) const noexcept;
    Refusal refuse(Refusal refusal) noexcept;
    void cancel(TrackedOrder& order);
    void ask(Request::Kind kind, const TrackedOrder& order);
    void apply(TrackedOrder& order, const Report& report, Timestamp now);
    void drop_unsent(VenueId venue);
    void withdraw_quotes();
    void doubt(TrackedOrder& order);
    void doubt_fills(InstrumentId contract, Lots reported);
    void audit(VenueId venue, Timestamp now);
    void flush(VenueId venue, Timestamp now);
    [[nodiscard]] bool note_sent(const Request& request, VenueId venue, Timestamp now);

    std::span<const Instrument> instruments_;
    Listener& listener_;
    OrderStore store_;
    std::vector<Account> accounts_;
    Portfolio portfolio_;
    /// By owner.
    std::vector<VenueSet> needs_;

    /// How far a contract's last reported position was from ours, and whether its orders were asked about for that.
    struct Difference {
        Lots size;
        bool asked = false;
    };
    std::vector<Difference> differences_{instruments_.size()};
    VenueSet down_;
    std::vector<Request> sendable_;
    bool stopped_ = false;
    bool takes_last_orders_ = false;
    std::string halt_cause_;
    OrderCounters counters_;
};

}  // namespace pitside::trader

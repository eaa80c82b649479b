#pragma once

#include <vector>

#include "pitside/trader/orders/tracker.hpp"
#include "pitside/trader/strategy/feed_levels.hpp"
#include "pitside/trader/strategy/strategy_set.hpp"

namespace pitside::trader {

/// Runs a strategy set: market data and reports in, callbacks, requests out. It has no clock, socket or thread of its
/// own, so the same code runs live and in a backtest.
class Trader final : OrderTracker::Listener {
public:
    /// What the trader runs in.
    class Host {
    public:
        /// It never goes back.
        [[nodiscard]] virtual Timestamp now() const = 0;

        /// Asks for `wake`, in place of any earlier wish.
        virtual void wake_at(Timestamp time) = 0;
        virtual void on_fill(std::uint32_t /*owner*/, const OwnFill& /*fill*/) {}
        virtual void on_order(std::uint32_t /*owner*/, const OwnOrder& /*order*/) {}
        virtual void on_signal(std::uint32_t /*owner*/, std::string_view /*name*/, double /*value*/) {}

    protected:
        ~Host() = default;
    };

    struct Parts {
        std::span<const Instrument> instruments;
        StrategySet& strategy_set;
        /// By venue.
        std::vector<AccountLink> accounts;
        Host& host;
        bool books_show_own_orders = true;
    };

    /// The parts must outlive it.
    explicit Trader(const Parts& parts);
    Trader(const Trader&) = delete;
    Trader& operator=(const Trader&) = delete;
    ~Trader();

    /// Its levels or its state changed. It must stay at its address.
    void on_book(InstrumentId instrument, const feed::Book& book) {
        update(instrument, book);
        show_book(instrument);
    }
    void on_trade(InstrumentId instrument, const feed::Trade& trade, std::uint64_t missed = 0);

    // These change a book, and leave it to `show_book` to tell the strategies. A quote may change nothing.
    void update(InstrumentId instrument, const feed::Book& book);
    [[nodiscard]] bool update(InstrumentId instrument, const feed::Quote& quote);
    void show_book(InstrumentId instrument);

    // The same in ticks and lots: see `BookView`.
    void on_book(InstrumentId instrument, const Levels& levels, bool live, std::uint64_t sequence);
    void on_quote(InstrumentId instrument, PriceLevel bid, PriceLevel ask, std::uint64_t sequence);
    void on_trade(const MarketTrade& trade);

    /// Longs pay shorts that share of their position's value at that price.
    void on_funding_rate(InstrumentId instrument, double rate, double price);

    /// For a run whose markets differ in that. Before its first book.
    void show_own_orders(InstrumentId instrument) { books_[instrument] = {instrument, instruments_[instrument], true}; }

    // As a `ReportSink`'s, with the run's own instrument ids.
    void on_connected(bool missed, VenueId venue = 0);
    void on_disconnected(VenueId venue = 0);
    void on_report(const Report& report, VenueId venue = 0);
    void on_balances(std::span<const ReportedBalance> balances, VenueId venue = 0);
    void on_positions(std::span<const AccountPosition> positions, std::span<const MarginBalance> wallets,
                      VenueId venue = 0);
    void on_funding(const FundingPayment& payment);
    void on_forced_close(const ForcedClose& close);

    /// Its balances and positions count as unchecked until the next report.
    void unsettle(VenueId venue) noexcept { orders_.portfolio().unsettle(venue); }

    /// It is down for the rest of the run.
    void fail(VenueId venue, const std::string& cause);

    void wake();

    /// A strategy's desk, for use between events. `catch_up` sets its clock, and sends what it was asked to.
    [[nodiscard]] Desk& desk(std::uint32_t owner) noexcept;
    void catch_up();

    /// The strategy set has been configured anew. If a strategy refuses the values, go back to the old ones and call
    /// again.
    [[nodiscard]] Status on_parameters();

    /// Cancels every order, and calls `on_stop`. The strategies then hear of their orders and fills, and nothing else.
    void stop();
    void halt(std::string cause);

    /// It may block, so it is not for the order path.
    void tidy();

    [[nodiscard]] bool started() const noexcept { return started_; }
    [[nodiscard]] const OrderTracker& orders() const noexcept { return orders_; }
    [[nodiscard]] const BookView& book(InstrumentId instrument) const noexcept { return books_[instrument]; }
    [[nodiscard]] std::span<const Instrument> instruments() const noexcept { return instruments_; }
    [[nodiscard]] std::span<const std::string> labels() const noexcept { return strategy_set_.labels(); }

private:
    class Seat;

    struct Connection {};

    struct Notice {
        std::uint32_t owner = 0;
        std::variant<OwnOrder, OwnFill, Connection> news;
    };

    void on_order(std::uint32_t owner, const OwnOrder& order) override;
    void on_fill(std::uint32_t owner, const OwnFill& fill) override;

    void handle(FunctionRef<void()> event);
    void show(const BookView& book);
    void call(Seat& seat, const auto& callback);
    void call_all(const auto& callback);
    void start_if_ready();
    void tell_of_connection();
    void tell_of_stop();
    void deliver_notices();

    std::span<const Instrument> instruments_;
    StrategySet& strategy_set_;
    Host& host_;
    std::vector<BookView> books_;
    std::vector<FeedLevels> feed_levels_;
    std::vector<std::unique_ptr<Seat>> seats_;
    std::vector<Notice> notices_;
    OrderTracker orders_;
    /// Of the event being handled.
    Timestamp now_{};
    /// No timer is due before this.
    Timestamp first_timer_ = Timestamp::max();
    Timestamp wake_at_ = Timestamp::max();
    bool handling_ = false;
    bool started_ = false;
    bool told_of_stop_ = false;
};

}  // namespace pitside::trader

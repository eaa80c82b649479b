#pragma once

#include "pitside/backtest/simulation/conditions.hpp"
#include "pitside/backtest/simulation/market_replay.hpp"
#include "pitside/backtest/simulation/order_replay.hpp"
#include "pitside/trader/paper/conditional_orders.hpp"

namespace pitside::backtest {

/// The venue's side of one run, by the exchange's clock: the books as they really were, and our orders in them.
class SimulatedExchange final : OrderReplay::Listener {
public:
    /// What leaves it for the trader. `publish` is only for markets of orders, whose books ours change.
    class Link : public OrderReplay::Listener {
    public:
        virtual void settle_funding(trader::InstrumentId instrument, double rate, double price) = 0;

    protected:
        ~Link() = default;
    };

    /// The source and the link must outlive it. Throws `BadInput` if the account cannot be set up.
    SimulatedExchange(const Source& source, const Conditions& conditions, Link& link);
    SimulatedExchange(const SimulatedExchange&) = delete;
    SimulatedExchange& operator=(const SimulatedExchange&) = delete;
    ~SimulatedExchange() = default;

    /// `Timestamp::max()` at the data's end.
    [[nodiscard]] Timestamp next_due() const noexcept { return events_.next_time(); }
    void play_next();

    /// One of ours has arrived.
    void take(const trader::Request& request, Timestamp now);

    [[nodiscard]] std::uint64_t events_played() const noexcept { return events_.played(); }
    /// The latest receive time of those events.
    [[nodiscard]] Timestamp last_received() const noexcept { return last_received_; }

    [[nodiscard]] const trader::BookView& book(trader::InstrumentId id) const noexcept { return books_[id]; }
    /// The middle of the last live book before the event in hand, or zero.
    [[nodiscard]] double mid(trader::InstrumentId id) const noexcept { return mids_[id]; }

    // For a `MarketReplay`.
    void on_book(trader::InstrumentId id, const trader::Levels& levels, bool live, std::uint64_t sequence);
    void on_quote(trader::InstrumentId id, trader::PriceLevel bid, trader::PriceLevel ask, std::uint64_t sequence);

private:
    void apply_other(const MarketEvent& event);
    void pass_to_model(const trader::Request& request, Timestamp now);
    void follow_book(trader::InstrumentId id);
    void publish(const MarketEvent& event) override;
    void report(const trader::Report& report) override { conditional_.on_report(report); }

    Link& link_;
    EventCursor<&MarketEvent::exchange> events_;
    std::vector<MarketReplay> markets_;
    std::vector<trader::BookView> books_;
    std::vector<double> mids_;
    trader::QueueModel queues_;
    trader::ConditionalOrders conditional_;
    /// Only if some market has orders.
    std::optional<OrderReplay> core_;
    /// The levels of the update in hand, which only a probabilistic model asks for.
    bool notes_levels_;
    std::vector<std::pair<Side, Ticks>> named_;
    Timestamp now_{};
    Timestamp last_received_{};
};

}  // namespace pitside::backtest

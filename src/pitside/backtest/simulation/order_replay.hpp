#pragma once

#include <unordered_map>

#include "pitside/backtest/sources/source.hpp"
#include "pitside/trader/connector/native_terms.hpp"
#include "pitside/trader/paper/ledger.hpp"
#include "pitside/venue/core/core.hpp"

namespace pitside::backtest {

/// Other people's orders and ours, in the venue's real core.
class OrderReplay {
public:
    class Listener {
    public:
        /// The levels, trades and states that come of it all. Each has the time of its cause, and is received as much
        /// later as the market's last recorded event was.
        virtual void publish(const MarketEvent& event) = 0;
        virtual void report(const trader::Report& report) = 0;

    protected:
        ~Listener() = default;
    };

    /// The instruments and the listener must outlive it. The accounts are by venue.
    OrderReplay(std::span<const trader::Instrument> instruments, std::span<const trader::PaperAccount> accounts,
                Listener& listener);
    OrderReplay(const OrderReplay&) = delete;
    OrderReplay& operator=(const OrderReplay&) = delete;
    ~OrderReplay() = default;

    void apply(const MarketEvent& event);

    /// One of ours has arrived.
    void take(const trader::Request& request, Timestamp now);

private:
    /// An order as the data has it. The core may have more of it or less, as ours have taken part.
    struct Recorded {
        /// Names it in the core, and rises with its place in the queue.
        std::uint64_t serial = 0;
        Ticks price;
        Lots left;
        /// What it was placed with, less what has been canceled of it.
        Lots total;
        Side side{};
        /// It came while the market did not trade, and is not yet in the core.
        bool held = false;
    };

    struct RecordedBook {
        std::unordered_map<std::uint64_t, Recorded> orders;
        Duration delay{};
        bool trading = false;
        /// Whether the last recorded trade went through the core.
        bool traded = false;
        /// Since the last message ended.
        std::vector<MarketEvent> levels;
    };

    void add_market(trader::InstrumentId id, const trader::Instrument& instrument);
    void set_up(const Action& action);
    void change(const MarketEvent& event);
    void add(const MarketEvent& event, Side side);
    void modify(const MarketEvent& event, Recorded& order);
    void send(trader::InstrumentId id, const Recorded& order, TimeInForce tif);
    void withdraw(const Recorded& order);
    void visit_in_order(trader::InstrumentId id, FunctionRef<void(Recorded&)> visit);
    void publish_levels(trader::InstrumentId id);
    [[nodiscard]] MarketEvent news(MarketId market, MarketEvent event) const noexcept;
    Reason run(bool ours = false);
    void follow(const venue::Effects& effects, bool ours);

    Listener& listener_;
    trader::PaperLedger ledger_;
    std::vector<RecordedBook> markets_;
    std::function<void(const trader::Report&)> report_;
    venue::Core core_{{}};
    trader::NativeTerms terms_;
    Command command_;
    std::uint64_t serial_ = 0;
};

}  // namespace pitside::backtest

#include "pitside/backtest/simulation/simulation.hpp"

#include "pitside/trader/paper/listing.hpp"

#include "tests/trader/strategy/rig.hpp"

namespace pitside::trader::test {
namespace {

using backtest::BookData;
using backtest::EventKind;
using backtest::MarketEvent;
using Script = std::vector<std::pair<Duration, MarketEvent>>;

constexpr Timestamp opening_time{1h};

/// One market, which opens with its first event and ends after a minute.
class ScriptedSource final : public backtest::Source {
public:
    ScriptedSource(Script script, BookData data, const GivenTerms& given, Duration delay) {
        instruments = {{"X"}};
        impose(given, instruments[0]);
        books = {data};
        first = opening_time;
        last = opening_time + 1min;
        const auto opened = std::ranges::find_if(script, [](const auto& step) { return step.first > 0ms; });
        script.insert(opened, {0ms, {.kind = EventKind::resume}});
        script.emplace_back(1min, MarketEvent{.kind = EventKind::execution});
        for (auto [time, event] : script) {
            event.exchange = opening_time + time;
            event.received = event.exchange + delay;
            event.flags |= MarketEvent::last;
            events_.push_back(event);
        }
    }

    [[nodiscard]] std::unique_ptr<backtest::EventReader> read(backtest::EventClock /*clock*/,
                                                              backtest::EventKinds /*without*/) const override {
        struct Reader final : backtest::EventReader {
            explicit Reader(std::span<const MarketEvent> all) : rest{all} {}
            std::span<const MarketEvent> next() override { return std::exchange(rest, {}); }
            std::span<const MarketEvent> rest;
        };
        return std::make_unique<Reader>(events_);
    }

private:
    std::vector<MarketEvent> events_;
};

/// Sends one order at the first live book, and writes down when it hears what.
class Diarist final : public Strategy {
public:
    Diarist(const NewOrder& order, Lines& diary) : order_{order}, diary_{diary} {}

    void on_book(Desk& desk, const BookView& book) override {
        if (!book.live()) return;
        note(desk, fmt::format("bid {} at {}", book.bid().qty.count, book.bid().price.count));
        if (order_.qty && !std::exchange(sent_, true)) (void)desk.place(order_);
    }
    void on_order(Desk& desk, const OwnOrder& order) override { note(desk, to_string(order.state)); }

private:
    void note(const Desk& desk, std::string_view what) {
        diary_.push_back(fmt::format("{}: {}", (desk.now() - opening_time) / 1ms, what));
    }

    NewOrder order_;
    Lines& diary_;
    bool sent_ = false;
};

class Backtest : public testing::Test {
protected:
    backtest::Simulation start(const NewOrder& ours, Script script) {
        source.emplace(std::move(script), data, terms, recorder_delay);
        Registry registry;
        registry.add({"diarist", "", [&] { return std::make_unique<Diarist>(ours, diary); }});
        StrategySet strategy_set{registry, Lines{"diarist"}};
        strategy_set.configure({}, source->instruments).or_throw();
        return {*source, std::move(strategy_set), conditions};
    }

    /// The fills.
    Lines finish(backtest::Simulation simulation) {
        findings = std::move(simulation).finish([](std::uint64_t) {});
        Lines fills;
        for (const backtest::FillRecord& record : findings.fills) {
            const OwnFill& fill = record.fill;
            fills.push_back(fmt::format("{} at {}, fee {:g}", fill.qty.count, fill.price.count, fill.fee));
        }
        return fills;
    }
    Lines run(const NewOrder& ours, Script script) { return finish(start(ours, std::move(script))); }

    static MarketEvent event(EventKind kind, std::uint64_t id, Side side, std::int64_t price, std::int64_t qty) {
        return {.price = {price}, .qty = {qty}, .id = id, .kind = kind, .side = side};
    }
    static MarketEvent rests(std::uint64_t id, Side side, std::int64_t price, std::int64_t qty) {
        return event(EventKind::add, id, side, price, qty);
    }
    static MarketEvent shows(Side side, std::int64_t price, std::int64_t qty) {
        return event(EventKind::level, 0, side, price, qty);
    }
    static MarketEvent quotes(Side side, std::int64_t price, std::int64_t qty) {
        return event(EventKind::quote, 0, side, price, qty);
    }
    static MarketEvent hits(std::int64_t price, std::int64_t qty) {
        return event(EventKind::trade, 0, Side::sell, price, qty);
    }
    static MarketEvent leaves(std::uint64_t id) { return {.id = id, .kind = EventKind::remove}; }

    static constexpr MarketEvent halt{.kind = EventKind::suspend, .cause = feed::BookFault::halted};

    backtest::Conditions conditions{.order_latency = Duration{10ms}, .feed_latency = 3ms};
    BookData data = BookData::orders;
    Duration recorder_delay{};
    GivenTerms terms{.taker_fee = Decimal{1, 3}};
    Lines diary;
    std::optional<ScriptedSource> source;
    backtest::Findings findings;
};

TEST_F(Backtest, NothingIsSeenOrDoneBeforeItsLatencyHasPassed) {
    // Ours reaches the venue at 13 ms, and a tie goes against it.
    EXPECT_EQ(run(buy(101, 5), {{0ms, rests(1, Side::buy, 100, 10)}, {13ms, hits(100, 2)}, {14ms, hits(100, 1)}}),
              Lines{"1 at 101, fee 0"});
    EXPECT_EQ(diary, (Lines{"3: bid 10 at 100", "16: bid 8 at 100", "16: bid 5 at 101", "17: bid 4 at 101", "23: open",
                            "24: open", "60020: canceled"}));
}

TEST_F(Backtest, AStopEntersAtTheTradeThatReachesItAndAMarketOrderWalksTheBook) {
    const NewOrder stop{.side = Side::sell, .qty = {5}, .type = OrderType::market, .stop_price = {99}};
    const Lines fills{"3 at 99, fee 0.297", "2 at 50, fee 0.1"};
    EXPECT_EQ(run(stop, {{0ms, rests(1, Side::buy, 100, 1)},
                         {0ms, rests(2, Side::buy, 99, 4)},
                         {0ms, rests(3, Side::buy, 50, 9)},
                         {20ms, hits(100, 1)},
                         {30ms, hits(99, 1)}}),
              fills);
    data = BookData::levels;
    const Script levels{{0ms, shows(Side::buy, 99, 3)}, {0ms, shows(Side::buy, 50, 9)}, {20ms, hits(100, 1)}};
    EXPECT_EQ(run(stop, levels), Lines{});
    Script reached = levels;
    reached.emplace_back(30ms, hits(99, 1));
    EXPECT_EQ(run(stop, reached), fills);
}

TEST_F(Backtest, AReduceOnlyOrderIsCutToThePositionAndGoesWithIt) {
    terms.kind = InstrumentKind::linear;
    for (const BookData kind : {BookData::orders, BookData::levels}) {
        data = kind;
        const auto level = [&](std::uint64_t id, Side side, std::int64_t price) {
            return kind == BookData::orders ? rests(id, side, price, 50) : shows(side, price, 50);
        };
        backtest::Simulation simulation = start({}, {{0ms, level(1, Side::buy, 99)}, {0ms, level(2, Side::sell, 101)}});
        const auto send = [&](const NewOrder& order) {
            const OrderId id = *simulation.desk().place(order);
            simulation.elapse(1s);
            return simulation.desk().order(id);
        };
        const NewOrder exit{.side = Side::sell, .price = {110}, .qty = {25}, .reduce_only = true};
        simulation.elapse(1s);
        EXPECT_EQ(send(exit)->reason, Reason::would_not_reduce);
        send(buy(101, 10));
        const OwnOrder* const resting = send(exit);
        EXPECT_EQ(resting->left(), Lots{10});
        send(sell(99, 4));
        EXPECT_EQ(resting->left(), Lots{6});
        send(sell(99, 6));
        EXPECT_EQ(resting->state, OrderState::canceled);
    }
}

TEST_F(Backtest, OurOrderHasItsRealPlaceInTheQueue) {
    EXPECT_EQ(run(buy(100, 5), {{0ms, rests(1, Side::buy, 100, 10)},
                                {5ms, rests(2, Side::buy, 100, 10)},
                                {20ms, rests(3, Side::buy, 100, 50)},
                                {30ms, leaves(2)},
                                {40ms, hits(100, 9)},
                                {50ms, hits(100, 3)}}),
              Lines{"2 at 100, fee 0"});
}

TEST_F(Backtest, ARecordedOrderThatCrossesOursTradesWithItAtOurPrice) {
    terms.maker_fee = Decimal{1, 3};
    EXPECT_EQ(run(buy(103, 5), {{0ms, rests(1, Side::buy, 100, 10)}, {20ms, rests(2, Side::sell, 102, 8)}}),
              Lines{"5 at 103, fee 0.515"});
}

TEST_F(Backtest, WhatWeTakeIsGoneAndCostsTheTakersFee) {
    EXPECT_EQ(run(sell(99, 12), {{0ms, rests(1, Side::buy, 100, 10)}, {1ms, rests(2, Side::buy, 99, 10)}}),
              (Lines{"10 at 100, fee 1", "2 at 99, fee 0.198"}));
    EXPECT_THAT(diary, testing::Contains("16: bid 8 at 99"));
}

TEST_F(Backtest, AnOrderBeyondTheStartingBalanceIsRejected) {
    conditions.account.quote_balance = Decimal{499};
    EXPECT_EQ(run(buy(100, 5), {{0ms, rests(1, Side::buy, 99, 10)}, {20ms, hits(99, 10)}}), Lines{});
    EXPECT_THAT(diary, testing::Contains("23: rejected"));
}

TEST_F(Backtest, ARecordedOrderLosesItsPlaceOnlyIfItGrowsOrMoves) {
    for (const auto& [qty, fills] : {std::pair{8, Lines{"1 at 100, fee 0"}}, {12, Lines{"5 at 100, fee 0"}}}) {
        EXPECT_EQ(run(buy(100, 5), {{0ms, rests(1, Side::buy, 100, 10)},
                                    {20ms, event(EventKind::modify, 1, Side::buy, 100, qty)},
                                    {30ms, hits(100, 9)}}),
                  fills);
    }
}

TEST_F(Backtest, AnExecutionIsNotTakenFromItsOrderTwice) {
    EXPECT_EQ(run(buy(100, 5), {{0ms, rests(1, Side::buy, 100, 10)},
                                {20ms, hits(100, 4)},
                                {20ms, event(EventKind::execution, 1, Side::buy, 100, 4)},
                                {20ms, event(EventKind::modify, 1, Side::buy, 100, 6)},
                                {30ms, hits(100, 7)}}),
              Lines{"1 at 100, fee 0"});
}

TEST_F(Backtest, InAHaltOrdersMayCrossAndNothingTrades) {
    EXPECT_EQ(run(buy(100, 5), {{0ms, rests(1, Side::buy, 99, 10)},
                                {30ms, halt},
                                {31ms, rests(2, Side::sell, 98, 50)},
                                {32ms, hits(99, 50)},
                                {33ms, rests(3, Side::buy, 99, 7)},
                                {80ms, leaves(2)},
                                {90ms, {.kind = EventKind::resume}}}),
              Lines{});
    EXPECT_EQ(diary.back(), "93: bid 17 at 99");
}

TEST_F(Backtest, InAHaltATradeOfLevelsFillsNothing) {
    data = BookData::levels;
    EXPECT_EQ(run(buy(100, 5), {{0ms, shows(Side::buy, 99, 10)}, {30ms, halt}, {31ms, hits(99, 50)}}), Lines{});
}

TEST_F(Backtest, ADistantRecorderIsNotTakenForAColocatedOne) {
    recorder_delay = 100ms;
    for (const BookData kind : {BookData::orders, BookData::levels}) {
        data = kind;
        diary.clear();
        // The strategy sees the book at 103 ms, so its order is there at 113 ms by the exchange's clock.
        const MarketEvent bid = kind == BookData::orders ? rests(1, Side::buy, 99, 10) : shows(Side::buy, 99, 10);
        EXPECT_EQ(run(buy(100, 5), {{0ms, bid}, {50ms, hits(99, 2)}, {114ms, hits(99, 1)}}), Lines{"1 at 100, fee 0"});
        EXPECT_EQ(diary[0], "103: bid 10 at 99");
        EXPECT_THAT(diary, testing::Contains("124: open"));
    }
}

TEST_F(Backtest, WithOnlyQuotesAnOrderBehindTheBestWaitsForItsLevelToBeSeen) {
    data = BookData::quotes;
    EXPECT_EQ(run(buy(98, 5), {{0ms, quotes(Side::buy, 99, 10)},
                               {0ms, quotes(Side::sell, 101, 10)},
                               {20ms, hits(98, 30)},
                               {30ms, quotes(Side::buy, 98, 6)},
                               {30ms, quotes(Side::sell, 101, 10)},
                               {40ms, hits(98, 8)}}),
              Lines{"2 at 98, fee 0"});
}

TEST_F(Backtest, AQuoteAheadOfTheBookFillsUsUnlessQuotesAreOff) {
    data = BookData::levels;
    const Script script{
        {0ms, shows(Side::buy, 99, 10)}, {20ms, quotes(Side::buy, 98, 1)}, {20ms, quotes(Side::sell, 99, 3)}};
    EXPECT_EQ(run(buy(99, 5), script), Lines{"3 at 99, fee 0"});
    conditions.quotes = false;
    EXPECT_EQ(run(buy(99, 5), script), Lines{});
}

TEST_F(Backtest, TheLogHasAnOrdersPlaceAndItsWait) {
    run(buy(100, 5), {{0ms, rests(1, Side::buy, 100, 10)}, {1ms, rests(2, Side::sell, 104, 1)}, {50ms, hits(100, 15)}});
    ASSERT_EQ(findings.orders.size(), 1);
    const backtest::OrderRecord& record = findings.orders[0];
    EXPECT_EQ((std::array{record.sent, record.arrived, record.first_fill, record.closed}),
              (std::array{opening_time + 3ms, opening_time + 13ms, opening_time + 50ms, opening_time + 60ms}));
    EXPECT_EQ(record.ahead, Lots{10});
    EXPECT_EQ(findings.fills[0].mid, 102);
    EXPECT_EQ(findings.tracks[0].spread, 10);
}

TEST_F(Backtest, FundingIsPaidOnThePositionThatTheExchangeHad) {
    data = BookData::levels;
    const MarketEvent funding = event(EventKind::funding, 1'000'000'000, {}, 200, 0);
    const Script script{{0ms, shows(Side::buy, 99, 10)}, {20ms, hits(99, 2)}, {21ms, funding}, {22ms, hits(99, 3)}};
    for (const auto& [kind, paid] :
         {std::pair{InstrumentKind::linear, 0.4}, {InstrumentKind::inverse, 1e-5}, {InstrumentKind::spot, 0}}) {
        terms.kind = kind;
        run(buy(100, 5), script);
        EXPECT_DOUBLE_EQ(findings.tracks[0].position.funding, paid);
    }
}

TEST_F(Backtest, ARunCanBeSteppedWithItsDeskUsedInBetween) {
    backtest::Simulation simulation =
        start({}, {{0ms, rests(1, Side::buy, 100, 10)}, {20ms, rests(2, Side::buy, 101, 4)}});
    Desk& desk = simulation.desk();
    ASSERT_TRUE(simulation.elapse(22ms));
    EXPECT_EQ(desk.book(0).bid().price, Ticks{100});
    ASSERT_TRUE(simulation.elapse(1ms));
    EXPECT_EQ(desk.now(), opening_time + 23ms);
    EXPECT_EQ(desk.book(0).bid().price, Ticks{101});
    ASSERT_TRUE(desk.place_market(0, Side::sell, {6}));
    desk.record("edge", 7);
    ASSERT_TRUE(simulation.elapse(20ms));
    EXPECT_EQ(desk.position(0).qty, Lots{-6});
    EXPECT_FALSE(simulation.elapse(Duration::max()));
    EXPECT_EQ(desk.now(), opening_time + 1min);
    EXPECT_EQ(finish(std::move(simulation)), (Lines{"4 at 101, fee 0.404", "2 at 100, fee 0.2"}));
    // The samples are 10 ms apart.
    EXPECT_THAT(std::span{findings.signals.at(0).values}.subspan(2, 2), testing::ElementsAre(testing::IsNan(), 7));
}

TEST_F(Backtest, AMarketOrderStopsAtTheLimitOfSlippage) {
    backtest::Simulation simulation = start({}, {{0ms, rests(1, Side::sell, 1000, 1)},
                                                 {0ms, rests(2, Side::sell, 1010, 1)},
                                                 {0ms, rests(3, Side::sell, 1011, 1)}});
    simulation.elapse(5ms);
    ASSERT_TRUE(simulation.desk().place_market(0, Side::buy, {3}));
    EXPECT_EQ(simulation.desk().place_market(0, Side::sell, {3}).error(), Refusal::bad_order);
    EXPECT_EQ(finish(std::move(simulation)), (Lines{"1 at 1000, fee 1", "1 at 1010, fee 1.01"}));
}

TEST_F(Backtest, TheVenuesLimitRefusesOrdersUntilItsWindowEnds) {
    conditions.order_limit = *backtest::OrderLimit::parse("2/1s+3/1m");
    backtest::Simulation simulation = start({}, {{0ms, rests(1, Side::buy, 100, 10)}});
    std::vector<bool> placed;
    for (int step = 0; step < 6; ++step) {
        simulation.elapse(300ms);
        placed.push_back(static_cast<bool>(simulation.desk().place(buy(90, 1))));
    }
    EXPECT_EQ(placed, (std::vector{true, true, false, true, false, false}));
    finish(std::move(simulation));
    EXPECT_EQ(findings.counters.refusals[static_cast<std::size_t>(Refusal::venue_order_limit)], 3);
}

TEST_F(Backtest, OneSignalTooManyIsRefused) {
    backtest::Simulation simulation = start({}, {});
    for (std::size_t index = 0; index < backtest::Sampling::max_signals; ++index) {
        simulation.desk().record(std::to_string(index), 1);
    }
    simulation.desk().record("0", 2);
    EXPECT_THROW(simulation.desk().record("more", 1), BadInput);
}

}  // namespace
}  // namespace pitside::trader::test

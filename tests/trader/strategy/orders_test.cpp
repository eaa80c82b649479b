#include <random>

#include "tests/trader/strategy/rig.hpp"

namespace pitside::trader::test {
namespace {

using Kind = Report::Kind;

TEST(Orders, AFillMayComeBeforeItsAcknowledgementAndTwice) {
    Rig rig;
    const OrderId id = rig.place(buy(99, 10));
    rig.fill(id, 4, 4);
    rig.say(Kind::open, id);
    rig.fill(id, 4, 4);
    rig.fill(id, 6, 10);
    rig.say(Kind::open, id);
    EXPECT_EQ(rig.heard(), (Lines{"fill 4 at 99", "open", "fill 6 at 99", "filled"}));
    EXPECT_EQ(rig.orders().total(0).qty, Lots{10});
}

TEST(Orders, ACancelThatCrossesAFillClosesTheOrderOnlyOnceTheFillIsIn) {
    Rig rig;
    const OrderId id = rig.place(buy(99, 10));
    rig.act([&](Desk& desk) { desk.cancel(id); });
    rig.say(Kind::closed, id, 3);
    EXPECT_EQ(rig.orders().live().size(), 1U);
    rig.fill(id, 3, 3);
    EXPECT_EQ(rig.heard(), (Lines{"unknown", "fill 3 at 99", "canceled"}));
}

TEST(Orders, ACancelThatOvertookItsOrderIsSentAgain) {
    Rig rig;
    const OrderId id = rig.place(buy(99, 10));
    rig.act([&](Desk& desk) { desk.cancel(id); });
    rig.trader->on_report({.kind = Kind::unchanged, .order = id, .reason = Reason::unknown_order});
    rig.say(Kind::open, id);
    EXPECT_EQ(rig.writes(), (Lines{"buy 10 at 99", "cancel buy 10 at 99", "cancel buy 10 at 99"}));
}

TEST(Orders, OneThatGetsNoAnswerIsAskedAboutAndNeverSentAgain) {
    Rig rig;
    const OrderId id = rig.place(buy(99, 10));
    rig.wait(5200ms);
    EXPECT_EQ(rig.writes(), (Lines{"buy 10 at 99", "inquire buy 10 at 99"}));
    rig.say(Kind::open, id);
    rig.wait(1min);
    EXPECT_EQ(rig.writes(), Lines{});
    EXPECT_EQ(rig.heard(), (Lines{"unknown", "open"}));
}

TEST(Orders, OneThatTheVenueLacksIsLostOnlyOnceItCannotBeOnItsWay) {
    Rig rig;
    const OrderId id = rig.place(buy(99, 10));
    rig.say(Kind::in_doubt, id);
    rig.say(Kind::absent, id);
    EXPECT_EQ(rig.heard(), Lines{"unknown"});
    rig.wait(5s);
    rig.say(Kind::absent, id);
    EXPECT_EQ(rig.heard(), Lines{"lost"});

    (void)rig.writes();
    rig.say(Kind::open, id);
    rig.fill(id, 2, 2);
    EXPECT_EQ(rig.writes(), Lines{"cancel buy 10 at 99"});
    EXPECT_EQ(rig.orders().total(0).qty, Lots{2});
}

TEST(Orders, AfterABrokenConnectionCancelsWaitAndEveryOrderIsAskedAbout) {
    Rig rig;
    const OrderId first = rig.place(buy(99, 1));
    rig.place(sell(101, 2));
    rig.accept_all();
    (void)rig.writes();
    rig.trader->on_disconnected();
    rig.act([&](Desk& desk) { desk.cancel(first); });
    EXPECT_EQ(rig.try_to_place(buy(98, 1)), "not_connected");
    EXPECT_EQ(rig.writes(), Lines{});
    rig.trader->on_connected(true);
    rig.wait(600ms);
    EXPECT_EQ(rig.writes(), (Lines{"cancel buy 1 at 99", "inquire buy 1 at 99, inquire sell 2 at 101"}));
}

TEST(Orders, AnAmendKeepsTheIdOnlyIfItKeepsThePlace) {
    Rig rig;
    const OrderId id = rig.place(buy(99, 10));
    rig.act([&](Desk& desk) { EXPECT_EQ(desk.amend(id, {99}, {5}).error(), Refusal::not_open); });
    rig.fill(id, 2, 2);
    rig.act([&](Desk& desk) { EXPECT_EQ(*desk.amend(id, {99}, {5}), id); });
    rig.accept_all();
    rig.act([&](Desk& desk) { EXPECT_NE(*desk.amend(id, {98}, {5}), id); });
    EXPECT_EQ(rig.writes(), (Lines{"buy 10 at 99", "reduce to buy 7 at 99", "replace by buy 5 at 98"}));

    report_failure(rig.requests.back(), Reason::insufficient_funds,
                   [&](const Report& news) { rig.trader->on_report(news); });
    ASSERT_EQ(rig.orders().live().size(), 1U);
    EXPECT_EQ(rig.orders().live()[0]->id, id);
    EXPECT_EQ(rig.orders().live()[0]->state, OrderState::open);
}

TEST(Orders, ReportsThatAreShuffledRepeatedAndDroppedEndInTheTruth) {
    Rig rig{{.settings = {"limits.max_rate=0"}}};
    std::mt19937 random{1};
    std::int64_t position = 0;
    for (int round = 0; round < 500; ++round) {
        const OrderId id = rig.place(buy(99, 10));
        rig.act([&](Desk& desk) { desk.cancel(id); });
        std::vector<Report> truth{{.kind = Kind::open, .order = id}};
        Lots filled;
        for (Lots qty; qty = {1 + static_cast<int>(random() % 6)}, filled + qty <= Lots{10};) {
            truth.push_back(
                {.kind = Kind::fill, .order = id, .filled = filled += qty, .fill = {.price = {99}, .qty = qty}});
        }
        truth.push_back({.kind = Kind::closed, .order = id, .filled = filled, .closed = CloseReason::canceled});
        position += filled.count;

        for (std::size_t count = 0; count < truth.size(); ++count)
            rig.trader->on_report(truth[random() % truth.size()]);
        rig.wait(6s);
        const Request& last = rig.requests.back();
        if (last.kind == Request::Kind::inquire && last.order == id) {
            for (const Report& report : truth) rig.trader->on_report(report);
        }
        ASSERT_TRUE(rig.orders().live().empty()) << "round " << round;
        ASSERT_EQ(rig.orders().total(0).qty.count, position) << "round " << round;
    }
}

TEST(Positions, ProfitIsRealisedAtTheAverageCostAndMayCrossZero) {
    Rig rig;
    const OrderId bid = rig.place(buy(110, 20));
    const OrderId ask = rig.place(sell(90, 30));
    rig.fill(bid, 10, 10, 100, 1);
    rig.fill(bid, 10, 20, 110, 2);
    rig.fill(ask, 30, 30, 108, -0.5);
    const Position& position = rig.orders().position(0, 0);
    EXPECT_EQ(position.qty, Lots{-10});
    EXPECT_DOUBLE_EQ(position.realised, 20 * (108 - 105));
    EXPECT_DOUBLE_EQ(position.unrealised(100, rig.instruments[0]), 10 * (108 - 100));
    EXPECT_DOUBLE_EQ(position.profit(100, rig.instruments[0]), 60 + 80 - 2.5);
}

TEST(Limits, EachRefusesWhatIsJustBeyondIt) {
    Rig rig{{.settings = {"limits.max_order_qty=10", "limits.max_order_notional=2000", "limits.max_position=15",
                          "limits.XUSD.max_open_notional=4000"}}};
    EXPECT_EQ(rig.try_to_place(buy(0, 1)), "bad_order");
    EXPECT_EQ(rig.try_to_place({1, Side::buy, {1}, {1}}), "bad_order");
    EXPECT_EQ(rig.try_to_place(buy(1, 11)), "order_qty");
    EXPECT_EQ(rig.try_to_place(buy(201, 10)), "order_notional");
    EXPECT_EQ(rig.try_to_place(buy(200, 10)), "placed");
    rig.fill(rig.requests.back().order, 4, 4);
    EXPECT_EQ(rig.try_to_place(buy(100, 6)), "position");
    EXPECT_EQ(rig.try_to_place(buy(200, 5)), "placed");
    EXPECT_EQ(rig.try_to_place(sell(181, 10)), "open_notional");
    EXPECT_EQ(rig.try_to_place(sell(180, 10)), "placed");
}

TEST(Limits, LiveOrdersAndTimersAreCounted) {
    Rig rig{{.settings = {"limits.max_rate=0"}}};
    rig.act([](Desk& desk) {
        for (std::size_t count = 0; count < OrderStore::max_live; ++count) ASSERT_TRUE(desk.place(buy(1, 1)));
    });
    EXPECT_EQ(rig.try_to_place(buy(1, 1)), "too_many_orders");
    rig.act([](Desk& desk) { desk.start_timer(max_timers, std::chrono::seconds{1}); });
    EXPECT_EQ(rig.orders().halt_cause(), "puppet: timer 16 is not below 16");
}

TEST(Limits, ThePositionCountsEveryStrategy) {
    Rig rig{{.strategies = {"a=puppet", "b=puppet"}, .settings = {"limits.max_position=15"}}};
    const OrderId others = rig.place(buy(99, 10), 1);
    rig.fill(others, 8, 8);
    EXPECT_EQ(rig.try_to_place(buy(99, 6)), "position");
    rig.act([&](Desk& desk) {
        EXPECT_EQ(desk.order(others), nullptr);
        EXPECT_EQ(desk.position(0).qty, Lots{});
        desk.cancel_all();
    });
    EXPECT_EQ(rig.writes(), Lines{"buy 10 at 99"});
    EXPECT_EQ(rig.heard(), Lines{});
}

TEST(Limits, ABookThatIsNotLiveLosesItsOrdersAndTakesNoMore) {
    Rig rig;
    rig.place(buy(99, 10));
    rig.show(99, 101, 0, feed::BookState::stale);
    EXPECT_EQ(rig.try_to_place(buy(99, 1)), "book_not_live");
    EXPECT_EQ(rig.writes(), (Lines{"buy 10 at 99", "cancel buy 10 at 99"}));
}

TEST(Limits, AnUnrealisedLossThrowsTheKillSwitch) {
    Rig rig{{.settings = {"limits.max_loss=50"}}};
    rig.fill(rig.place(buy(100, 20)), 10, 10, 100);
    rig.show(94, 96);
    EXPECT_FALSE(rig.orders().stopped());
    rig.show(93, 95);
    EXPECT_EQ(rig.orders().halt_cause(), "the loss in XUSD is 60, beyond max_loss 50");
    EXPECT_EQ(rig.writes().back(), "cancel buy 20 at 100");
    EXPECT_EQ(rig.try_to_place(buy(90, 1)), "not called");
}

TEST(Groups, PassTheLimitsAsAWholeOrNotAtAll) {
    Rig rig{{.settings = {"limits.max_position=10"}}};
    std::array<OrderId, 2> ids{};
    rig.act([&](Desk& desk) { EXPECT_EQ(desk.place(std::array{buy(99, 6), buy(98, 6)}, ids), Refusal::position); });
    EXPECT_TRUE(rig.orders().live().empty());
    rig.act([&](Desk& desk) { EXPECT_FALSE(desk.place(std::array{buy(99, 6), buy(98, 4)}, ids)); });
    EXPECT_EQ(rig.writes(), Lines{"buy 6 at 99, buy 4 at 98"});
}

TEST(RateLimit, CancelsGoFirstAndAGroupWaitsToGoWhole) {
    Rig rig{{.settings = {"limits.max_rate=3"}}};
    const OrderId first = rig.place(buy(91, 1));
    rig.wait(100ms);
    rig.place(buy(92, 1));
    rig.accept_all();
    (void)rig.writes();
    rig.act([&](Desk& desk) {
        std::array<OrderId, 2> ids{};
        EXPECT_FALSE(desk.place(std::array{buy(93, 1), buy(94, 1)}, ids));
        EXPECT_TRUE(desk.place(buy(95, 1)));
        EXPECT_EQ(desk.place(buy(96, 1)).error(), Refusal::rate);
        desk.cancel(first);
    });
    EXPECT_EQ(rig.writes(), Lines{"cancel buy 1 at 91"});
    rig.wait(999ms);
    EXPECT_EQ(rig.writes(), Lines{});
    rig.wait(1ms);
    EXPECT_EQ(rig.writes(), Lines{"buy 1 at 93, buy 1 at 94, buy 1 at 95"});
}

}  // namespace
}  // namespace pitside::trader::test

#include <filesystem>

#include "tests/support/allocations.hpp"
#include "tests/support/environment.hpp"
#include "tests/trader/strategy/rig.hpp"

namespace pitside::trader::test {
namespace {

using pitside::test::TemporaryDirectory;
using testing::HasSubstr;

TEST(Callbacks, AnEventRaisedWithinOneComesAfterIt) {
    Rig rig;
    rig.act([&](Desk& desk) {
        desk.cancel(*desk.place(buy(99, 1)));
        rig.puppet().heard.emplace_back("returning");
    });
    EXPECT_EQ(rig.heard(), (Lines{"returning", "canceled"}));
    EXPECT_EQ(rig.writes(), Lines{});
}

TEST(Callbacks, ThatThrowOrNeverEndThrowTheKillSwitch) {
    Rig throwing;
    throwing.place(buy(99, 1));
    throwing.act([](Desk& desk) { (void)desk.book(3); });
    EXPECT_EQ(throwing.orders().halt_cause(), "puppet: there is no instrument 3");
    EXPECT_EQ(throwing.writes().back(), "cancel buy 1 at 99");

    Rig endless;
    const auto churn = [](Desk& desk) {
        if (const auto id = desk.place(buy(99, 1))) desk.cancel(*id);
    };
    endless.puppet().after_order = [&](Desk& desk, const OwnOrder&) { churn(desk); };
    endless.act(churn);
    EXPECT_THAT(endless.orders().halt_cause(), HasSubstr("without end"));
}

TEST(Callbacks, TimersFireOnceAtTheirLastDeadline) {
    Rig rig;
    rig.act([](Desk& desk) {
        desk.start_timer(1, 1s);
        desk.start_timer(1, 3s);
        desk.start_timer(2, 2s);
        desk.start_timer(3, 2s);
        desk.cancel_timer(3);
    });
    rig.wait(1h);
    EXPECT_EQ(rig.heard(), (Lines{"timer 2", "timer 1"}));
}

TEST(Callbacks, NothingAllocatesFromABookToALoggedOrderAndItsAnswer) {
    const TemporaryDirectory folder;
    Rig rig{
        {.strategies = {"join-best", "avellaneda-stoikov"}, .settings = {"refresh=10ms"}, .directory = folder.path()}};
    rig.reserve(10'000);
    const std::uint64_t before = pitside::test::allocations();
    for (int step = 0; step < 300; ++step) {
        rig.show(200 + step % 7, 220 + step % 5);
        rig.wait(50ms);
        rig.accept_all();
    }
    EXPECT_EQ(pitside::test::allocations(), before);
    EXPECT_GT(rig.orders().counters().orders, 600U);
}

TEST(Parameters, ABadValueChangesNone) {
    Rig rig{{.strategies = {"join-best"}, .settings = {"size=3", "limits.max_rate=5"}}};
    rig.accept_all();
    (void)rig.writes();
    EXPECT_EQ(rig.configure({"size=2", "limits.max_rate=x"}).error().message,
              R"(test: max_rate: "x" is not a whole number)");
    EXPECT_EQ(rig.configure({"size=2", "join-best.sise=1"}).error().message,
              R"(test: unknown parameter "sise"; did you mean "size"?)");
    EXPECT_EQ(rig.configure({"size=-2"}).error().message, R"(test: size: "-2" is below 0)");
    EXPECT_THAT(rig.configure({"limits.YUSD.max_loss=1"}).error().message, HasSubstr("unknown market"));
    ASSERT_TRUE(rig.trader->on_parameters());
    EXPECT_EQ(rig.writes(), Lines{});
    EXPECT_EQ(rig.strategy_set.limits().markets[0].max_rate, 5);

    ASSERT_TRUE(rig.configure({"size=2"}));
    ASSERT_TRUE(rig.trader->on_parameters());
    EXPECT_EQ(rig.writes(), Lines{"reduce to buy 2 at 99, reduce to sell 2 at 101"});
    EXPECT_EQ(rig.strategy_set.limits().markets[0].max_rate, MarketLimits{}.max_rate);
}

TEST(OrderLog, ARestartSettlesTheOldOrdersBeforeAnyStrategyStarts) {
    const TemporaryDirectory folder;
    OrderId old{};
    {
        Rig crashed{{.directory = folder.path()}};
        old = crashed.place(buy(99, 10));
        crashed.trader->on_report({.order = old, .number = OrderNumber{77}});
        crashed.fill(old, 3, 3, 99, 0.25);
    }
    Rig rig{{.directory = folder.path()}};
    EXPECT_EQ(rig.writes(), Lines{"inquire buy 10 at 99"});
    EXPECT_EQ(rig.requests.back().filled, Lots{3});
    EXPECT_EQ(rig.requests.back().number, OrderNumber{77});
    rig.fill(old, 3, 3);
    rig.fill(old, 2, 5);
    rig.say(Report::Kind::open, old, 5);
    EXPECT_EQ(rig.writes(), Lines{"cancel buy 10 at 99"});
    EXPECT_FALSE(rig.trader->started());

    rig.say(Report::Kind::closed, old, 5);
    EXPECT_GT(rig.place(buy(98, 1)), old);
    EXPECT_EQ(rig.orders().position(0, 0).qty, Lots{5});
    EXPECT_EQ(rig.orders().position(0, 0).fees, 0.25);
}

TEST(OrderLog, ThePositionThatAnotherStrategyLeftCountsAgainstTheLimit) {
    const TemporaryDirectory folder;
    {
        Rig earlier{{.strategies = {"other=puppet"}, .directory = folder.path()}};
        earlier.fill(earlier.place(buy(99, 8)), 8, 8);
    }
    Rig rig{{.settings = {"limits.max_position=10"}, .directory = folder.path()}};
    EXPECT_EQ(rig.try_to_place(buy(99, 3)), "position");
    EXPECT_EQ(rig.try_to_place(buy(99, 2)), "placed");
}

TEST(OrderLog, StaysSmallAndForgetsNothing) {
    const TemporaryDirectory folder;
    {
        Rig rig{{.settings = {"limits.max_rate=0"}, .directory = folder.path()}};
        rig.place(sell(500, 7));
        for (int round = 0; round < 2000; ++round) {
            rig.fill(rig.place(buy(99, 1)), 1, 1);
            rig.trader->tidy();
        }
    }
    EXPECT_LT(std::distance(std::filesystem::directory_iterator{folder.path()}, {}), 10);
    Rig rig{{.directory = folder.path()}};
    EXPECT_EQ(rig.writes(), Lines{"inquire sell 7 at 500"});
    EXPECT_EQ(rig.orders().total(0).qty, Lots{2000});
}

TEST(OrderLog, RefusesARunThatCouldNotSettleIt) {
    const TemporaryDirectory folder;
    Rig{{.directory = folder.path()}}.place(buy(99, 10));
    const auto refusal = [&](const std::string& strategy, const Instrument& instrument) {
        return OrderLog::open(folder.path(), {&strategy, 1}, {&instrument, 1}, 0).error().message;
    };
    EXPECT_THAT(refusal("other", {"XUSD"}), HasSubstr("puppet may still have orders in XUSD"));
    EXPECT_THAT(refusal("puppet", {"XUSD", {}, *Increment::of({1, 1})}), HasSubstr("in lots of 1"));
}

TEST(OrderLog, OpensOneOfVersion1) {
    const TemporaryDirectory folder;
    std::filesystem::copy("tests/trader/strategy/fixtures/order-log-1", folder.path());
    Rig rig{{.directory = folder.path()}};
    EXPECT_EQ(rig.log->tag(), 7U);
    EXPECT_EQ(rig.writes(), Lines{"inquire buy 10 at 99"});
    EXPECT_EQ(rig.requests.back().filled, Lots{6});
    const Position& position = rig.orders().position(0, 0);
    EXPECT_EQ(std::tuple(position.qty.count, position.cost, position.realised, position.fees, position.fills),
              std::tuple(4, 396, 12, 0.75, 2U));
    EXPECT_EQ(feed::to_string(position.held), "4");
}

TEST(OrderLog, OpensOneOfVersion2) {
    const TemporaryDirectory folder;
    std::filesystem::copy("tests/trader/strategy/fixtures/order-log-2", folder.path());
    Rig rig{{.directory = folder.path()}};
    EXPECT_EQ(rig.writes(), Lines{"inquire buy 10 at 99"});
    EXPECT_EQ(feed::to_string(rig.orders().position(0, 0).held), "4.995");
    EXPECT_EQ(feed::to_string(rig.log->funds().at("X")), "14.995");
    EXPECT_EQ(feed::to_string(rig.log->funds().at("USD")), "505");
}

TEST(Stopping, AStrategyMayStillTakeButNotRest) {
    Rig rig;
    rig.place(buy(98, 1));
    rig.writes();
    rig.puppet().at_stop = [](Desk& desk) {
        EXPECT_EQ(desk.place(sell(105, 1)).error(), Refusal::halted);
        EXPECT_TRUE(desk.place_market(0, Side::sell, {4}));
    };
    rig.trader->stop();
    rig.trader->stop();
    EXPECT_EQ(rig.writes(), Lines{"cancel buy 1 at 98, sell 4 at 99"});
}

TEST(Stopping, AfterTheKillSwitchAStrategyIsToldButSendsNothing) {
    Rig rig;
    int calls = 0;
    rig.puppet().at_stop = [&](Desk& desk) {
        ++calls;
        EXPECT_EQ(desk.place_market(0, Side::sell, {4}).error(), Refusal::halted);
    };
    rig.act([](Desk& desk) { desk.halt("enough"); });
    rig.trader->stop();
    EXPECT_EQ(calls, 1);
    EXPECT_EQ(rig.writes(), Lines{});
}

}  // namespace
}  // namespace pitside::trader::test

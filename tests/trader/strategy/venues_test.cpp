#include "tests/support/environment.hpp"
#include "tests/trader/strategy/rig.hpp"

namespace pitside::trader::test {
namespace {

using pitside::test::TemporaryDirectory;
using testing::HasSubstr;

/// X in spot at the venue a, and in contracts of ten at the venue b.
std::vector<Instrument> two_venues() {
    return {{.name = "a:XUSD", .base = "X", .quote = "USD"},
            {.name = "b:X-PERP",
             .base = "X",
             .quote = "USDT",
             .kind = InstrumentKind::linear,
             .multiplier = *Increment::of({10}),
             .venue = 1}};
}

NewOrder at_b(NewOrder order) {
    order.instrument = 1;
    return order;
}

void open_and_fill(Rig& rig, const NewOrder& order) {
    const OrderId id = rig.place(order);
    const OwnFill fill{.price = order.price, .qty = order.qty};
    rig.trader->on_report({.kind = Report::Kind::fill, .order = id, .filled = order.qty, .fill = fill},
                          order.instrument);
}

TEST(Venues, OneThatIsDownStopsOnlyTheQuotesOfStrategiesThatNeedIt) {
    Rig rig{{.strategies = {"hedger=puppet", "alone=puppet"}, .instruments = two_venues()}};
    rig.act([](Desk& desk) { desk.need(1); });
    rig.place(buy(99, 1));
    rig.place({.side = Side::sell, .price = {90}, .qty = {3}, .stop_price = {91}});
    rig.place(buy(98, 2), 1);
    rig.accept_all();
    rig.writes();

    rig.trader->on_disconnected(1);
    EXPECT_EQ(rig.writes(), Lines{"cancel buy 1 at 99"});
    EXPECT_EQ(rig.try_to_place(buy(99, 1)), "venue_down");
    EXPECT_EQ(rig.try_to_place(at_b(buy(99, 1))), "not_connected");
    EXPECT_EQ(rig.try_to_place({0, Side::sell, {99}, {1}, TimeInForce::ioc}), "placed");
    EXPECT_NE(rig.place(buy(97, 2), 1), OrderId::none);

    rig.trader->on_connected(false, 1);
    EXPECT_EQ(rig.try_to_place(buy(99, 1)), "placed");
}

TEST(Venues, TheKillSwitchIsThrownOnlyWhenTheLastHasFailed) {
    Rig rig{{.instruments = two_venues()}};
    rig.trader->fail(1, "b: the key is revoked");
    EXPECT_EQ(rig.try_to_place(buy(99, 1)), "placed");
    rig.trader->on_connected(false, 1);
    EXPECT_EQ(rig.try_to_place(at_b(buy(99, 1))), "not_connected");
    rig.trader->fail(0, "a: so is this one");
    EXPECT_EQ(rig.orders().halt_cause(), "a: so is this one");
}

TEST(Venues, EachHasItsOwnRateAndItsOwnWrite) {
    Rig rig{{.settings = {"limits.a.max_rate=2"}, .instruments = two_venues()}};
    rig.act([](Desk& desk) {
        std::array<OrderId, 3> ids{};
        EXPECT_FALSE(desk.place(std::array{buy(97, 1), at_b(sell(101, 1)), buy(96, 1)}, ids));
    });
    EXPECT_EQ(rig.writes(), (Lines{"buy 1 at 97, buy 1 at 96", "sell 1 at 101"}));
    rig.place(buy(95, 1));
    rig.place(at_b(sell(102, 1)));
    EXPECT_EQ(rig.writes(), Lines{"sell 1 at 102"});
    rig.wait(1s);
    EXPECT_EQ(rig.writes(), Lines{"buy 1 at 95"});
}

TEST(Venues, AReportFromOneDoesNotTouchAnothersOrder) {
    Rig rig{{.instruments = two_venues()}};
    const OrderId id = rig.place(buy(99, 1));
    rig.writes();
    rig.trader->on_report({.kind = Report::Kind::open, .order = id, .instrument = 1}, 1);
    EXPECT_EQ(rig.orders().live()[0]->state, OrderState::pending_new);
    ASSERT_EQ(rig.writes().size(), 1U);
    EXPECT_EQ(rig.requests.back().kind, Request::Kind::cancel);
    EXPECT_EQ(rig.requests.back().terms.instrument, 1U);
}

TEST(Venues, TheNetPositionCountsContractsAtTheirSize) {
    Rig rig{{.settings = {"limits.max_net_position=25"}, .instruments = two_venues()}};
    open_and_fill(rig, buy(100, 20));
    EXPECT_EQ(rig.try_to_place(at_b(buy(100, 1))), "net_position");
    open_and_fill(rig, at_b(sell(100, 2)));
    EXPECT_EQ(rig.try_to_place(buy(99, 26)), "net_position");
    EXPECT_EQ(rig.try_to_place(buy(99, 25)), "placed");
}

TEST(Venues, TheTotalLossNetsAHedgeEvenWhileOneBookIsStale) {
    Rig rig{{.settings = {"limits.max_total_loss=100"}, .instruments = two_venues()}};
    open_and_fill(rig, buy(100, 20));
    open_and_fill(rig, at_b(sell(100, 2)));
    rig.show(99, 101, 1, feed::BookState::stale);
    rig.show(79, 81, 0);
    EXPECT_FALSE(rig.orders().stopped());
    rig.show(85, 87, 1);
    EXPECT_EQ(rig.orders().halt_cause(), "the loss over all markets is 120, beyond max_total_loss 100");

    rig.instruments[1].quote = "BTC";
    EXPECT_THAT(rig.configure({"limits.max_total_loss=1"}).error().message, HasSubstr("one quote asset"));
}

TEST(Venues, ALogKnowsItsOwnMarketsByTheirSymbols) {
    const TemporaryDirectory folder;
    {
        Rig together{{.instruments = two_venues(), .directory = folder.path()}};
        open_and_fill(together, buy(100, 20));
        together.place(at_b(sell(101, 1)));
        together.trader->tidy();
    }
    const Rig alone{{.directory = folder.path()}};
    EXPECT_EQ(alone.orders().total(0).qty, Lots{20});
    EXPECT_TRUE(alone.orders().live().empty());
}

TEST(HedgedMaker, ItsUsualSizeCanBeHedged) {
    std::vector<Instrument> instruments = two_venues();
    instruments[1].min_qty = Lots{3};
    Rig rig{{.strategies = {"hedged-maker"}, .instruments = instruments}};
    EXPECT_EQ(rig.writes(), Lines{"buy 30 at 98, sell 30 at 102"});
}

TEST(HedgedMaker, QuotesWithinItsHedgeAndSendsOneHedgeAtATime) {
    Rig rig{{.strategies = {"hedged-maker"}, .settings = {"size=20", "edge=0.02"}, .instruments = two_venues()}};
    EXPECT_EQ(rig.writes(), Lines{"buy 20 at 97, sell 20 at 104"});
    const OrderId bid = rig.requests[0].order;
    rig.accept_all();
    rig.fill(bid, 7, 7, 97);
    EXPECT_EQ(rig.writes(), Lines{});
    rig.fill(bid, 3, 10, 97);
    EXPECT_EQ(rig.writes(), Lines{"sell 1 at 99"});
    const OrderId hedge = rig.requests.back().order;
    rig.fill(bid, 10, 20, 97);
    EXPECT_EQ(rig.writes(), Lines{});

    rig.trader->on_report({.kind = Report::Kind::closed, .order = hedge, .closed = CloseReason::expired}, 1);
    EXPECT_EQ(rig.writes(), Lines{});
    rig.wait(250ms);
    EXPECT_EQ(rig.writes(), Lines{"sell 2 at 99"});
    rig.trader->on_disconnected(1);
    EXPECT_EQ(rig.writes(), Lines{"cancel sell 20 at 104"});
}

}  // namespace
}  // namespace pitside::trader::test

#include "tests/support/environment.hpp"
#include "tests/trader/strategy/rig.hpp"

namespace pitside::trader::test {
namespace {

using pitside::test::TemporaryDirectory;
using testing::HasSubstr;

Rig::Options perpetual(Lines settings = {}, std::string directory = {}) {
    return {.settings = std::move(settings),
            .instruments = {{.name = "X-PERP", .base = "X", .quote = "USD", .kind = InstrumentKind::linear}},
            .directory = std::move(directory),
            .funding = {.reported = true}};
}

feed::Quantity dollars(std::int64_t count) { return *feed::exactly<feed::Quantity>({count}); }

/// At a mark of 100 and a maintenance rate of 2.5%.
void report(Rig& rig, std::int64_t qty, double liquidation_price = 0, std::int64_t equity = 10'000) {
    const AccountPosition position{.qty = {qty},
                                   .mark_price = 100,
                                   .liquidation_price = liquidation_price,
                                   .maintenance_margin = 2.5 * static_cast<double>(std::abs(qty))};
    rig.trader->on_positions({&position, 1}, std::array{MarginBalance{"USD", dollars(equity), dollars(equity)}});
}

void trade(Rig& rig, const NewOrder& order, std::size_t owner = 0) {
    rig.fill(rig.place(order, owner), order.qty.count, order.qty.count, order.price.count);
}

AccountPosition account(const Rig& rig) { return *rig.orders().portfolio().account_position(0); }

TEST(Contracts, NoStrategyStartsBeforeThePositionIsKnownAndAnothersCountsAgainstTheLimit) {
    Rig rig{perpetual({"limits.max_position=10"})};
    EXPECT_FALSE(rig.trader->started());
    report(rig, 8);
    EXPECT_EQ(rig.try_to_place(buy(99, 3)), "position");
    EXPECT_EQ(rig.try_to_place(buy(99, 2)), "placed");
    EXPECT_EQ(rig.orders().total(0).qty, Lots{});
}

TEST(Contracts, TheLiquidationPriceFollowsFillsBetweenReports) {
    Rig rig{perpetual({"limits.min_liquidation_distance=0"})};
    report(rig, 0, 0, 60);
    trade(rig, buy(100, 5));
    report(rig, 5, (500 - 60) / (5 * 0.975), 60);
    trade(rig, buy(100, 5));
    // The example of docs/perpetuals.md.
    EXPECT_NEAR(account(rig).liquidation_price, 96.41, 0.005);
    trade(rig, sell(100, 20));
    EXPECT_NEAR(account(rig).liquidation_price, 1060 / 10.25, 1e-9);
}

TEST(Contracts, NothingMayBringTheLiquidationPriceTooNear) {
    Rig rig{perpetual({"limits.min_liquidation_distance=0.1"})};
    report(rig, 0, 0, 100);
    EXPECT_EQ(rig.try_to_place(buy(100, 11)), "liquidation_distance");
    trade(rig, buy(100, 6));
    report(rig, 6, 500 / (6 * 0.975), 100);
    rig.place(buy(99, 1));
    EXPECT_EQ(rig.try_to_place(buy(99, 2)), "liquidation_distance");
    rig.place(sell(105, 6));
    rig.accept_all();
    rig.writes();

    rig.show(93, 95);
    EXPECT_EQ(rig.writes(), Lines{"cancel buy 1 at 99"});
    EXPECT_TRUE(rig.orders().portfolio().is_near_liquidation(0));
    EXPECT_EQ(rig.try_to_place({.side = Side::sell, .price = {93}, .qty = {60}, .reduce_only = true}), "placed");
}

TEST(Contracts, AReportThatLagsAFillIsNoDifference) {
    Rig rig{perpetual()};
    report(rig, 0);
    for (int held = 0; held < 3; ++held) {
        trade(rig, buy(100, 1));
        report(rig, held);
    }
    EXPECT_TRUE(rig.orders().portfolio().wants_report(0));
    report(rig, 3);
    EXPECT_TRUE(rig.orders().portfolio().settled(0));
    EXPECT_FALSE(rig.orders().stopped());
}

TEST(Contracts, DeleveragingIsSharedOutAsFillsAndTheRunGoesOn) {
    Rig::Options options = perpetual();
    options.strategies = {"a=puppet", "b=puppet"};
    Rig rig{options};
    report(rig, 0);
    trade(rig, sell(100, 6));
    trade(rig, sell(100, 3), 1);
    rig.heard();
    for (int repeat = 0; repeat < 3; ++repeat) {
        rig.trader->on_forced_close({0, FillCause::deleveraging, 94});
        report(rig, -3);
        report(rig, -3);
    }
    EXPECT_EQ(rig.heard(), Lines{"fill 4 at 94"});
    EXPECT_EQ(rig.orders().position(1, 0).qty, Lots{-1});
    EXPECT_EQ(rig.orders().total(0).realised, 36);
    EXPECT_FALSE(rig.orders().stopped());
}

TEST(Contracts, ALiquidationThrowsTheKillSwitchAndIsBooked) {
    Rig rig{perpetual()};
    report(rig, 0);
    trade(rig, buy(100, 10));
    rig.trader->on_forced_close({0, FillCause::liquidation, 96});
    EXPECT_EQ(rig.orders().halt_cause(), "the position in X-PERP was liquidated");
    report(rig, 0);
    report(rig, 0);
    EXPECT_EQ(rig.orders().total(0).realised, -40);
}

TEST(Contracts, APositionThatShrankUnseenHaltsEachRunUntilItIsAccepted) {
    const TemporaryDirectory folder;
    {
        Rig crashed{perpetual({}, folder.path())};
        report(crashed, 0);
        trade(crashed, buy(100, 10));
    }
    for (int run = 0; run < 2; ++run) {
        Rig rig{perpetual({}, folder.path())};
        report(rig, 4);
        report(rig, 4);
        EXPECT_THAT(rig.orders().halt_cause(), HasSubstr("position in X-PERP is 4, where the fills make it 10"));
        EXPECT_FALSE(rig.trader->started());
    }
    Rig::Options options = perpetual({}, folder.path());
    options.accepts_balances = true;
    Rig rig{options};
    report(rig, 4);
    EXPECT_TRUE(rig.trader->started());
    EXPECT_EQ(rig.orders().total(0).qty, Lots{4});
}

TEST(Contracts, EachFundingPaymentCountsOnceAlsoAfterARestart) {
    const TemporaryDirectory folder;
    const auto pay = [](Rig& rig, Duration time, std::int64_t paid) {
        rig.trader->on_funding({0, dollars(paid), Timestamp{1000h + time}});
    };
    {
        Rig crashed{perpetual({}, folder.path())};
        report(crashed, 10);
        trade(crashed, buy(100, 10));
        pay(crashed, -1s, 1000);
        pay(crashed, 2s, 8);
        pay(crashed, 1s, -2);
        pay(crashed, 2s, 8);
        EXPECT_EQ(crashed.orders().total(0).funding, 3);
    }
    Rig rig{perpetual({}, folder.path())};
    pay(rig, 2s, 8);
    pay(rig, 3s, 4);
    EXPECT_EQ(rig.orders().total(0).funding, 5);
}

TEST(Contracts, ASimulatedAccountIsLiquidatedAtItsMaintenanceMargin) {
    Rig::Options options = perpetual();
    options.funding = {.quote = Decimal{60}, .maintenance_rate = 0.025};
    Rig rig{options};
    trade(rig, buy(100, 10));
    rig.show(96, 98);
    EXPECT_EQ(feed::to_string(rig.orders().portfolio().margin_balance(0)->equity), "30");
    EXPECT_FALSE(rig.orders().stopped());
    rig.show(95, 97);
    EXPECT_EQ(rig.orders().halt_cause(), "the position in X-PERP was liquidated");
    EXPECT_EQ(feed::to_string(rig.orders().portfolio().margin_balance(0)->wallet), "20");
}

TEST(Contracts, AnInverseOneIsLiquidatedWhereItsCoinsRunOut) {
    Rig::Options options = perpetual();
    options.instruments[0].kind = InstrumentKind::inverse;
    options.funding = {.base = Decimal{1}};
    Rig rig{options};
    trade(rig, buy(100, 400));
    EXPECT_NEAR(account(rig).liquidation_price, 80, 1e-9);
    trade(rig, sell(100, 450));
    EXPECT_EQ(account(rig).liquidation_price, 0);
    trade(rig, sell(100, 450));
    EXPECT_NEAR(account(rig).liquidation_price, 125, 1e-9);
}

TEST(Orders, AMarketOrderCountsAtItsWorstPriceAndTermsMustFitTheMarket) {
    Rig rig{{.settings = {"limits.max_order_notional=1100", "limits.max_slippage=0.1"}}};
    EXPECT_EQ(rig.try_to_place({.qty = {10}, .type = OrderType::market}), "order_notional");
    EXPECT_EQ(rig.try_to_place({.qty = {9}, .type = OrderType::market, .stop_price = {120}}), "order_notional");
    EXPECT_EQ(rig.try_to_place({.qty = {9}, .type = OrderType::market}), "placed");
    EXPECT_EQ(rig.requests.back().terms.tif, TimeInForce::ioc);
    EXPECT_EQ(rig.try_to_place({.qty = {1}, .post_only = true, .type = OrderType::market}), "bad_order");
    EXPECT_EQ(rig.try_to_place({.price = {99}, .qty = {1}, .reduce_only = true}), "bad_order");
    rig.instruments[0].takes_stops = false;
    EXPECT_EQ(rig.try_to_place({.price = {99}, .qty = {1}, .stop_price = {120}}), "bad_order");
}

}  // namespace
}  // namespace pitside::trader::test

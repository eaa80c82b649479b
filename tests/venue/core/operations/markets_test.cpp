#include <gtest/gtest.h>

#include "tests/venue/core/small_venue.hpp"

namespace pitside::test::small_venue {
namespace {

using Markets = Venue;

TEST_F(Markets, CancelEveryAccountsOrdersInSlicesAndSpareLaterOnes) {
    given({SetCapacity{.cancel_slice = 2}, buy(ann, "a", 1, 5), sell(ben, "b", 1, 9), buy(cat, "c", 1, 5),
           buy(cat, "stop", 1, 0, {.stop_price = {20}})});
    EXPECT_EQ(run(CancelMarket{xusd}), "canceled a; canceled b");
    EXPECT_EQ(run(amend(cat, "c", 2)), "unknown_order");
    given({buy(cat, "later", 1, 5)});
    EXPECT_TRUE(core.has_slices_left(market));
    EXPECT_EQ(run(Tick{}), "canceled c; canceled stop");
    EXPECT_EQ(run(Tick{}), "");
    EXPECT_FALSE(core.has_slices_left(market));
    EXPECT_EQ(core.open_order_count(), 1);
}

TEST_F(Markets, StayDelisted) {
    given({buy(ann, "a", 1, 5)});
    EXPECT_EQ(run(SetMarket{xusd, {.state = MarketState::delisted}}), "bad_terms");
    EXPECT_EQ(run(Delist{xusd, Decimal{5}}), "bad_terms");
    EXPECT_EQ(run(Delist{xusd}), "canceled a");
    EXPECT_EQ(funds(ann, usd), Funds(10'000, 0));
    EXPECT_EQ(run(buy(ann, "a", 1, 5)), "delisted");
    EXPECT_EQ(run(SetMarket{xusd, {.state = MarketState::trading}}), "delisted");
}

TEST_F(Markets, HoldNewPricesAndQuantitiesToTheirSteps) {
    given({sell(ann, "old", 7, 11), SetMarket{xusd, {.price_step = Decimal{5}, .qty_step = Decimal{2}}}});
    EXPECT_EQ(run(buy(ben, "b", 2, 11)), "bad_price");
    EXPECT_EQ(run(buy(ben, "b", 2, 0, {.stop_price = {11}})), "bad_price");
    EXPECT_EQ(run(buy(ben, "b", 3, 10)), "bad_qty");
    EXPECT_EQ(run(amend(ann, "old", 5)), "bad_qty");
    EXPECT_EQ(run(amend(ann, "old", 6)), "amended old");
    EXPECT_EQ(run(amend(ann, "old", 0, 12)), "bad_price");
    EXPECT_EQ(run(buy(ben, "b", 2, 15)), "accepted b; trade old b 2@11; filled b");
    EXPECT_EQ(run(SetMarket{xusd, {.price_step = Decimal{15, 1}}}), "bad_limit");
    given({SetMarket{xusd, {.price_step = Decimal{1}}}, buy(ben, "b", 2, 9)});
}

class Delisting : public Venue {
protected:
    static constexpr Symbol perpetual{"P"};
    static constexpr AssetId usd_id{2};

    Delisting() {
        given({AddMarket{perpetual, x, usd, {1}, {1}, {}, MarketKind::perpetual}, SetMark{perpetual, {100}}});
        for (const AccountId account : {ann, ben, cat})
            given({TransferFunds{account, usd_id, {1000}, Wallet::spot, Wallet::futures}});
        given({SetMargin{cat, MarketId{2}, MarginMode::isolated}});
        for (PlaceOrder each : {sell(ann, "s", 20, 100), buy(ben, "b", 6, 100), buy(cat, "c", 4, 100)}) {
            each.market = MarketId{2};
            given({each});
        }
    }

    [[nodiscard]] std::int64_t wallet(AccountId account) const {
        Units balance;
        core.perpetuals().visit_wallets(account, [&](const FuturesWallet& each) { balance = each.balance; });
        return static_cast<std::int64_t>(balance.count);
    }
};

TEST_F(Delisting, SettlesEachPositionAtThePriceWithNoFee) {
    EXPECT_EQ(run(Delist{perpetual}), "bad_price");
    given({SetMarket{perpetual, {Decimal{1, 1}, Decimal{1, 1}}}});
    EXPECT_EQ(run(Delist{perpetual, Decimal{110}}), "canceled s");
    EXPECT_EQ((std::array{wallet(ann), wallet(ben), wallet(cat)}), (std::array<std::int64_t, 3>{900, 1060, 1040}));
    EXPECT_FALSE(core.perpetuals().mark(MarketId{2})->open_interest);
    EXPECT_EQ(run(SetMark{perpetual, {100}}), "delisted");
}

TEST_F(Delisting, LeavesAPoolThatItMakesDueToItsOtherMarketsNextMarkEvenBetweenSlices) {
    constexpr Symbol other{"Q"};
    given({SetCapacity{.cancel_slice = 1}, AddMarket{other, x, usd, {1}, {1}, {}, MarketKind::perpetual},
           SetMark{other, {100}}});
    for (PlaceOrder each : {sell(ann, "s2", 1, 100), buy(ben, "b", 1, 100)}) {
        each.market = MarketId{3};
        given({each});
    }
    given({SetMark{other, {100}}, Delist{perpetual, Decimal{200}}, SetMark{other, {100}}});
    EXPECT_TRUE(
        std::ranges::any_of(events, [](const Event& event) { return std::holds_alternative<Liquidated>(event); }));
}

TEST_F(Delisting, TakesNoMoreThanItsMarginFromAnIsolatedPosition) {
    given({Delist{perpetual, Decimal{50}}});
    EXPECT_EQ((std::array{wallet(ann), wallet(ben), wallet(cat)}), (std::array<std::int64_t, 3>{1500, 700, 980}));
    core.perpetuals().visit_funds([](const InsuranceFund& fund) { EXPECT_EQ(fund.balance, Units{-180}); });
}

}  // namespace
}  // namespace pitside::test::small_venue

#include <gtest/gtest.h>

#include "tests/venue/core/small_venue.hpp"

namespace pitside::test::small_venue {
namespace {

using namespace std::chrono_literals;

class Call : public Venue {
protected:
    void begin(std::uint32_t seconds = 0) {
        given({SetMarket{xusd, {.state = MarketState::auction, .auction_ends_in = seconds}}});
    }
    std::string end() { return run(SetMarket{xusd, {.state = MarketState::trading}}); }
    [[nodiscard]] MarketState status() const { return core.catalog().market(market)->state; }
    void restore() { core = venue::Core::restore({}, as_bytes(saved(core))).or_throw(); }

    std::string tick_after(Duration time) {
        now += time;
        return run(Tick{});
    }
};

TEST_F(Call, TakesOnlyOrdersThatCanRestOrWait) {
    begin();
    EXPECT_EQ(run(sell(ann, "s", 1, 10)), "accepted s");
    EXPECT_EQ(run(buy(ben, "b", 1, 12)), "accepted b");
    EXPECT_EQ(run(buy(ben, "market", 1, 0)), "in_auction");
    EXPECT_EQ(run(buy(ben, "ioc", 1, 12, {.tif = TimeInForce::ioc})), "in_auction");
    EXPECT_EQ(run(buy(ben, "stop", 1, 0, {.stop_price = {50}})), "accepted stop");
    EXPECT_EQ(run(amend(ben, "b", 2, 13)), "amended b");
    EXPECT_EQ(run(CancelOrder{ann, ClientId{"s"}}), "canceled s");
}

TEST_F(Call, HasNoPriceBandAndItsPriceIsTheNextBandsMiddle) {
    trade_at(100);
    given({SetMarket{xusd, {.price_band = Decimal{1, 1}}}});
    begin();
    given({sell(ann, "s", 1, 50), buy(ben, "b", 1, 50)});
    EXPECT_EQ(end(), "trade s b 1@50; filled s; filled b");
    EXPECT_EQ(run(buy(ben, "old", 1, 100)), "outside_band");
    EXPECT_EQ(run(buy(ben, "new", 1, 55)), "accepted new");
}

TEST_F(Call, ChargesBothSidesTheMakersRateAndPaysNoRebate) {
    given({SetMarket{xusd, {Decimal{1, 2}, Decimal{5, 1}}},
           SetAccount{.account = Name{"cat"}, .maker_fee = Decimal{-1, 1}}});
    begin();
    given({sell(ann, "s", 200, 10), buy(ben, "b", 100, 12), buy(cat, "c", 100, 10)});
    end();
    EXPECT_EQ(funds(ann, usd), Funds(10'000 + 2000 - 20, 0));
    EXPECT_EQ(funds(ben, x), Funds(1000 + 100 - 1, 0));
    EXPECT_EQ(funds(ben, usd), Funds(10'000 - 1000, 0));
    EXPECT_EQ(funds(cat, x), Funds(1000 + 100, 0));
}

TEST_F(Call, ExpiresTheNewerOfAnAccountsOrdersThatWouldMeet) {
    given({sell(ann, "old", 1, 10), buy(ann, "low", 1, 8)});
    begin();
    EXPECT_EQ(run(buy(ann, "new", 1, 10, {.stp = SelfTradeMode::none})), "accepted new; self_trade new");
    EXPECT_EQ(run(amend(ann, "low", 1, 11)), "amended low; self_trade low");
    given({CancelOrder{ann, ClientId{"old"}}});
    EXPECT_EQ(run(buy(ann, "free", 1, 10)), "accepted free");
}

TEST_F(Call, PublishesItsIndicationOnceASecondIfThatHasChanged) {
    begin();
    given({sell(ann, "s", 3, 10, {.display_qty = {1}}), buy(ben, "b", 2, 10)});
    tick_after(999ms);
    EXPECT_TRUE(events.empty());
    EXPECT_EQ(core.next_expiry(), now + 1ms);
    tick_after(1ms);
    EXPECT_TRUE(std::get<IndicationChanged>(events.at(0)).indication == (Indication{market, {10}, {2}, {-1}}));
    tick_after(1s);
    EXPECT_TRUE(events.empty());
}

TEST_F(Call, EndsAtItsTimeAndTakesNothingAfterIt) {
    begin(5);
    given({sell(ann, "early", 1, 9, {.tif = TimeInForce::gtd, .expires_at = now + 5s}),
           sell(ann, "late", 1, 10, {.tif = TimeInForce::gtd, .expires_at = now + 6s}), buy(ben, "b", 2, 10)});
    now += 7s;
    EXPECT_EQ(run(buy(cat, "c", 1, 10)), "expired early; uncrossing");
    EXPECT_EQ(run(CancelOrder{ben, ClientId{"b"}}), "uncrossing");
    EXPECT_EQ(run(Tick{}), "trade late b 1@10; filled late");
    EXPECT_EQ(status(), MarketState::trading);
}

TEST_F(Call, KeepsItsOrdersFromAMassCancelUntilAllSlicesHaveTraded) {
    given({SetCapacity{.cancel_slice = 1}});
    begin();
    given({sell(ann, "s", 5, 10), buy(ben, "b1", 1, 10), buy(ben, "b2", 1, 10), buy(ben, "b3", 1, 9)});
    EXPECT_EQ(end(), "trade s b1 1@10; filled b1");
    EXPECT_EQ(run(CancelAll{ben}), "");
    EXPECT_EQ(run(SetMarket{xusd, {.state = MarketState::halted}}), "uncrossing");
    restore();
    EXPECT_EQ(run(Tick{}), "trade s b2 1@10; filled b2; canceled b3");
    EXPECT_EQ(status(), MarketState::trading);
}

TEST_F(Call, OutlastsAHaltAndASnapshot) {
    begin(5);
    given({sell(ann, "s", 1, 10), buy(ben, "b", 1, 12), SetMarket{xusd, {.state = MarketState::halted}}});
    restore();
    EXPECT_EQ(tick_after(10s), "");
    EXPECT_EQ(end(), "trade s b 1@10; filled s; filled b");
}

TEST_F(Call, LetsStopsAndPendingOrdersEnterOnlyAfterItsLastTrade) {
    given({SetCapacity{.cancel_slice = 1}});
    begin();
    given({sell(ann, "s1", 2, 10), sell(ann, "s2", 2, 11), buy(cat, "stop", 1, 0, {.stop_price = {10}}),
           PlaceList{buy(ben, "working", 1, 10), buy(ben, "pending", 1, 11)}, buy(ben, "b", 1, 10)});
    EXPECT_EQ(end(), "trade s1 working 1@10; filled working");
    restore();
    EXPECT_EQ(run(Tick{}),
              "trade s1 b 1@10; filled s1; filled b; triggered pending; trade s2 pending 1@11; filled pending; "
              "triggered stop; trade s2 stop 1@11; filled s2; filled stop");
}

TEST_F(Call, IsForSpotAndNeedsAnEndInTheFuture) {
    now = at(5);
    EXPECT_EQ(run(SetMarket{xusd, {.auction_ends_in = 5}}), "bad_terms");
    EXPECT_EQ(run(SetMarket{xusd, {.state = MarketState::auction, .auction_ends_at = now}}), "bad_expiry");
    EXPECT_EQ(run(AddMarket{Symbol{"P"}, x, usd, {1}, {1}, {.state = MarketState::auction}, MarketKind::perpetual}),
              "bad_terms");
}

class Volatility : public Call {
protected:
    Volatility() {
        trade_at(100);
        given({SetMarket{xusd, {.volatility_limit = Decimal{1, 1}}}});
    }
};

TEST_F(Volatility, BeginsACallInPlaceOfATradeThatIsTooFar) {
    given({sell(ann, "near", 1, 110), sell(ann, "far", 1, 111)});
    EXPECT_EQ(run(buy(ben, "fok", 2, 200, {.tif = TimeInForce::fok})), "accepted fok; expired fok");
    EXPECT_EQ(status(), MarketState::trading);
    EXPECT_EQ(run(buy(ben, "b", 2, 200)), "accepted b; trade near b 1@110; filled near");
    EXPECT_EQ(tick_after(119s), "");
    EXPECT_EQ(tick_after(1s), "trade far b 1@111; filled far; filled b");
}

TEST_F(Volatility, CountsEachPriceOfTheWindowAndNoOlderOne) {
    trade_at(108);
    now += 60s;
    restore();
    given({sell(ann, "s", 1, 116)});
    const std::string before = saved(core);
    EXPECT_EQ(run(buy(ben, "b", 1, 0)), "accepted b; expired b");
    EXPECT_EQ(status(), MarketState::auction);

    core = venue::Core::restore({}, as_bytes(before)).or_throw();
    now += 1s;
    EXPECT_EQ(run(buy(ben, "b", 1, 0)), "accepted b; trade s b 1@116; filled s; filled b");
}

TEST_F(Volatility, AlsoStopsAFirstPriceThatIsTooGood) {
    given({sell(ann, "s", 1, 89)});
    EXPECT_EQ(run(buy(ben, "b", 1, 100)), "accepted b");
    EXPECT_EQ(status(), MarketState::auction);
}

TEST_F(Volatility, KeepsAStopThatWasTriggeredForTheEndOfTheCall) {
    given({buy(ben, "near", 1, 95), buy(ben, "far", 5, 80), sell(cat, "stop", 1, 0, {.stop_price = {96}})});
    EXPECT_EQ(run(sell(ann, "s", 2, 80)), "accepted s; trade near s 1@95; filled near");
    restore();
    EXPECT_EQ(run(amend(cat, "stop", 2)), "amended stop");
    EXPECT_EQ(end(), "trade far s 1@80; filled s; triggered stop; trade far stop 2@80; filled stop");
}

}  // namespace
}  // namespace pitside::test::small_venue

#include <gtest/gtest.h>

#include "tests/venue/core/small_venue.hpp"

namespace pitside::test::small_venue {
namespace {

using venue::Core;

using Matching = Venue;

TEST_F(Matching, ABetterPriceFreesTheDifference) {
    given({sell(ann, "s", 2, 90), buy(ben, "b", 5, 100)});
    EXPECT_EQ(funds(ben, usd), Funds(9520, 300));
}

TEST_F(Matching, AMarketBuyCannotSpendWhatItWouldBringIn) {
    given({sell(ben, "own", 1, 6000), sell(ann, "s", 1, 6000)});
    EXPECT_EQ(run(buy(ben, "b", 2, 0, {.stp = SelfTradeMode::none})), "insufficient_funds");
    EXPECT_EQ(run(buy(ben, "b", 2, 0)), "accepted b; self_trade own; trade s b 1@6000; filled s; expired b");
}

TEST_F(Matching, FillOrKillCountsOnlyTheSliceAheadOfAnOwnOrder) {
    given({sell(ann, "ice", 9, 100, {.display_qty = {2}}), sell(ben, "own", 1, 100)});
    EXPECT_EQ(run(buy(ben, "f", 3, 100, {.tif = TimeInForce::fok, .stp = SelfTradeMode::expire_taker})),
              "accepted f; expired f");
    EXPECT_EQ(run(buy(ben, "f", 3, 100, {.tif = TimeInForce::fok})),
              "accepted f; trade ice f 2@100; self_trade own; trade ice f 1@100; filled f");
}

TEST_F(Matching, AnAmountThatOutlastsTheBookExpires) {
    given({sell(ann, "s", 2, 100)});
    EXPECT_EQ(run(buy(ben, "b", 0, 0, {.quote_qty = {99}})), "accepted b; expired b");
    EXPECT_EQ(run(buy(ben, "b", 0, 0, {.quote_qty = {250}})), "accepted b; trade s b 2@100; filled s; expired b");
    given({sell(ann, "s", 2, 100)});
    EXPECT_EQ(run(buy(ben, "b", 0, 0, {.quote_qty = {200}})), "accepted b; trade s b 2@100; filled s; filled b");
}

TEST_F(Matching, OrdersExpireByTimeThenAgeBeforeTheCommand) {
    const auto until = [](std::int64_t time) { return PlaceOrder{.tif = TimeInForce::gtd, .expires_at = at(time)}; };
    given({sell(ann, "late", 1, 100, until(9)), sell(ann, "a", 1, 100, until(5)), sell(ann, "b", 1, 100, until(5)),
           amend(ann, "a", 2)});
    EXPECT_EQ(core.next_expiry(), at(5));
    now = at(9);
    EXPECT_EQ(run(buy(ben, "o", 1, 0)), "expired b; expired a; expired late; accepted o; expired o");
    now = at(1);
    EXPECT_EQ(run(sell(ann, "o", 1, 100, until(9))), "bad_expiry");
}

TEST_F(Matching, StopsEnterByTriggeringTradeThenAge) {
    given({sell(ann, "s1", 1, 100), sell(ann, "s2", 1, 101), buy(cat, "far", 1, 5, {.stop_price = {101}}),
           buy(cat, "old", 1, 5, {.stop_price = {100}}), buy(cat, "young", 1, 5, {.stop_price = {99}})});
    EXPECT_EQ(run(buy(ben, "b", 2, 101)),
              "accepted b; trade s1 b 1@100; filled s1; trade s2 b 1@101; filled s2; filled b; "
              "triggered old; triggered young; triggered far");
    EXPECT_EQ(run(buy(cat, "late", 1, 5, {.stop_price = {101}})), "would_trigger");
}

TEST_F(Matching, ACascadeMayBeOfAnyLength) {
    constexpr std::int64_t stops = 10'000;
    given({Deposit{Name{"ann"}, x, {stops}}, Deposit{Name{"ben"}, usd, {stops * stops}}, sell(ann, "first", 1, 1)});
    for (std::int64_t price = 1; price <= stops; ++price) {
        given({sell(ann, std::to_string(price), 1, price + 1),
               buy(ben, std::to_string(price), 1, 0, {.stop_price = {price}})});
    }
    const std::string story = run(buy(cat, "spark", 1, 1));
    EXPECT_TRUE(story.starts_with("accepted spark; trade first spark 1@1; filled first; filled spark; triggered 1; "));
    EXPECT_TRUE(story.ends_with("triggered 10000; trade 10000 10000 1@10001; filled 10000; filled 10000"));
    EXPECT_EQ(core.open_order_count(), 0U);
}

TEST_F(Matching, AStopThatCannotPayOnEnteringExpires) {
    given({sell(ann, "dear", 99, 200), buy(ben, "stop", 99, 0, {.stop_price = {100}})});
    EXPECT_EQ(funds(ben, usd), Funds(100, 9900));
    trade_at(100);
    EXPECT_TRUE(brief(events).ends_with("triggered stop; expired stop"));
    EXPECT_EQ(funds(ben, usd), Funds(10'000, 0));
}

TEST_F(Matching, ATrailingStopWithAStopPriceTracksOnlyOnceThatIsMet) {
    trade_at(400);
    given({buy(ben, "trail", 1, 5, {.stop_price = {440}, .trailing_delta = {50'000}})});
    for (const int price : {370, 440, 460, 420, 440}) trade_at(price);
    EXPECT_TRUE(core.order(ben, ClientId{"trail"})->waiting);
    trade_at(441);
    EXPECT_TRUE(brief(events).ends_with("triggered trail"));
}

TEST_F(Matching, APairLocksOnlyItsLargerLegAndIsCanceledWhole) {
    given({PlacePair{buy(ben, "dip", 90, 90), buy(ben, "breakout", 90, 111, {.stop_price = {110}})}});
    EXPECT_EQ(funds(ben, usd), Funds(10, 9990));
    EXPECT_EQ(run(amend(ben, "dip", 0, 91)), "bad_terms");
    EXPECT_EQ(run(amend(ben, "dip", 10)), "amended dip; amended breakout");
    EXPECT_EQ(funds(ben, usd), Funds(8890, 1110));
    EXPECT_EQ(run(CancelOrder{ben, ClientId{"breakout"}}), "canceled breakout; canceled dip");
    EXPECT_EQ(funds(ben, usd), Funds(10'000, 0));
}

TEST_F(Matching, APairNeedsOneStopLossAndLegsThatMatch) {
    const PlaceOrder loss = sell(ann, "loss", 1, 0, {.stop_price = {90}});
    for (const PlaceOrder& other : {sell(ann, "o", 2, 110), sell(ben, "o", 1, 110), buy(ann, "o", 1, 110),
                                    sell(ann, "o", 1, 0, {.stop_price = {95}}), sell(ann, "o", 1, 0)}) {
        EXPECT_EQ(run(PlacePair{loss, other}), "bad_terms");
    }
    EXPECT_EQ(run(PlacePair{sell(ann, "a", 1, 110), sell(ann, "b", 1, 120)}), "bad_terms");
    EXPECT_EQ(run(PlacePair{loss, sell(ann, "o", 1, 90)}), "bad_price");
    EXPECT_EQ(run(PlacePair{loss, sell(ann, "loss", 1, 110)}), "duplicate_id");
}

TEST_F(Matching, AnAmendCountsWhatIsFilledAndItsOldLock) {
    given({buy(ben, "b", 100, 100), sell(ann, "s", 10, 100)});
    EXPECT_EQ(run(amend(ben, "b", 0, 101)), "insufficient_funds");
    EXPECT_EQ(run(amend(ben, "b", 190, 50)), "amended b");
    EXPECT_EQ(funds(ben, usd), Funds(0, 9000));
    EXPECT_EQ(run(amend(ben, "b", -1)), "bad_qty");
    EXPECT_EQ(run(amend(ben, "b", 10)), "canceled b");
}

TEST_F(Matching, ManyOrdersAtFarApartPricesStayInOrder) {
    constexpr std::int64_t count = 30'000;
    const auto price_of = [](std::int64_t index) { return 1 + index * index * 1'000'000; };
    given({Deposit{Name{"ann"}, x, {count}}});
    for (std::int64_t step = 0; step < count; ++step) {
        const std::int64_t index = step * 7919 % count;
        given({sell(ann, std::to_string(index), 1, price_of(index))});
    }
    for (std::int64_t index = 1; index < count; index += 2) given({CancelOrder{ann, ClientId{std::to_string(index)}}});
    std::int64_t next = 0;
    core.visit_orders(market,
                      [&](const Order& left) { EXPECT_EQ(left.price.count, price_of(std::exchange(next, next + 2))); });
    EXPECT_EQ(next, count);
}

TEST_F(Matching, ACancelInTheSameBatchDoesNotFindARejectedOrder) {
    given({sell(ann, "s", 1, 100)});
    const CancelOrder cancel{ann, ClientId{"s"}};
    const Sequence seq = core.seq();
    const std::vector<Command> batch{{seq + 1, now, {}, cancel},
                                     {seq + 2, now, {}, sell(ann, "s", 5000, 100, {.stop_price = {90}})},
                                     {seq + 3, now, {}, cancel}};
    EXPECT_EQ(brief(events_of(core, batch)), "canceled s; insufficient_funds; unknown_order");
}

TEST(OrderNumbers, NameTheirShardAndFitAJavaScriptNumber) {
    Core core{{.shard = 255}};
    std::vector<Command> script;
    for (const Action& action :
         std::initializer_list<Action>{AddAsset{x}, AddAsset{usd}, AddMarket{xusd, x, usd, {1}, {1}},
                                       Deposit{Name{"ann"}, x, {1}}, sell(ann, "s", 1, 1)}) {
        script.push_back({script.size() + 1, {}, {}, action});
    }
    EXPECT_EQ(brief(events_of(core, script)), "accepted s");
    EXPECT_EQ(core.order(ann, ClientId{"s"})->number, OrderNumber{(1ULL << 53) - (1ULL << 45) + 1});
}

using Conditions = Venue;

TEST_F(Conditions, ANumberKeepsACancelFromALaterOrderWithTheSameId) {
    given({buy(ann, "o", 1, 10)});
    const OrderNumber first = outcome.order;
    given({CancelOrder{ann, ClientId{"o"}, {first, market}}, buy(ann, "o", 1, 10)});
    EXPECT_EQ(run(CancelOrder{ann, ClientId{"o"}, {.number = first}}), "unknown_order");
    EXPECT_EQ(run(CancelOrder{ann, ClientId{"o"}, {.market = MarketId{2}}}), "unknown_order");
    EXPECT_EQ(run(ReplaceOrder{ClientId{"o"}, buy(ann, "p", 1, 9), {.number = first}}), "unknown_order");
    EXPECT_EQ(core.open_order_count(), 1U);
}

TEST_F(Conditions, ACancelCanDependOnWhetherTheOrderHasTraded) {
    given({buy(ann, "o", 2, 10)});
    EXPECT_EQ(run(CancelOrder{ann, ClientId{"o"}, {.filled = Filled::in_part}}), "condition_unmet");
    given({sell(ben, "t", 1, 10)});
    EXPECT_EQ(run(CancelOrder{ann, ClientId{"o"}, {.filled = Filled::not_at_all}}), "condition_unmet");
    given({CancelOrder{ann, ClientId{"o"}, {.filled = Filled::in_part}}});
}

TEST_F(Conditions, AnAmendThatIsOnlySmallerNeverCostsAnOrderItsPlace) {
    given({buy(ann, "o", 2, 10)});
    const auto to = [](std::int64_t qty) { return AmendOrder{ann, ClientId{"o"}, {qty}, {}, {}, true}; };
    EXPECT_EQ(run(to(3)), "not_smaller");
    EXPECT_EQ(run(to(2)), "same_qty");
    given({to(1)});
}

}  // namespace
}  // namespace pitside::test::small_venue

#include "pitside/venue/core/rules.hpp"

#include <gtest/gtest.h>

#include <fstream>
#include <sstream>

#include "tests/support/environment.hpp"
#include "tests/venue/core/small_venue.hpp"

namespace pitside::test::small_venue {
namespace {

using venue::Core;

using Validity = Venue;

TEST_F(Validity, ReasonsComeInTheOrderMarketFieldsIdBookFunds) {
    given({sell(ann, "s", 1, 100), buy(ben, "taken", 1, 1)});
    PlaceOrder wrong = buy(ben, "taken", -1, -1, {.post_only = true});
    wrong.market = MarketId::none;
    EXPECT_EQ(run(wrong), "unknown_market");
    wrong.market = market;
    EXPECT_EQ(run(wrong), "bad_price");
    wrong.price = {100};
    EXPECT_EQ(run(wrong), "bad_qty");
    wrong.qty = {1000};
    EXPECT_EQ(run(wrong), "duplicate_id");
    wrong.id = ClientId{"new"};
    EXPECT_EQ(run(wrong), "would_take");
    wrong.price = {99};
    EXPECT_EQ(run(wrong), "insufficient_funds");
}

TEST_F(Validity, ContradictoryTermsAreRejected) {
    for (const PlaceOrder& wrong : {
             buy(ann, "o", 1, 5, {.tif = TimeInForce::ioc, .post_only = true}),
             buy(ann, "o", 1, 0, {.post_only = true}),
             buy(ann, "o", 1, 5, {.tif = TimeInForce::fok, .display_qty = {1}}),
             buy(ann, "o", 1, 5, {.expires_at = at(9)}),
             buy(ann, "o", 1, 0, {.tif = TimeInForce::gtd, .expires_at = at(9)}),
             buy(ann, "o", 1, 5, {.trigger = Trigger::at_or_above}),
             buy(ann, "o", 1, 5, {.trailing_delta = {1'000'000}}),
             buy(ann, "o", 1, 0, {.quote_qty = {5}}),
             buy(ann, "o", 0, 5, {.quote_qty = {5}}),
             buy(ann, "o", 0, 0, {.quote_qty = {5}, .stop_price = {5}}),
             buy(ann, "o", 0, 0, {.stp = SelfTradeMode::decrement, .quote_qty = {5}}),
             buy(ann, "o", 1, 5, {.stp = static_cast<SelfTradeMode>(5)}),
         }) {
        EXPECT_EQ(run(wrong), "bad_terms");
    }
}

TEST_F(Validity, AnIdHasOnlyTheAllowedCharactersAtEveryPlace) {
    constexpr std::string_view allowed = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789._:/-";
    for (const std::size_t size : {1, 16, 17, 21, 33, 36}) {
        for (int byte = 0; byte < 256; ++byte) {
            const std::string id = std::string(size - 1, 'a') + static_cast<char>(byte);
            run(buy(ann, id, 1, 1, {.tif = TimeInForce::ioc}));
            EXPECT_EQ(outcome.reason == Reason::bad_id, allowed.find(id.back()) == std::string_view::npos) << byte;
        }
    }
    EXPECT_EQ(run(buy(ann, "", 1, 1)), "bad_id");
}

TEST_F(Validity, WhatWouldOverflowIsTooLarge) {
    EXPECT_EQ(run(sell(ann, "o", 1, INT64_MAX)), "too_large");
    EXPECT_EQ(run(sell(ann, "o", INT64_MAX, 1)), "too_large");
    EXPECT_EQ(run(sell(ann, "o", 1LL << 50, 1LL << 50)), "too_large");
    EXPECT_EQ(run(Deposit{Name{"ann"}, x, {(Int128{1} << 100) - 3000}}), "too_large");
    given({Deposit{Name{"ann"}, x, {(Int128{1} << 100) - 3001}}, sell(ann, "most", INT64_MAX - 1, 5)});
    EXPECT_EQ(run(sell(ann, "same-price", 1, 5)), "too_large");
    EXPECT_EQ(run(sell(ann, "dearest", 1, INT64_MAX - 1)), "accepted dearest");
}

TEST_F(Validity, AMarketNeedsWholeUnitsOfTwoAssets) {
    const auto add = [&](Decimal tick, Decimal step) { return run(AddMarket{Symbol{"M"}, x, usd, tick, step}); };
    EXPECT_EQ(run(AddMarket{Symbol{"M"}, x, x, {1}, {1}}), "bad_market");
    EXPECT_EQ(add({10}, {5, 1}), "bad_market");
    EXPECT_EQ(add({25, 2}, {2}), "bad_market");
    EXPECT_EQ(add({0}, {1}), "bad_market");
    EXPECT_EQ(add({Int128{1} << 90}, {Int128{1} << 90}), "too_large");
    EXPECT_EQ(add({25, 2}, {4}), "");
    EXPECT_EQ(add({25, 2}, {4}), "duplicate_name");
}

TEST_F(Validity, NamesArePrintableUtf8) {
    for (const char* name : {"", "a b", "a\n", "\x7f", "\xc2\x85", "\xc0\xaf", "\xe2\x82", "\xed\xa0\x80", "\xff"}) {
        EXPECT_EQ(run(AddAsset{Symbol{name}}), "bad_name");
    }
    EXPECT_EQ(run(AddAsset{Symbol{"币€🪙"}, 19}), "bad_decimals");
    given({AddAsset{Symbol{"币€🪙"}, 18}, Deposit{Name{"Zoë's desk"}, x, {1}}});
}

TEST_F(Validity, RatesAndLimitsAreInRange) {
    EXPECT_EQ(run(SetMarket{xusd, {.taker_fee = Decimal{1}}}), "bad_fee");
    EXPECT_EQ(run(SetMarket{xusd, {.taker_fee = Decimal{1, 7}}}), "bad_fee");
    EXPECT_EQ(run(SetMarket{xusd, {.maker_fee = Decimal{-2, 3}, .taker_fee = Decimal{1, 3}}}), "bad_fee");
    EXPECT_EQ(run(SetMarket{xusd, {.min_qty = Decimal{5}, .max_qty = Decimal{4}}}), "bad_limit");
    EXPECT_EQ(run(SetMarket{xusd, {.price_band = Decimal{1}}}), "bad_limit");
    EXPECT_EQ(run(SetAccount{.account = Name{"ann"}, .taker_fee = Decimal{-1, 3}}), "bad_fee");
    EXPECT_EQ(run(SetAccount{.account = Name{"dan"}}), "unknown_account");
}

using Accounts = Venue;

TEST_F(Accounts, OneThatDoesNotExistHasNoFundsAndNoOrders) {
    given({sell(ann, "s", 1, 100)});
    EXPECT_EQ(run(buy(stranger, "o", 1, 5)), "insufficient_funds");
    EXPECT_EQ(run(sell(AccountId::none, "o", 0, 0, {.quote_qty = {5}})), "insufficient_funds");
    EXPECT_EQ(run(Withdraw{Name{"dan"}, x, {1}}), "insufficient_funds");
    EXPECT_EQ(run(CancelOrder{stranger, ClientId{"s"}}), "unknown_order");
    EXPECT_EQ(run(amend(ben, "s", INT64_MAX)), "unknown_order");
    EXPECT_EQ(core.catalog().account("dan"), nullptr);
}

TEST_F(Accounts, FeesCannotTrade) {
    given({Deposit{Name{"fees"}, x, {5}}});
    EXPECT_EQ(run(sell(AccountId::fees, "o", 1, 5)), "cannot_trade");
}

TEST_F(Accounts, AReferenceMovesFundsOnce) {
    const Deposit wire{Name{"ann"}, x, {5}, Name{"wire"}};
    given({wire, wire});
    EXPECT_TRUE(events.empty());
    EXPECT_EQ(run(Deposit{Name{"ben"}, x, {5}, Name{"wire"}}), "duplicate_reference");
    EXPECT_EQ(run(Withdraw{Name{"ann"}, x, {5}, Name{"wire"}}), "duplicate_reference");
    const Withdraw all{Name{"ann"}, x, {1010}, Name{"out"}};
    EXPECT_EQ(run(all), "insufficient_funds");
    given({Deposit{Name{"ann"}, x, {5}}, all, all});
    EXPECT_EQ(funds(ann, x), Funds(0, 0));
}

TEST_F(Accounts, ARebateNeverExceedsTheTakersFee) {
    given({SetMarket{xusd, {.maker_fee = Decimal{-1, 1}, .taker_fee = Decimal{2, 1}}},
           SetAccount{.account = Name{"ben"}, .taker_fee = Decimal{3, 2}}, sell(ann, "s", 100, 10),
           buy(ben, "b", 100, 10)});
    EXPECT_EQ(funds(ann, x), Funds(903, 0));
    EXPECT_EQ(funds(ben, x), Funds(1097, 0));
    EXPECT_EQ(funds(AccountId::fees, x), Funds(0, 0));
}

TEST_F(Accounts, CapacityGivesARejection) {
    given({SetCapacity{.orders = 1, .accounts = 3, .markets = 1, .sessions = 0}, sell(ann, "s", 2, 100)});
    EXPECT_EQ(run(sell(ann, "more", 1, 100)), "at_capacity");
    EXPECT_EQ(run(Deposit{Name{"dan"}, x, {1}}), "at_capacity");
    EXPECT_EQ(run(AddMarket{Symbol{"M"}, x, usd, {1}, {1}}), "at_capacity");
    EXPECT_EQ(run(OpenSession{}), "at_capacity");
    EXPECT_EQ(run(buy(ben, "b", 1, 0)), "accepted b; trade s b 1@100; filled b");
}

using Limits = Venue;

TEST_F(Limits, AnIcebergHasAtMost100Slices) {
    given({sell(ann, "a", 100, 5, {.display_qty = {1}})});
    EXPECT_EQ(run(sell(ann, "b", 101, 5, {.display_qty = {1}})), "bad_qty");
}

TEST_F(Limits, OnAssetsKeysAndReferencesHold) {
    const auto count_taken = [&](const auto& action_for) {
        std::uint64_t count = 0;
        while (run(action_for(count)).empty()) ++count;
        EXPECT_EQ(outcome.reason, Reason::at_capacity);
        return count;
    };
    EXPECT_EQ(count_taken([](std::uint64_t n) { return AddAsset{Symbol{std::to_string(n)}}; }), 65'536U - 2);
    if (!long_form()) return;
    EXPECT_EQ(count_taken([](std::uint64_t n) { return AddKey{KeyId{n + 2}, Name{"ann"}}; }), 1'000'000U);

    const auto deposit = [&](int n) { run(Deposit{Name{"ann"}, x, {1}, Name{std::to_string(n)}}); };
    for (int n = 0; n <= 1'000'000; ++n) deposit(n);
    deposit(1);
    EXPECT_EQ(funds(ann, x), Funds(1'001'001, 0));
    deposit(0);
    EXPECT_EQ(funds(ann, x), Funds(1'001'002, 0));
}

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

using Sessions = Venue;

TEST_F(Sessions, ApplyEachRequestOnceAndInTurn) {
    const SessionId session = open_session();
    EXPECT_EQ(run(sell(ann, "s", 1, 100), {.session = session, .request = 2}), "request_gap");
    EXPECT_EQ(run(sell(ann, "s", 1, 100), {.session = session, .request = 1}), "accepted s");
    EXPECT_EQ(run(sell(ann, "s", 1, 100), {.session = session, .request = 2}), "duplicate_id");
    const std::uint64_t hash = core.hash();

    run(sell(ann, "other", 1, 100), {.session = session, .request = 1});
    EXPECT_TRUE(outcome.repeated && outcome.reason == Reason::none && outcome.order == OrderNumber{1} &&
                events.empty());
    run(Tick{}, {.session = session, .request = 2});
    EXPECT_TRUE(outcome.repeated && outcome.reason == Reason::duplicate_id && events.empty());
    EXPECT_EQ(core.hash(), hash);

    EXPECT_EQ(run(CloseSession{session}, {.session = session, .request = 3}), "");
    EXPECT_EQ(run(Tick{}, {.session = session, .request = 4}), "unknown_session");
}

TEST_F(Sessions, RememberTheLatest4096OutcomesAlsoAcrossARestore) {
    const SessionId session = open_session();
    for (std::uint64_t request = 1; request <= 5000; ++request) {
        run(buy(ann, "o", 1, 0), {.session = session, .request = request});
    }
    for (int pass = 0; pass < 2; ++pass) {
        for (const std::uint64_t request : {905, 4096, 4097, 5000}) {
            run(Tick{}, {.session = session, .request = request});
            EXPECT_EQ(outcome.order, OrderNumber{request});
        }
        run(Tick{}, {.session = session, .request = 904});
        EXPECT_TRUE(outcome.repeated && outcome.reason == Reason::already_applied);
        core = Core::restore({}, as_bytes(saved(core))).or_throw();
    }
}

TEST_F(Sessions, CancelOnDisconnectTakesOnlyTheirOwnOrders) {
    const SessionId careful = open_session(true);
    const SessionId careless = open_session();
    run(sell(ann, "mine", 1, 100), {.session = careful, .request = 1});
    run(sell(ann, "other", 1, 100), {.session = careless, .request = 1});
    EXPECT_EQ(run(DisconnectSession{careless}), "");
    EXPECT_EQ(run(DisconnectSession{careful}), "canceled mine");
    EXPECT_EQ(run(sell(ann, "again", 1, 100), {.session = careful, .request = 2}), "accepted again");
    EXPECT_EQ(run(CloseSession{careful}), "canceled again");
}

TEST_F(Sessions, BelongToTheNodeThatLastResumedThemAndAreDisconnectedWithIt) {
    const auto open = [this](const OpenSession& command, const Origin& origin) {
        run(command, origin);
        return SessionId{core.seq()};
    };
    const SessionId first = open({.of_node = true}, {});
    const SessionId second = open({.of_node = true}, {});
    const SessionId client = open({.account = ann, .cancel_on_disconnect = true}, {.session = first, .request = 1});
    run(sell(ann, "before", 1, 100), {.session = client, .request = 1});
    EXPECT_EQ(run(ResumeSession{client}, {.session = second, .request = 1}), "canceled before");

    run(sell(ann, "after", 1, 100), {.session = client, .request = 2});
    core = Core::restore({}, as_bytes(saved(core))).or_throw();
    EXPECT_EQ(run(DisconnectSession{client}, {.session = first, .request = 2}), "unknown_session");
    EXPECT_EQ(run(CloseSession{client}, {.session = first, .request = 3}), "unknown_session");
    EXPECT_EQ(run(ResumeSession{second}, {.session = first, .request = 4}), "unknown_session");
    EXPECT_EQ(run(CloseSession{first}), "");
    EXPECT_EQ(run(CloseSession{second}), "canceled after");
    EXPECT_EQ(core.session(client)->node, SessionId::none);
}

TEST_F(Sessions, WithANameHaveTheirMessagesNumbered) {
    run(OpenSession{.account = ann, .name = Name{"desk"}});
    const SessionId named{core.seq()};
    EXPECT_EQ(run(OpenSession{.account = ann, .name = Name{"desk"}}), "duplicate_name");
    const auto numbers = [&] { return std::pair{core.session(named)->last_received, core.session(named)->last_sent}; };
    using Numbers = decltype(numbers());

    run(NoteSession{.last_received = 5, .sent = 2}, {.session = named, .request = 1});
    run(sell(ann, "s", 1, 100), {.session = named, .request = 2});
    run(sell(ann, "s", 1, 100), {.session = named, .request = 2});
    EXPECT_EQ(numbers(), Numbers(6, 3));
    core = Core::restore({}, as_bytes(saved(core))).or_throw();
    run(buy(ben, "b", 1, 100));
    EXPECT_EQ(numbers(), Numbers(6, 4));
    EXPECT_EQ(run(CancelOrder{ann, ClientId{"s"}}, {.session = named, .request = 3}), "unknown_order");
    run(CancelAll{ann}, {.session = named, .request = 4});
    EXPECT_EQ(numbers(), Numbers(8, 6));
    run(NoteSession{.last_received = 1, .sent = 1, .reset = true}, {.session = named, .request = 5});
    EXPECT_EQ(numbers(), Numbers(1, 1));
    EXPECT_EQ(run(NoteSession{}), "unknown_session");
}

TEST_F(Validity, AnAmendMayGiveAnOrderANewIdUnlessItIsRejected) {
    given({sell(ann, "old", 5, 100), sell(ann, "other", 1, 101), buy(ben, "b", 2, 100)});
    const auto amend = [&](const char* new_id, Lots qty) {
        return run(AmendOrder{.account = ann, .id = ClientId{"old"}, .qty = qty, .new_id = ClientId{new_id}});
    };
    EXPECT_EQ(amend("other", {4}), "duplicate_id");
    EXPECT_EQ(amend("a b", {4}), "bad_id");
    EXPECT_EQ(amend("new", {1'000'000'000}), "insufficient_funds");
    EXPECT_FALSE(core.order(ann, ClientId{"new"}));
    EXPECT_EQ(amend("new", {4}), "amended new");
    EXPECT_FALSE(core.order(ann, ClientId{"old"}));
    EXPECT_EQ(core.order(ann, ClientId{"new"})->filled, Lots{2});
    EXPECT_EQ(run(CancelOrder{ann, ClientId{"new"}}), "canceled new");
}

TEST_F(Sessions, ACommandThatIsOrderedAfterItsKeysRevocationIsRejected) {
    given({AddKey{KeyId{7}, Name{"ann"}, Rights::trade}});
    EXPECT_EQ(run(sell(ann, "early", 1, 100), {.key = KeyId{7}}), "accepted early");
    run(RevokeKey{KeyId{7}}, {.key = KeyId{7}});
    EXPECT_EQ(run(sell(ann, "late", 1, 100), {.key = KeyId{7}}), "unknown_key");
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

using Checkpoints = Venue;

TEST_F(Checkpoints, HoldWhateverIsAppliedBetween) {
    for (int round = 0; round < 3; ++round) {
        const Checkpoint next = core.next_checkpoint();
        given({buy(ann, "o", 1, 0), next});
    }
    given({Checkpoint{core.seq(), core.hash()}});
    EXPECT_EQ(run(Checkpoint{core.seq(), core.hash() ^ 1}), "hash_mismatch");
    EXPECT_EQ(run(Checkpoint{2, 0}), "unknown_checkpoint");
}

TEST_F(Checkpoints, TheRulesCannotBeRaisedPastThisRelease) {
    given({RaiseRules{venue::newest_rules}});
    EXPECT_EQ(run(RaiseRules{venue::newest_rules + 1}), "unsupported_rules");
    EXPECT_EQ(run(RaiseRules{0}), "bad_terms");
    EXPECT_EQ(core.rules_version(), venue::newest_rules);
}

class Halt : public Venue {
protected:
    static constexpr Origin root{KeyId::root};
    static constexpr Origin admin{KeyId{7}};
    static constexpr Origin trader{KeyId{8}};

    Halt() {
        given({AddKey{admin.key, Name{"cat"}, Rights::admin}, AddKey{trader.key, Name{"ann"}, Rights::trade},
               buy(ann, "a", 1, 10), buy(ann, "b", 1, 10), buy(ann, "c", 1, 10, {.stop_price = {20}}),
               SetMarket{xusd, {.state = MarketState::halted}}});
    }

    void expect_refusals(const Origin& origin) {
        EXPECT_EQ(run(CancelOrder{ann, ClientId{"a"}}, origin), "halted");
        EXPECT_EQ(run(CancelAll{ann, market}, origin), "halted");
        EXPECT_EQ(run(CancelAll{ann}, origin), "");
        EXPECT_EQ(core.open_order_count(), 3);
    }
};

TEST_F(Halt, RefusesEveryCancelUnderTheFirstRules) {
    for (const Origin& origin : {root, admin, trader, Origin{}}) expect_refusals(origin);
}

TEST_F(Halt, LetsOnlyAnAdminCancelUnderTheSecond) {
    given({RaiseRules{2}});
    for (const Origin& origin : {trader, Origin{}}) expect_refusals(origin);
    EXPECT_EQ(run(amend(ann, "a", 2), root), "halted");

    run(CancelOrder{ann, ClientId{"a"}}, admin);
    EXPECT_EQ(core.open_order_count(), 2);
    EXPECT_EQ(run(CancelOrder{ann, ClientId{"b"}}, trader), "halted");
    run(CancelAll{ann}, root);
    EXPECT_EQ(core.open_order_count(), 0);
    EXPECT_EQ(core.balance(ann, AssetId{2}).locked, Units{});
}

TEST_F(Halt, KeepsItsRulesThroughASnapshot) {
    given({RaiseRules{2}});
    std::string saved;
    core.save([&](Bytes piece) { saved += as_text(piece); });
    core = Core::restore({}, as_bytes(saved)).or_throw();
    run(CancelAll{ann, market}, admin);
    EXPECT_EQ(core.open_order_count(), 0);
}

TEST(Manual, NamesEveryReason) {
    std::ostringstream manual;
    manual << std::ifstream{"docs/matching.md"}.rdbuf();
    for (const std::string_view word : words_of(Reason{})) {
        EXPECT_NE(manual.view().find('`' + std::string{word} + '`'), std::string_view::npos) << word;
    }
}

}  // namespace
}  // namespace pitside::test::small_venue

#include <gtest/gtest.h>

#include "tests/venue/core/small_venue.hpp"

namespace pitside::test::small_venue {
namespace {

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

}  // namespace
}  // namespace pitside::test::small_venue

#include <gtest/gtest.h>

#include "tests/support/environment.hpp"
#include "tests/venue/core/small_venue.hpp"

namespace pitside::test::small_venue {
namespace {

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

}  // namespace
}  // namespace pitside::test::small_venue

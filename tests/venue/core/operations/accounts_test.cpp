#include <gtest/gtest.h>

#include "pitside/venue/core/rules.hpp"

#include "tests/venue/core/small_venue.hpp"

namespace pitside::test::small_venue {
namespace {

constexpr Symbol vip{"vip"};
constexpr Name anns_name{"ann"};

class FeeRules : public Venue {
protected:
    /// In percent, as a trade of ann's pays it.
    std::int64_t paid() {
        given({sell(ben, "s", 100, 1), buy(ann, "b", 100, 1)});
        const Units fee = std::get<Trade>(events.at(1)).taker.fee;
        EXPECT_EQ(core.fee_rates(ann, market).taker.count, fee.count * 10'000);
        return static_cast<std::int64_t>(fee.count);
    }

    static Decimal percent(int count) { return {count, 2}; }
};

TEST_F(FeeRules, GoFromTheMarketToTheTierToTheAccountAndFromAllMarketsToOne) {
    given({SetMarket{xusd, {.taker_fee = percent(9)}}, SetFees{.tier = vip, .taker_fee = percent(8)}});
    EXPECT_EQ(paid(), 9);
    given({SetAccount{.account = anns_name, .fee_tier = vip}});
    EXPECT_EQ(paid(), 8);
    given({SetFees{.tier = vip, .market = xusd, .taker_fee = percent(7)}});
    EXPECT_EQ(paid(), 7);
    given({SetAccount{.account = anns_name, .taker_fee = percent(6)}});
    EXPECT_EQ(paid(), 6);
    given({SetFees{.account = anns_name, .market = xusd, .taker_fee = percent(5)}});
    core = venue::Core::restore({}, as_bytes(saved(core))).or_throw();
    EXPECT_EQ(paid(), 5);
    given({SetFees{.account = anns_name, .market = xusd, .maker_fee = percent(4)}});
    EXPECT_EQ(paid(), 6);
    given({SetAccount{.account = anns_name, .market_fees = true}});
    EXPECT_EQ(paid(), 9);
    EXPECT_EQ(core.fee_rates(ann, market).maker, Rate{});
}

TEST_F(FeeRules, NameATierOrAnAccountInAMarket) {
    EXPECT_EQ(run(SetAccount{.account = anns_name, .fee_tier = vip}), "unknown_tier");
    EXPECT_EQ(run(SetFees{.account = anns_name}), "bad_terms");
    EXPECT_EQ(run(SetFees{vip, anns_name, xusd}), "bad_terms");
    EXPECT_EQ(run(SetFees{.tier = vip, .taker_fee = percent(100)}), "bad_fee");
}

TEST_F(FeeRules, AreOfOnlySoManyTiersAndMarkets) {
    for (int count = 0; count < 1000; ++count) {
        const Symbol name{std::to_string(count)};
        given({SetFees{name}, AddMarket{name, x, usd, {1}, {1}}, SetFees{{}, anns_name, name, percent(1)}});
    }
    EXPECT_EQ(run(SetFees{vip}), "at_capacity");
    EXPECT_EQ(run(SetFees{{}, anns_name, xusd, percent(1)}), "at_capacity");
}

using Closing = Venue;

TEST_F(Closing, NeedsAnEmptyAccountAndKeepsItEmpty) {
    const SetAccount close{.account = anns_name, .closed = true};
    given({AddKey{KeyId{7}, anns_name}, Withdraw{anns_name, x, {1000}}});
    EXPECT_EQ(run(close), "in_use");
    given({TransferFunds{ann, AssetId{2}, {10'000}, Wallet::spot, Wallet::futures}});
    EXPECT_EQ(run(close), "in_use");
    given({TransferFunds{ann, AssetId{2}, {10'000}, Wallet::futures, Wallet::spot}, Withdraw{anns_name, usd, {10'000}},
           close});

    EXPECT_FALSE(core.key(KeyId{7}));
    EXPECT_EQ(run(Deposit{anns_name, x, {1}}), "account_closed");
    EXPECT_EQ(run(AddKey{KeyId{8}, anns_name}), "account_closed");
    EXPECT_EQ(run(buy(ann, "b", 1, 1)), "account_closed");
    given({SetAccount{.account = anns_name, .closed = false}, Deposit{anns_name, x, {1}}});
}

using Secrets = Venue;

TEST_F(Secrets, RevokeTheKeysOfAGenerationWhenItIsRetired) {
    given({AddKey{KeyId{7}, anns_name}, AddKey{KeyId{8}, anns_name, {}, PublicKey{"public"}}, ChangeSecret{1, 60},
           AddKey{KeyId{9}, anns_name}});
    EXPECT_EQ(run(ChangeSecret{1}), "already_applied");
    EXPECT_EQ(run(RetireSecret{2}), "already_applied");
    core = venue::Core::restore({}, as_bytes(saved(core))).or_throw();
    EXPECT_TRUE(core.key(KeyId{7}));
    given({RetireSecret{}});
    EXPECT_FALSE(core.key(KeyId{7}));
    EXPECT_TRUE(core.key(KeyId{8}) && core.key(KeyId{9}));
}

TEST(OperatorsCommands, NeedTheSecondRulesForAllThatIsNew) {
    for (const Action& action : std::initializer_list<Action>{
             Deposit{.why = Why{"w"}}, SetMarket{.settings = {.state = MarketState::auction}},
             AddMarket{.settings = {.qty_step = Decimal{2}}}, SetAccount{.closed = false}, SetAccount{.fee_tier = vip},
             SetFees{}, CancelMarket{}, Delist{}, Adjust{}, BustTrade{}, ChangeSecret{}, RetireSecret{}}) {
        EXPECT_EQ(venue::rules_needed_by(action), 2) << action.index();
    }
}

}  // namespace
}  // namespace pitside::test::small_venue

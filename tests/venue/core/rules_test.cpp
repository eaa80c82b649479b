#include "pitside/venue/core/rules.hpp"

#include <gtest/gtest.h>

#include <fstream>
#include <sstream>

#include "tests/venue/core/small_venue.hpp"

namespace pitside::test::small_venue {
namespace {

using venue::Core;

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

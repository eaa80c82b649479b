#include "tests/venue/core/operations/days.hpp"

#include <gtest/gtest.h>

#include <map>
#include <set>

#include "tests/support/environment.hpp"
#include "tests/venue/core/auditor.hpp"

namespace pitside::test {
namespace {

using venue::Core;

/// Checks that each call ends at one price and for the quantity that it said, and that nothing trades before.
class CallReferee {
public:
    void follow(const Event& event) {
        if (const auto* const changed = std::get_if<MarketChanged>(&event)) change(changed->market);
        if (const auto* const said = std::get_if<IndicationChanged>(&event))
            calls_.at(said->indication.market) = said->indication;
        const auto* const trade = std::get_if<Trade>(&event);
        if (trade == nullptr || !calls_.contains(trade->market)) return;
        Indication& due = calls_.at(trade->market);
        EXPECT_EQ(trade->price, due.price);
        EXPECT_NE(trade->maker.account, trade->taker.account);
        due.qty -= trade->qty;
        ++auction_trades;
    }

    int auction_trades = 0;

private:
    void change(const Market& market) {
        if (market.state == MarketState::auction) calls_.try_emplace(market.id);
        if (market.state != MarketState::trading || !calls_.contains(market.id)) return;
        EXPECT_EQ(calls_.extract(market.id).mapped().qty, Lots{});
    }

    std::map<MarketId, Indication> calls_;
};

void expect_delisted_markets_empty(const Core& core) {
    for (const auto& [id, market] : core.catalog().markets()) {
        if (market.state != MarketState::delisted) continue;
        EXPECT_EQ(core.open_order_count(std::nullopt, id), 0);
        EXPECT_FALSE(core.perpetuals().mark(id).value_or(MarkPrice{}).open_interest);
    }
}

TEST(OperatorsDays, KeepFundsAndBooksRightAndSurviveARestoreAtAnyPoint) {
    int auction_trades = 0;
    std::set<Reason> reasons;
    for (std::uint64_t seed = 1; seed <= (long_form() ? 2000 : 16) && !HasFailure(); ++seed) {
        Core steady{{}};
        Core restarted{{}};
        Auditor auditor;
        CallReferee referee;
        for (const Command& command : operators_day(seed, 400)) {
            SCOPED_TRACE(testing::Message{} << "seed " << seed << ", command " << command.seq);
            const std::string bytes = saved(restarted);
            ASSERT_TRUE(bytes == saved(steady));
            restarted = Core::restore({.table_seed = command.seq}, as_bytes(bytes)).or_throw();
            const std::vector<Event> events = events_of(steady, {&command, 1});
            ASSERT_TRUE(encoded(events_of(restarted, {&command, 1})) == encoded(events));
            auditor.follow(events);
            auditor.check(steady);
            for (const Event& event : events) {
                referee.follow(event);
                if (const auto* const rejected = std::get_if<Rejected>(&event)) reasons.insert(rejected->reason);
            }
        }
        expect_delisted_markets_empty(steady);
        auction_trades += referee.auction_trades;
    }
    EXPECT_GT(auction_trades, 20);
    for (const Reason reason : {Reason::in_auction, Reason::uncrossing, Reason::delisted, Reason::account_closed})
        EXPECT_TRUE(reasons.contains(reason)) << to_string(reason);
}

}  // namespace
}  // namespace pitside::test

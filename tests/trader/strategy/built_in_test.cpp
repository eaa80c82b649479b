#include <cmath>
#include <random>

#include "pitside/trader/strategy/built_in/avellaneda_stoikov.hpp"

#include "tests/trader/strategy/rig.hpp"

namespace pitside::trader::test {
namespace {

struct Experiment {
    double spread = 0;
    double profit = 0;
    double deviation = 0;
};

/// The paper's experiment: the price steps up or down, and a quote at distance d fills at the rate A exp(-kappa d).
/// The symmetric quotes have the same mean spread, centred on the price.
Experiment run_the_papers_experiment(std::optional<double> symmetric_spread) {
    constexpr int runs = 1000;
    constexpr int steps = 200;
    constexpr double dt = 0.005;
    std::mt19937_64 random{2008};
    const auto chance = [&] { return static_cast<double>(random() >> 11) * 0x1p-53; };
    Experiment sums;
    for (int run = 0; run < runs; ++run) {
        AvellanedaStoikov::Model model{.s = 100, .gamma = 0.1, .sigma = 2, .kappa = 1.5};
        const auto fills_at = [&](double distance) { return chance() < 140 * std::exp(-model.kappa * distance) * dt; };
        double cash = 0;
        for (int step = 0; step < steps; ++step) {
            model.tau = 1 - step * dt;
            AvellanedaStoikov::Prices quotes = AvellanedaStoikov::prices(model);
            if (symmetric_spread) quotes = {model.s - *symmetric_spread / 2, model.s + *symmetric_spread / 2};
            sums.spread += (quotes.ask - quotes.bid) / (runs * steps);
            const double bought = fills_at(model.s - quotes.bid) ? 1 : 0;
            const double sold = fills_at(quotes.ask - model.s) ? 1 : 0;
            model.q += bought - sold;
            cash += sold * quotes.ask - bought * quotes.bid;
            model.s += (chance() < 0.5 ? 1 : -1) * model.sigma * std::sqrt(dt);
        }
        const double profit = cash + model.q * model.s;
        sums.profit += profit / runs;
        sums.deviation += profit * profit / runs;
    }
    sums.deviation = std::sqrt(sums.deviation - sums.profit * sums.profit);
    fmt::print("spread {:.3f}, profit {:.2f}, deviation {:.2f}\n", sums.spread, sums.profit, sums.deviation);
    return sums;
}

// Each margin is three standard errors of 1,000 runs.
TEST(AvellanedaStoikov, GivesThePapersResult) {
    const Experiment leaning = run_the_papers_experiment({});
    EXPECT_NEAR(leaning.spread, 1.49, 0.005);
    EXPECT_NEAR(leaning.profit, 65, 0.62);
    EXPECT_NEAR(leaning.deviation, 6.5, 0.44);
    const Experiment symmetric = run_the_papers_experiment(leaning.spread);
    EXPECT_NEAR(symmetric.profit, 68, 1.24);
    EXPECT_NEAR(symmetric.deviation, 13, 1.2);
}

Rig::Options maker_with(Lines more) {
    // The spread is 0.1 × 4 × 10 + 20 ln 2 = 17.86, and each quote size held moves both quotes by 4.
    const Lines fixed{"gamma=0.1", "kappa=0.1", "sigma=2", "horizon=10s", "size=100", "eta=0.5", "refresh=100ms"};
    more.insert(more.begin(), fixed.begin(), fixed.end());
    return {.strategies = {"avellaneda-stoikov"}, .settings = more};
}

TEST(AvellanedaStoikov, AfterAFillItWaitsThenLeansAndShrinksThatSide) {
    Rig rig{maker_with({})};
    rig.wait(1s);
    EXPECT_EQ(rig.writes(), Lines{"buy 100 at 91, sell 100 at 109"});
    rig.accept_all();
    rig.fill(rig.requests[0].order, 100, 100, 91);
    rig.wait(900ms);
    EXPECT_EQ(rig.writes(), Lines{"replace by sell 100 at 105"});
    rig.wait(100ms);
    EXPECT_EQ(rig.writes(), Lines{"buy 61 at 87"});
}

TEST(AvellanedaStoikov, AFixedHorizonNarrowsTheSpreadAndThenEnds) {
    Rig rig{maker_with({"rolling=false"})};
    for (int step = 0; step < 99; ++step) {
        rig.wait(100ms);
        rig.accept_all();
    }
    EXPECT_EQ(rig.writes().back(), "replace by buy 100 at 93, replace by sell 100 at 107");
    rig.wait(200ms);
    EXPECT_EQ(rig.writes(), Lines{"cancel buy 100 at 93, cancel sell 100 at 107"});
}

TEST(AvellanedaStoikov, EstimatesSigmaFromTheMovesOfTheMiddle) {
    Rig rig{maker_with({"sigma=0", "warm_up=5s"})};
    // Moves of 2 in each tenth of a second are a variance of 40, so the spread is 40 + 13.86.
    for (int step = 0; step < 50; ++step) {
        rig.show(199 + 2 * (step % 2), 201 + 2 * (step % 2));
        rig.wait(100ms);
    }
    EXPECT_EQ(rig.writes(), Lines{"buy 100 at 175, sell 100 at 229"});
}

TEST(JoinBest, FollowsTheBookUntilItsInventoryIsFull) {
    Rig rig{{.strategies = {"join-best"}, .settings = {"size=10", "max_inventory=1.5"}}};
    rig.accept_all();
    rig.show(98, 101);
    rig.accept_all();
    rig.fill(rig.requests.back().order, 10, 10);
    rig.fill(rig.requests.back().order, 5, 5);
    EXPECT_EQ(rig.writes(),
              (Lines{"buy 10 at 99, sell 10 at 101", "cancel buy 10 at 99", "buy 10 at 98", "buy 5 at 98"}));
}

TEST(JoinBest, DoesNotTakeALevelForItsOwnWhileTheFeedLags) {
    for (const std::string size : {"1000", "1001"}) {
        Rig rig{{.strategies = {"join-best"}, .settings = {"size=" + size}}};
        rig.accept_all();
        rig.show(99, 101);
        EXPECT_EQ(rig.writes(), Lines{fmt::format("buy {0} at 99, sell {0} at 101", size)});
    }
}

TEST(Triangle, SendsItsThreeLegsInOneWriteOnlyWhenTheyPay) {
    Rig rig{{.strategies = {"triangle"}, .settings = {"size=20"}, .instruments = {{"XZ"}, {"XY"}, {"YZ"}}}};
    const auto show_round = [&](std::int64_t direct_bid) {
        rig.show(direct_bid, direct_bid + 1, 0, feed::BookState::stale);
        rig.show(10, 11, 1);
        rig.show(100, 101, 2);
        for (std::size_t index = 0; index < rig.requests.size(); ++index)
            rig.say(Report::Kind::closed, rig.requests[index].order);
        rig.wait(2s);
        (void)rig.writes();
        rig.show(direct_bid, direct_bid + 1, 0);
        return rig.writes();
    };
    EXPECT_EQ(show_round(997), Lines{});
    EXPECT_EQ(show_round(990), Lines{"buy 20 at 991, sell 20 at 10, sell 200 at 100"});
    EXPECT_EQ(show_round(1120), Lines{"sell 20 at 1120, buy 20 at 11, buy 220 at 101"});
}

}  // namespace
}  // namespace pitside::trader::test

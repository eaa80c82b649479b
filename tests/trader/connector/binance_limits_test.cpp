#include <fmt/core.h>
#include <gtest/gtest.h>

#include <deque>
#include <map>
#include <random>

#include "pitside/trader/connector/binance/limits.hpp"

namespace pitside::trader {
namespace {

using namespace std::chrono_literals;

constexpr Timestamp midnight{std::chrono::days{20'000}};

JsonDocument counts(std::string_view type, std::int64_t limit, std::int64_t count) {
    return *JsonDocument::parse(
        fmt::format(R"([{{"rateLimitType":"{}","interval":"SECOND","intervalNum":10,"limit":{},"count":{}}}])", type,
                    limit, count));
}

TEST(BinanceLimits, NewOrdersLeaveWeightForCancels) {
    BinanceLimits limits;
    const Timestamp now = midnight + 3s;
    limits.read(counts("REQUEST_WEIGHT", 100, 80).root(), limits.spend({1}, now), now);
    const auto excess = limits.excess({1, 1}, false, now);
    ASSERT_TRUE(excess);
    EXPECT_EQ(excess->refusal, Refusal::venue_weight_limit);
    EXPECT_EQ(excess->name, "100 request weight in 10 seconds");
    EXPECT_FALSE(limits.excess({20}, true, now));
    EXPECT_TRUE(limits.excess({21}, true, now));
    EXPECT_TRUE(limits.excess({1, 1}, false, midnight + 10s)) << "the venue's clock may be behind";
    EXPECT_FALSE(limits.excess({1, 1}, false, excess->until));
}

TEST(BinanceLimits, AFillGivesItsOrderBack) {
    BinanceLimits limits;
    const Timestamp now = midnight + 3s;
    limits.read(counts("ORDERS", 5, 5).root(), limits.spend({1, 1}, now), now);
    EXPECT_EQ(limits.excess({1, 1}, false, now)->refusal, Refusal::venue_order_limit);
    limits.read(counts("ORDERS", 5, 4).root(), limits.spend({1}, now), now);
    EXPECT_FALSE(limits.excess({1, 1}, false, now));
}

TEST(BinanceLimits, AreNearlyUsedAndNeverBrokenWhateverTheDelayAndTheClocksError) {
    struct Answer {
        Timestamp due;
        BinanceLimits::Receipt receipt;
        std::int64_t count;
    };
    std::mt19937 random{1};
    for (int round = 0; round < 40; ++round) {
        const std::chrono::milliseconds delay{random() % 200};
        const std::chrono::milliseconds skew{static_cast<int>(random() % 500) - 250};
        const std::chrono::milliseconds longest_pause{2 + random() % 300};
        BinanceLimits limits;
        limits.read(counts("ORDERS", 50, 0).root(), {}, midnight);
        std::map<std::int64_t, std::int64_t> by_interval;
        std::deque<Answer> answers;
        for (Timestamp now = midnight + 1s; now < midnight + 59s; now += 1ms * (random() % longest_pause.count())) {
            for (; !answers.empty() && answers.front().due <= now; answers.pop_front()) {
                limits.read(counts("ORDERS", 50, answers.front().count).root(), answers.front().receipt, now);
            }
            if (limits.excess({1, 1}, false, now)) continue;
            const std::int64_t count = ++by_interval[(now + delay + skew - midnight) / 10s];
            ASSERT_LE(count, 50) << "round " << round;
            answers.push_back({now + 2 * delay, limits.spend({1, 1}, now), count});
        }
        for (const auto& [interval, count] : by_interval) EXPECT_GE(count, 40) << "round " << round;
    }
}

}  // namespace
}  // namespace pitside::trader

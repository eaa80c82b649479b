#include "pitside/host/clock.hpp"

#include <gtest/gtest.h>

namespace pitside::host {
namespace {

using namespace std::chrono_literals;

TEST(HostClock, MustBeSynchronisedAndCloseEnoughForAFeedsDelayToMeanSomething) {
    const Finding good = judge_clock({true, 40ms, 300us});
    EXPECT_EQ(good.verdict, Verdict::ok);
    EXPECT_EQ(good.found, "synchronised to about 0.3 ms, and within 40.0 ms");
    EXPECT_EQ(judge_clock({false, 1ms, 1ms}).verdict, Verdict::warn);
    EXPECT_EQ(judge_clock({true, 5s, 1ms}).verdict, Verdict::warn);
    EXPECT_EQ(judge_clock({true, 1s, 500ms}).verdict, Verdict::warn);
}

}  // namespace
}  // namespace pitside::host

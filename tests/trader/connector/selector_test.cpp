#include "pitside/trader/connector/link/selector.hpp"

#include <gtest/gtest.h>

namespace pitside::trader {
namespace {

using namespace std::chrono_literals;

/// Connection 0 has pings of 2 ms, and connection 1 of 1 ms.
class Selector : public testing::Test {
protected:
    Selector() {
        for (const std::size_t connection : {0U, 1U}) selector.set_up(connection, "", now);
        ping(0, 2ms);
        ping(1, 1ms);
    }

    void ping(std::size_t connection, Duration round_trip) {
        ASSERT_TRUE(selector.note_ping(connection, now));
        selector.note_pong(connection, now += round_trip);
    }

    void answer_order(Duration took) {
        const Instant sent = now;
        const std::size_t connection = selector.choose({}, now);
        selector.note_sent(connection, {}, now);
        selector.note_answer(connection, sent, now += took);
    }

    Instant now{1h};
    ConnectionSelector selector{2};
};

TEST_F(Selector, FollowsWhatHasLatelyBeenFastestButNotOneSlowPing) {
    EXPECT_EQ(selector.fastest(now), 1U);
    ping(1, 4ms);
    EXPECT_EQ(selector.fastest(now), 1U);
    ping(1, 4ms);
    EXPECT_EQ(selector.fastest(now), 0U);
}

TEST_F(Selector, DoesNotHoldTheVenuesOwnTimeAgainstTheConnectionInUse) {
    for (int order = 0; order < 100; ++order) answer_order(order % 2 == 0 ? 10ms : 15ms);
    EXPECT_EQ(selector.connections()[1].requests, 100U);
    answer_order(50ms);
    EXPECT_EQ(selector.fastest(now), 0U) << "but a late answer counts";
}

TEST_F(Selector, LeavesAConnectionThatHasGoneSilent) {
    selector.note_sent(1, {}, now);
    EXPECT_EQ(selector.fastest(now + 2ms), 1U);
    EXPECT_EQ(selector.fastest(now + 4ms), 0U);
}

TEST_F(Selector, SendsACancelBehindAnOrderThatIsNotConfirmed) {
    selector.note_sent(0, {.order = OrderId{7}}, now);
    Request cancel{Request::Kind::cancel, OrderId{7}};
    EXPECT_EQ(selector.choose(cancel, now), 0U);
    cancel.number = OrderNumber{1};
    EXPECT_EQ(selector.choose(cancel, now), 1U);
    selector.set_down(0);
    EXPECT_EQ(selector.choose({Request::Kind::cancel, OrderId{7}}, now), 1U);
}

TEST_F(Selector, KnowsWhenReportsMayHaveMissedEveryConnection) {
    selector.set_down(1);
    EXPECT_TRUE(selector.is_covered(1));
    selector.set_up(1, "", now += 1s);
    EXPECT_EQ(selector.fastest(now), 0U) << "it has no ping yet";
    selector.set_down(0);
    EXPECT_FALSE(selector.is_covered(0)) << "it was last heard before the other came back";
}

}  // namespace
}  // namespace pitside::trader

#include <gtest/gtest.h>

#include "tests/venue/core/small_venue.hpp"

namespace pitside::test::small_venue {
namespace {

using venue::Core;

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

TEST_F(Sessions, ACommandThatIsOrderedAfterItsKeysRevocationIsRejected) {
    given({AddKey{KeyId{7}, Name{"ann"}, Rights::trade}});
    EXPECT_EQ(run(sell(ann, "early", 1, 100), {.key = KeyId{7}}), "accepted early");
    run(RevokeKey{KeyId{7}}, {.key = KeyId{7}});
    EXPECT_EQ(run(sell(ann, "late", 1, 100), {.key = KeyId{7}}), "unknown_key");
}

}  // namespace
}  // namespace pitside::test::small_venue

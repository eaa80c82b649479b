#include "pitside/trader/connector/native_client.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "pitside/protocol/auth/token.hpp"
#include "pitside/venue/node/credentials.hpp"
#include "pitside/venue/node/node.hpp"
#include "pitside/venue/node/setup.hpp"

#include "tests/support/environment.hpp"

namespace pitside::trader {
namespace {

using namespace std::chrono_literals;
using Lines = std::vector<std::string>;

constexpr AccountId buyer{2};

PlaceOrder bid(const std::string& id) {
    return {.account = buyer, .market = MarketId{1}, .id = ClientId{id}, .price = {100}, .qty = {1}};
}

/// A real node and a client on one loop, with a line for all that the client reports.
class NativeClientTest : public testing::Test, public NativeClient::Listener {
protected:
    NativeClientTest() { start_node(); }

    void start_node() {
        node.reset();
        node.emplace(*loop, venue::Config{.data = folder.path(), .listen = {}},
                     venue::Node::Hooks{venue::sample_setup, [](const Status&) {}});
    }

    void connect(NativeClient::Options options = {}) {
        const std::string secret = venue::read_secret({loop->disk(), folder.path()})->secret_of(KeyId::root);
        options.url = url = node->url();
        options.next_url = [this] { return node ? node->url() : url; };
        if (!options.token)
            options.token = [=, this] { return auth::make_token(KeyId::root, secret, loop->wall_time() + 1h); };
        client.emplace(*loop, std::move(options), *this);
    }

    Lines next(std::size_t count) {
        loop->run_until([&] { return lines.size() >= count; }, 60s);
        return std::exchange(lines, {});
    }

    void on_answer(std::uint64_t request, const native::Answer& answer) override {
        lines.push_back(fmt::format("answer {} {}", request, to_string(answer.outcome.reason)));
    }
    void on_result(std::uint64_t, std::span<const native::Reply> rows) override {
        lines.push_back(fmt::format("{} rows", rows.size()));
    }
    void on_refusal(std::uint64_t number, const native::Refusal& refusal) override {
        lines.push_back(fmt::format("refusal {} {}", number, to_string(refusal.code)));
    }
    void on_ended(const Status& status) override { lines.push_back(status ? "ended" : status.error().message); }

    test::TemporaryDirectory folder;
    std::unique_ptr<transport::Loop> loop = transport::make_loop().or_throw();
    std::optional<venue::Node> node;
    std::string url;
    std::optional<NativeClient> client;
    Lines lines;
};

TEST_F(NativeClientTest, WhatFollowsARefusedCommandIsStillCarriedOutInOrder) {
    connect();
    ASSERT_EQ(client->send(bid("a")), 1U);
    ASSERT_EQ(client->send(OpenSession{}), 2U);
    ASSERT_EQ(client->send(bid("b")), 3U);
    client->ask(native::GetOrders{.account = buyer});
    client->logout();
    EXPECT_EQ(next(5), (Lines{"answer 1 none", "refusal 2 forbidden", "answer 3 none", "2 rows", "ended"}));
}

TEST_F(NativeClientTest, AReadOnlyLoginHasEachCommandRefused) {
    connect({.read_only = true});
    ASSERT_TRUE(client->send(bid("a")) && client->send(bid("b")));
    client->ask(native::GetOrders{.account = buyer});
    EXPECT_EQ(next(3), (Lines{"refusal 1 forbidden", "refusal 2 forbidden", "0 rows"}));
}

TEST_F(NativeClientTest, AFullWindowIsAnsweredOnceEachThroughARestart) {
    connect({.scope = native::EventScope::none});
    Lines expected;
    while (const auto request = client->send(bid(std::to_string(expected.size())))) {
        expected.push_back(fmt::format("answer {} none", *request));
    }
    ASSERT_EQ(expected.size(), native::max_unanswered);
    loop->run_until([&] { return node->sequencer().core().open_order_count() > 0; }, 60s);
    start_node();
    EXPECT_EQ(next(expected.size()), expected);
    EXPECT_EQ(node->sequencer().core().open_order_count(), expected.size());
}

TEST_F(NativeClientTest, ASubscriptionIsAnsweredAgainAfterAReconnection) {
    connect();
    client->ask(native::Subscribe{.market = MarketId{1}, .depth = true});
    ASSERT_TRUE(client->send(bid("a")));
    EXPECT_EQ(next(2), (Lines{"1 rows", "answer 1 none"}));
    start_node();
    EXPECT_EQ(next(1), Lines{"2 rows"});
}

TEST_F(NativeClientTest, GivesUpOnABadTokenAtOnce) {
    connect({.token = [] { return "x.y.z"; }});
    EXPECT_EQ(next(1), Lines{url + ": the token's algorithm must be HS256"});
}

TEST_F(NativeClientTest, GivesUpOnAVenueThatStaysAway) {
    connect({.reconnect_for = 30ms});
    client->ask(native::GetAccounts{});
    ASSERT_EQ(next(1), Lines{"3 rows"});
    node.reset();
    EXPECT_NE(next(1).at(0).find("refused"), std::string::npos);
}

}  // namespace
}  // namespace pitside::trader

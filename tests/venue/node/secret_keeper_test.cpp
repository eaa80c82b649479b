#include "pitside/venue/node/secret_keeper.hpp"

#include <gtest/gtest.h>

#include "tests/support/environment.hpp"

namespace pitside::venue {
namespace {

struct KeepingNode {
    [[nodiscard]] std::string secret_of(std::uint32_t generation) const {
        // As a restart would find it.
        return SecretKeeper{data, *loop}.secrets().of(generation).to_text();
    }

    void follow(const KeepingNode& primary, std::uint32_t in_force = 0) {
        keeper.adopt(primary.keeper.to_text(), in_force).or_throw();
    }

    test::TemporaryDirectory folder;
    std::unique_ptr<transport::Loop> loop = transport::make_loop().or_throw();
    DataDirectory data{loop->disk(), folder.path()};
    auth::MasterSecret first = make_secret(data, *loop).or_throw();
    SecretKeeper keeper{data, *loop};
};

TEST(SecretKeeper, KeepsTheSecretOfAChangeThatTheNextPrimaryNeverHad) {
    KeepingNode dead, told, untold;
    told.follow(dead);
    untold.follow(dead);
    ASSERT_EQ(dead.keeper.add({}).or_throw(), 1);
    told.follow(dead);

    told.follow(untold);
    EXPECT_EQ(told.secret_of(0), dead.first.to_text());
    EXPECT_EQ(told.secret_of(1), dead.secret_of(1));

    // A change by that primary takes its place.
    ASSERT_EQ(untold.keeper.add({}).or_throw(), 1);
    told.follow(untold);
    EXPECT_EQ(told.secret_of(1), untold.secret_of(1));
    EXPECT_NE(told.secret_of(1), dead.secret_of(1));
}

TEST(SecretKeeper, NeverUsesTheSecretOfALostChangeAndKeepsItsFileSmall) {
    KeepingNode node;
    for (std::uint32_t generation = 1; generation <= 100; ++generation) {
        ASSERT_EQ(node.keeper.add({}).or_throw(), generation);
    }
    EXPECT_LE(node.keeper.to_text().size(), auth::MasterSecrets::max_text_size);
    EXPECT_EQ(node.secret_of(0), node.first.to_text());

    node.keeper.put_in_force(100);
    EXPECT_EQ(read_checked_secret(node.data).or_throw().to_text(), node.secret_of(100));
    EXPECT_NE(node.secret_of(100), node.first.to_text());
    ASSERT_EQ(node.keeper.add({.generation = 100}).or_throw(), 101);
    EXPECT_EQ(node.keeper.secrets().generations.size(), 2);
}

}  // namespace
}  // namespace pitside::venue

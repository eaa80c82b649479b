#include "pitside/protocol/auth/token.hpp"

#include <gtest/gtest.h>

#include "pitside/protocol/auth/master_secrets.hpp"

namespace pitside::auth {
namespace {

using namespace std::chrono_literals;

constexpr KeyId key{0xabc};
constexpr Timestamp now{1'700'000'000s};
constexpr std::string_view stored =
    "pitside-secret-1 000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f\n";

MasterSecret master() { return *MasterSecret::from_text(stored); }

std::string verdict(std::string_view token) {
    const auto verified = verify_token(token, master(), now);
    return verified ? api_key_of(*verified) : verified.error().message;
}

TEST(MasterSecret, AStoredSecretGivesTheSameKeysInEveryRelease) {
    EXPECT_EQ(master().to_text(), stored);
    EXPECT_EQ(master().secret_of(key), "07475839aaed5f6e09873a81c193e2abc77f578a7f8e448f0c8efb13e0807b90");
}

TEST(MasterSecret, StoredGenerationsReadTheSameInEveryReleaseAndFromAnyEditor) {
    const std::string line = "7 " + std::string{stored};
    const std::string text = "pitside-secrets-1\n" + line;
    EXPECT_EQ(to_text({{7, master()}}), text);
    EXPECT_EQ(to_text(parse_generations(text).or_throw()), text);
    EXPECT_EQ(to_text(parse_generations("pitside-secrets-1\r\n\r\n" + line.substr(0, line.size() - 1)).or_throw()),
              text);
    EXPECT_FALSE(parse_generations("pitside-secrets-2\n" + line));
    EXPECT_FALSE(parse_generations(text + line));
}

TEST(MasterSecret, RefusesADamagedFile) {
    EXPECT_FALSE(MasterSecret::from_text(""));
    EXPECT_FALSE(MasterSecret::from_text(stored.substr(0, stored.size() - 2)));
    EXPECT_FALSE(MasterSecret::from_text("pitside-secret-1 " + std::string(64, 'g')));
    EXPECT_EQ(MasterSecret::from_text("pitside-secret-2 x").error().message, "this release knows only version 1");
}

TEST(Token, NamesItsKeyUntilItExpires) {
    EXPECT_EQ(verdict(make_token(key, master().secret_of(key), now + 1s)), "0000000000000abc");
    EXPECT_EQ(verdict(make_token(key, master().secret_of(key), now)), "the token has expired");
}

TEST(Token, OneKeyCannotSignForAnother) {
    EXPECT_EQ(verdict(make_token(KeyId::root, master().secret_of(key), now + 1h)), "the token's signature is wrong");
}

TEST(Token, AnyChangeOrCutIsRefused) {
    const std::string token = make_token(key, master().secret_of(key), now + 1h);
    for (std::size_t index = 0; index < token.size(); ++index) {
        EXPECT_FALSE(verify_token(token.substr(0, index), master(), now));
        EXPECT_FALSE(verify_token(token.substr(index + 1), master(), now));
        for (const char replacement : {'A', '.', '_', '\0', '\xff'}) {
            std::string changed = token;
            changed[index] = replacement;
            EXPECT_EQ(static_cast<bool>(verify_token(changed, master(), now)), changed == token) << changed;
        }
    }
}

}  // namespace
}  // namespace pitside::auth

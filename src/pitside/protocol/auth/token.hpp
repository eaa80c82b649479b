#pragma once

#include <string>
#include <string_view>

#include "pitside/base/result.hpp"
#include "pitside/base/time.hpp"
#include "pitside/protocol/auth/master_secret.hpp"

// A token is a JWT whose `sub` is an API key, signed with that key's secret by HS256. Rights come from the key, so
// whoever holds a secret may make tokens, and revoking the key ends them all.
namespace pitside::auth {

constexpr std::string_view wrong_signature = "the token's signature is wrong";

constexpr std::size_t max_token_size = 2048;

[[nodiscard]] std::string make_token(KeyId key, std::string_view secret, Timestamp expires);

/// The key that signed the token. Whether that key still exists is for the caller to check.
[[nodiscard]] Result<KeyId> verify_token(std::string_view token, const MasterSecret& master, Timestamp now);

}  // namespace pitside::auth

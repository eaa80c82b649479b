#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "pitside/base/result.hpp"
#include "pitside/model/ids.hpp"

namespace pitside::auth {

/// A key's public name: its id as 16 hex digits.
[[nodiscard]] std::string api_key_of(KeyId key);
[[nodiscard]] std::optional<KeyId> parse_api_key(std::string_view text) noexcept;

/// The one secret of a venue. Every API key's secret is derived from it, so the journal holds none.
class MasterSecret {
public:
    using Entropy = std::array<std::byte, 32>;

    explicit MasterSecret(const Entropy& entropy) noexcept : entropy_{entropy} {}

    /// The content of the secret's file, which names its format's version.
    [[nodiscard]] std::string to_text() const;
    [[nodiscard]] static Result<MasterSecret> from_text(std::string_view text);

    /// 64 hex digits. It is this text that signs, not the bytes that it spells.
    [[nodiscard]] std::string secret_of(KeyId key) const;

private:
    Entropy entropy_;
};

}  // namespace pitside::auth

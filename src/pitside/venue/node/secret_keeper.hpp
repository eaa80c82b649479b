#pragma once

#include "pitside/model/account.hpp"
#include "pitside/venue/node/credentials.hpp"

namespace pitside::venue {

/// A shard's master secrets, in memory and in its data directory. Each is on the disk before the journal names it.
class SecretKeeper {
public:
    /// Throws if they cannot be read, or made.
    SecretKeeper(const DataDirectory& data, transport::Loop& loop);

    [[nodiscard]] const auth::MasterSecrets& secrets() const noexcept { return secrets_; }

    /// Makes the next one, and returns its generation. Those that `state` has retired go.
    [[nodiscard]] Result<std::uint32_t> add(const SecretState& state);

    /// Has the file `secret`, by which local commands sign, hold this generation.
    void put_in_force(std::uint32_t generation);

    /// All of them, as a primary sends them.
    [[nodiscard]] std::string to_text() const;
    [[nodiscard]] Status adopt(std::string_view text, std::uint32_t in_force);

private:
    [[nodiscard]] Status keep(auth::MasterSecrets::Generations generations);
    [[nodiscard]] Status keep(const auth::MasterSecret& current);

    const DataDirectory& data_;
    transport::Loop& loop_;
    auth::MasterSecrets secrets_;
};

}  // namespace pitside::venue

#pragma once

#include <unordered_map>

#include "pitside/protocol/auth/master_secrets.hpp"
#include "pitside/protocol/binance/signature.hpp"
#include "pitside/venue/sequencer/sequencer.hpp"

namespace pitside::venue {

/// Says which API key a token or a signature is from.
class Keyring {
public:
    /// `home` is the sequencer of the shard that holds the keys.
    Keyring(const Sequencer& home, const auth::MasterSecrets& secrets) noexcept : home_{home}, secrets_{secrets} {}

    /// Nothing if it is revoked or unknown.
    [[nodiscard]] std::optional<Key> find(KeyId id) const noexcept { return home_.core().key(id); }
    [[nodiscard]] std::string secret_of(KeyId id) const;

    /// The live key that signed the token. The root key is an admin's, and has no account. It signs under any master
    /// secret that works, and the answer's `generation` says which.
    [[nodiscard]] Result<Key> authenticate(std::string_view token) const;

    /// False once what `authenticate` gave has been revoked, or its master secret retired.
    [[nodiscard]] bool still_admits(const Key& caller) const noexcept;

    /// Whether the command may have changed that for anyone.
    [[nodiscard]] static bool may_lock_out(const Command& command, const Effects& effects) noexcept;

    /// What checks the key's signatures: HMAC or Ed25519, by its type. The reference lasts until the next call.
    [[nodiscard]] const std::shared_ptr<const binance::SigningKey>& verifier_of(const Key& key);

    void on_applied(const Effects& effects);

private:
    [[nodiscard]] Result<Key> signer_under(std::uint32_t generation, std::string_view token) const;

    const Sequencer& home_;
    const auth::MasterSecrets& secrets_;
    /// The keys in use, ready for the next signature.
    std::unordered_map<KeyId, std::shared_ptr<const binance::SigningKey>> ready_;
};

}  // namespace pitside::venue

#include "pitside/venue/gateway/keyring.hpp"

#include <algorithm>

#include "pitside/protocol/auth/token.hpp"
#include "pitside/venue/sequencer/venue_clock.hpp"

namespace pitside::venue {

std::string Keyring::secret_of(KeyId id) const {
    const auto key = find(id);
    return secrets_.of(key ? key->generation : home_.core().secret().generation).secret_of(id);
}

Result<Key> Keyring::signer_under(std::uint32_t generation, std::string_view token) const {
    const auth::MasterSecret& master = secrets_.of(generation);
    const VenueClock::Reading clock = home_.clock().read();
    auto id = auth::verify_token(token, master, clock.venue);
    // The operator's commands sign by this machine's clock, and are needed most when that has jumped.
    if (!id && clock.jump() != Duration{}) {
        if (const auto local = auth::verify_token(token, master, clock.machine); local && *local == KeyId::root)
            id = local;
    }
    if (!id) return id.error();
    if (*id == KeyId::root) return Key{.id = KeyId::root, .rights = Rights::admin, .generation = generation};
    auto key = find(*id);
    if (!key) return Error{"the token's key is revoked or unknown"};
    if (key->public_key.empty() && key->generation != generation) return Error{std::string{auth::wrong_signature}};
    key->generation = generation;
    return *key;
}

Result<Key> Keyring::authenticate(std::string_view token) const {
    const SecretState state = home_.core().secret();
    auto key = signer_under(state.generation, token);
    const bool may_be_older = !key && state.previous && key.error().message == auth::wrong_signature;
    return may_be_older ? signer_under(*state.previous, token) : key;
}

bool Keyring::still_admits(const Key& caller) const noexcept {
    const SecretState state = home_.core().secret();
    return (caller.generation == state.generation || caller.generation == state.previous) &&
           (caller.id == KeyId::root || find(caller.id));
}

bool Keyring::may_lock_out(const Command& command, const Effects& effects) noexcept {
    const auto is_revocation = [](const Notice& notice) { return std::holds_alternative<KeyRevoked>(notice); };
    return command.action.is<ChangeSecret>() || command.action.is<RetireSecret>() ||
           std::ranges::any_of(effects.notices(), is_revocation);
}

const std::shared_ptr<const binance::SigningKey>& Keyring::verifier_of(const Key& key) {
    using binance::SigningKey;
    constexpr std::size_t most_ready = 16384;
    if (const auto found = ready_.find(key.id); found != ready_.end()) return found->second;
    if (ready_.size() == most_ready) ready_.erase(ready_.begin());
    return ready_[key.id] = std::make_shared<SigningKey>(key.public_key.empty() ? SigningKey::hmac(secret_of(key.id))
                                                                                : SigningKey::ed25519(key.public_key));
}

void Keyring::on_applied(const Effects& effects) {
    for (const Notice& notice : effects.notices()) {
        if (const auto* const revoked = std::get_if<KeyRevoked>(&notice)) ready_.erase(revoked->key);
    }
}

}  // namespace pitside::venue

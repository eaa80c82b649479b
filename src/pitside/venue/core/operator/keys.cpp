#include "pitside/venue/core/admin.hpp"
#include "pitside/venue/core/settings.hpp"

// API keys, and the generations of the master secret that theirs come from.

namespace pitside::venue::core {

void revoke_keys(Shard& shard, FunctionRef<bool(const Key&)> is_meant) {
    for (auto at = shard.keys.all().begin(); at != shard.keys.all().end();) {
        const Key key = (at++)->second;
        if (is_meant(key) && shard.keys.revoke(key.id)) shard.log.emit(KeyRevoked{key.id});
    }
}

Reason carry_out(Shard& shard, const AddKey& command) {
    if (!is_valid(command.account)) return Reason::bad_name;
    if (!is_known(command.rights)) return Reason::bad_terms;
    if (command.key == KeyId::none || command.key == KeyId::root) return Reason::bad_id;
    if (shard.keys.all().contains(command.key)) return Reason::duplicate_id;
    if (shard.keys.all().size() >= max_keys) return Reason::at_capacity;
    const AccountRecord* const account = find_or_open_account(shard, command.account);
    if (account == nullptr) return Reason::at_capacity;
    if (account->settings.closed) return Reason::account_closed;
    const Key key{command.key, account->settings.id, command.rights,
                  shard.now,   command.public_key,   shard.secret.generation};
    shard.keys.add(key);
    shard.log.emit(KeyAdded{key});
    return Reason::none;
}

Reason carry_out(Shard& shard, const RevokeKey& command) {
    if (!shard.keys.revoke(command.key)) return Reason::unknown_key;
    shard.log.emit(KeyRevoked{command.key});
    return Reason::none;
}

Reason carry_out(Shard& shard, const ChangeSecret& command) {
    const std::uint32_t in_force = shard.secret.generation;
    if (command.generation <= in_force) return Reason::already_applied;
    if (shard.secret.previous) carry_out(shard, RetireSecret{});
    shard.secret = {command.generation, in_force, seconds_after(shard.now, command.overlap)};
    return command.overlap == 0 ? carry_out(shard, RetireSecret{}) : Reason::none;
}

Reason carry_out(Shard& shard, const RetireSecret& command) {
    if (!shard.secret.previous || (command.generation != 0 && command.generation != shard.secret.generation))
        return Reason::already_applied;
    shard.secret = {shard.secret.generation};
    revoke_keys(shard,
                [&](const Key& key) { return key.public_key.empty() && key.generation < shard.secret.generation; });
    return Reason::none;
}

}  // namespace pitside::venue::core

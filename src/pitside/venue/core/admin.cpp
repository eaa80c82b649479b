#include "pitside/venue/core/admin.hpp"

#include "pitside/venue/core/core.hpp"
#include "pitside/venue/core/settings.hpp"

namespace pitside::venue::core {

const Asset* find_asset(const Shard& shard, const Symbol& name) noexcept {
    return is_valid(name) ? shard.catalog.asset(name.view()) : nullptr;
}

MarketRecord* find_market(const Shard& shard, const Symbol& name) noexcept {
    const Market* const market = is_valid(name) ? shard.catalog.market(name.view()) : nullptr;
    return market == nullptr ? nullptr : shard.markets.find(market->id);
}

AccountRecord* find_account(const Shard& shard, const Name& name) noexcept {
    const Account* const account = is_valid(name) ? shard.catalog.account(name.view()) : nullptr;
    return account == nullptr ? nullptr : shard.ledger.accounts.find(account->id);
}

AccountRecord* find_or_open_account(Shard& shard, const Name& name) {
    if (AccountRecord* const known = find_account(shard, name)) return known;
    if (shard.ledger.accounts.size() > shard.capacity.accounts) return nullptr;  // `fees` does not count
    const Account account{.id = shard.ledger.accounts.next_id(), .name = name};
    shard.log.emit(AccountChanged{account});
    return &shard.add_account(account);
}

Reason carry_out(Shard& shard, const AddAsset& command) {
    if (!is_valid(command.asset)) return Reason::bad_name;
    if (command.decimals > max_decimals) return Reason::bad_decimals;
    if (find_asset(shard, command.asset) != nullptr) return Reason::duplicate_name;
    const std::size_t count = shard.catalog.assets().size();
    if (count >= max_assets) return Reason::at_capacity;
    const Asset asset{static_cast<AssetId>(count + 1), command.asset, command.decimals};
    shard.catalog.put(asset);
    shard.log.emit(AssetAdded{asset});
    return Reason::none;
}

Reason carry_out(Shard& shard, const SetCapacity& command) {
    if (command.orders > max_order_capacity) return Reason::too_large;
    Capacity& capacity = shard.capacity;
    capacity = {.orders = command.orders.value_or(capacity.orders),
                .accounts = command.accounts.value_or(capacity.accounts),
                .markets = command.markets.value_or(capacity.markets),
                .sessions = command.sessions.value_or(capacity.sessions),
                .account_orders = command.account_orders.value_or(capacity.account_orders),
                .cancel_slice = command.cancel_slice.value_or(capacity.cancel_slice),
                .search_rate = command.search_rate.value_or(capacity.search_rate),
                .has_shares = command.has_shares() || capacity.has_shares};
    return Reason::none;
}

Reason carry_out(Shard& shard, const RaiseRules& command) {
    if (command.version < shard.rules_version) return Reason::bad_terms;
    if (command.version > newest_rules) return Reason::unsupported_rules;
    shard.rules_version = command.version;
    return Reason::none;
}

Reason carry_out(Shard& shard, const Checkpoint& command) {
    const Checkpoint earlier = std::exchange(shard.last_checkpoint, shard.checkpoint_now());
    for (const Checkpoint known : {shard.before_checkpoint, earlier}) {
        if (known.seq == command.seq) return known.hash == command.hash ? Reason::none : Reason::hash_mismatch;
    }
    return Reason::unknown_checkpoint;
}

}  // namespace pitside::venue::core

#pragma once

#include "pitside/model/catalog.hpp"
#include "pitside/model/command.hpp"
#include "pitside/venue/core/clearing/channel.hpp"
#include "pitside/venue/core/clearing/perpetual/records.hpp"
#include "pitside/venue/core/clearing/receipts.hpp"
#include "pitside/venue/core/clearing/references.hpp"
#include "pitside/venue/core/containers/node_memory.hpp"
#include "pitside/venue/core/effect_log.hpp"
#include "pitside/venue/core/keys.hpp"
#include "pitside/venue/core/orders/by_arrival.hpp"
#include "pitside/venue/core/orders/pending_cancels.hpp"
#include "pitside/venue/core/orders/sessions.hpp"
#include "pitside/venue/core/orders/store.hpp"
#include "pitside/venue/core/rules.hpp"

namespace pitside::venue::core {

/// All that a core knows, in parts that know nothing of each other. The rules are the functions that take one.
struct Shard {
    Shard(ShardId shard_number, std::uint64_t table_seed);
    Shard(const Shard&) = delete;
    Shard& operator=(const Shard&) = delete;
    ~Shard() = default;

    // Each takes the next id, which `settings` must carry. A market's assets must exist, and its steps be sound. A
    // perpetual needs its tiers next.
    AccountRecord& add_account(const Account& settings);
    MarketRecord& add_market(const Market& settings);

    /// Its tier must exist.
    void configure(AccountRecord& account, const Account& settings);

    [[nodiscard]] const AccountMarket& owner_of(const OrderRecord& order) const noexcept { return ledger[order.owner]; }

    [[nodiscard]] bool is_named(const OrderRecord& order, AccountId account, const ClientId& id) const noexcept {
        return same_id(order.id, id) && owner_of(order).account_id == account;
    }

    /// For an order in a perpetual market, which has been admitted or is being judged.
    [[nodiscard]] PositionRecord& position_of(const OrderRecord& order) const noexcept {
        return perpetuals[order.owner][orders.rare_of(order).position_side];
    }

    /// Whether this much more of the asset can come into the shard.
    [[nodiscard]] bool has_room_for(AssetId asset, Units amount);

    /// `tag` is `hasher(account, id)`.
    [[nodiscard]] OrderRef find_order(Tag tag, AccountId account, const ClientId& id) const noexcept;

    [[nodiscard]] Checkpoint checkpoint_now() const noexcept { return {log.seq(), log.hash()}; }

    [[nodiscard]] bool follows(RuleChange change) const noexcept {
        return rules_version >= static_cast<std::uint32_t>(change);
    }

    NodeMemory memory;
    KeyedHash hasher;

    Timestamp now{};
    EffectLog log{*this};
    OrderStore orders;
    Ledger ledger{hasher};
    Registry<MarketId, MarketRecord> markets;
    Perpetuals perpetuals{memory};
    Sessions sessions;
    SessionOrders session_orders;
    Keys keys;
    Capacity capacity;
    Catalog catalog;

    /// The venue's are those of the market `none`.
    std::map<MarketId, Filters> filters;
    References references;
    ShardId number;
    Channels channels;
    Receipts receipts;

    Checkpoint last_checkpoint = checkpoint_now();
    /// Where the core stood when the `Checkpoint` being applied arrived.
    Checkpoint before_checkpoint;
    std::uint32_t rules_version = first_rules;

    PendingCancels pending_cancels;
    AuctionTimers auction_timers;
    SecretState secret;
    /// Empty between commands. It is kept so that a mass cancel allocates nothing.
    ByArrival walk;
};

/// An order as events and queries show it.
[[nodiscard]] Order describe(const Shard& shard, const OrderRecord& order) noexcept;

}  // namespace pitside::venue::core

#pragma once

#include <map>
#include <unordered_map>

#include "pitside/protocol/binance/order_reports.hpp"
#include "pitside/venue/gateway/binance/outlet.hpp"
#include "pitside/venue/gateway/binance/vocabulary.hpp"
#include "pitside/venue/shards/shards.hpp"

namespace pitside::venue::binance_door {

/// Tells each account's subscribers of its orders and balances. It also keeps the listen keys, by which a stream
/// connection subscribes with no signature.
class UserStreams {
public:
    static constexpr std::size_t listen_key_size = 60;

    UserStreams(transport::Loop& loop, const Shards& shards, Duration listen_key_lifetime);

    /// An outlet must unsubscribe before it is destroyed. `name` tells its subscriptions apart.
    void subscribe(const Key& key, Outlet& outlet, std::string name);
    void unsubscribe(AccountId account, const Outlet& outlet, std::string_view name);

    /// An API key has one listen key at a time. Each call starts its lifetime again.
    [[nodiscard]] std::string renew_listen_key(const Key& key);
    void end_listen_key(const std::string& listen_key);
    [[nodiscard]] std::optional<Key> owner_of(const std::string& listen_key) const;

    /// Closes the connections that subscribed by this key.
    void revoke(KeyId key);

    /// The events of the command that the shard has just applied.
    void publish(const ServedShard& shard, std::span<const Event> events);

private:
    struct Subscription {
        Outlet* outlet = nullptr;
        KeyId key{};
        std::string name;
    };

    struct Audience {
        Name account;
        std::vector<Subscription> subscriptions;
        /// The order of each pair that closed first, by the number of the one that is still open.
        std::map<OrderNumber, binance::OrderState> closed_legs;
    };

    struct ListenKey {
        Key owner;
        Instant expires;
    };

    using Followed = std::unordered_map<AccountId, Audience*>;

    class Publication;

    void expire_listen_keys();
    void remove_subscriptions(AccountId account, FunctionRef<bool(const Subscription&)> unwanted);

    transport::Loop& loop_;
    const Shards& shards_;
    /// By the account's id on the home shard.
    std::unordered_map<AccountId, Audience> audiences_;
    /// The same, for each shard, by the id there.
    std::map<ShardId, Followed> followed_;

    Duration lifetime_;
    std::map<std::string, ListenKey> listen_keys_;
    std::map<KeyId, std::string> listen_key_of_;
    transport::Timer expiry_timer_;
};

}  // namespace pitside::venue::binance_door

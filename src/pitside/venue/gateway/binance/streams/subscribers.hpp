#pragma once

#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "pitside/model/reported_order.hpp"
#include "pitside/venue/gateway/binance/client_socket.hpp"
#include "pitside/venue/shards/shards.hpp"

namespace pitside::venue::binance_gateway {

/// Who follows which account, on spot's user stream or on USD-M's.
class Subscribers {
public:
    struct Subscription {
        ClientSocket* client = nullptr;
        KeyId key{};
        std::string name;
    };

    struct Audience {
        Name account;
        std::vector<Subscription> subscriptions;
        /// In spot, the orders that have closed of each list that has not, by its id.
        std::map<std::int64_t, std::vector<ReportedOrder>> closed_members;
    };

    /// By the account's id on one shard.
    using Followed = std::unordered_map<AccountId, Audience*>;

    explicit Subscribers(const Shards& shards) noexcept : shards_{shards} {}

    /// A client must unsubscribe before it is destroyed. `name` tells its subscriptions apart.
    void subscribe(const Key& key, ClientSocket& client, std::string name);
    void unsubscribe(AccountId account, const ClientSocket& client, std::string_view name);

    /// Ends all subscriptions of that name.
    void end(AccountId account, std::string_view name, FunctionRef<void(JsonWriter&, Dialect)> last_event);

    /// Closes the connections that subscribed by this key.
    void revoke(KeyId key);

    /// A shard may open an account after its owner has subscribed.
    void find_audience(ShardId shard, const Account& account);

    [[nodiscard]] bool empty() const noexcept { return audiences_.empty(); }
    [[nodiscard]] const Followed& followed_on(ShardId shard) { return followed_[shard]; }
    /// It rises whenever an account begins to be followed.
    [[nodiscard]] std::uint64_t arrivals() const noexcept { return arrivals_; }

    /// The event is written anew only for a subscriber of another dialect than the one before.
    void send(const Audience& audience, const auto& write) {
        std::string_view event;
        std::optional<Dialect> written;
        for (const Subscription& each : audience.subscriptions) {
            const Dialect dialect = each.client->dialect();
            if (std::exchange(written, dialect) != dialect) {
                event = event_.write([&](JsonWriter& json) { write(json, dialect); });
            }
            each.client->send_private(each.name, event);
        }
    }

private:
    void remove_subscriptions(AccountId account, FunctionRef<bool(const Subscription&)> unwanted);

    const Shards& shards_;
    /// By the account's id on the home shard.
    std::unordered_map<AccountId, Audience> audiences_;
    std::map<ShardId, Followed> followed_;
    std::uint64_t arrivals_ = 0;
    JsonBuffer event_;
};

}  // namespace pitside::venue::binance_gateway

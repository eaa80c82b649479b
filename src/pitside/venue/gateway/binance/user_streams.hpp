#pragma once

#include <map>
#include <unordered_map>

#include "pitside/protocol/binance/order_reports.hpp"
#include "pitside/venue/cluster/sequencer.hpp"
#include "pitside/venue/gateway/binance/outlet.hpp"
#include "pitside/venue/gateway/binance/vocabulary.hpp"

namespace pitside::venue::binance_door {

/// Tells each account's subscribers of its orders and balances. It also keeps the listen keys, by which a stream
/// connection subscribes with no signature.
class UserStreams {
public:
    static constexpr std::size_t listen_key_size = 60;

    UserStreams(transport::Loop& loop, const Sequencer& sequencer, Duration listen_key_lifetime);

    /// An outlet must unsubscribe before it is destroyed. `name` tells its subscriptions apart.
    void subscribe(const Key& key, Outlet& outlet, std::string name);
    void unsubscribe(AccountId account, const Outlet& outlet, std::string_view name);

    /// An API key has one listen key at a time. Each call starts its lifetime again.
    [[nodiscard]] std::string renew_listen_key(const Key& key);
    void end_listen_key(const std::string& listen_key);
    [[nodiscard]] std::optional<Key> owner_of(const std::string& listen_key) const;

    /// Closes the connections that subscribed by this key.
    void revoke(KeyId key);

    /// The events of the command that the core has just applied.
    void publish(std::span<const Event> events);

private:
    struct Subscription {
        Outlet* outlet = nullptr;
        KeyId key{};
        std::string name;
    };

    struct Audience {
        std::vector<Subscription> subscriptions;
        /// The order of each pair that closed first, by the number of the one that is still open.
        std::map<OrderNumber, binance::OrderState> closed_legs;
    };

    struct ListenKey {
        Key owner;
        Instant expires;
    };

    class Publication;

    void expire_listen_keys();
    void remove_subscriptions(AccountId account, FunctionRef<bool(const Subscription&)> unwanted);

    transport::Loop& loop_;
    const Sequencer& sequencer_;
    std::unordered_map<AccountId, Audience> audiences_;

    Duration lifetime_;
    std::map<std::string, ListenKey> listen_keys_;
    std::map<KeyId, std::string> listen_key_of_;
    transport::Timer expiry_timer_;
};

}  // namespace pitside::venue::binance_door

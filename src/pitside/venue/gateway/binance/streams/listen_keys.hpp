#pragma once

#include <map>

#include "pitside/venue/gateway/binance/streams/subscribers.hpp"

namespace pitside::venue::binance_gateway {

/// The keys by which a stream connection subscribes to an account with no signature.
class ListenKeys {
public:
    static constexpr std::size_t key_size = 60;

    ListenKeys(transport::Loop& loop, const Shards& shards, Subscribers& streams, Duration lifetime);

    /// An API key has one listen key at a time. Each call starts its lifetime again.
    [[nodiscard]] std::string renew(const Key& key);
    void end(const std::string& listen_key);
    void end_that_of(KeyId key);

    [[nodiscard]] bool has_one(KeyId key) const noexcept { return by_key_.contains(key); }
    [[nodiscard]] std::optional<Key> owner_of(const std::string& listen_key) const;

private:
    struct Lease {
        Key owner;
        Instant expires;
    };

    void expire();

    transport::Loop& loop_;
    const Shards& shards_;
    Subscribers& streams_;
    Duration lifetime_;
    std::map<std::string, Lease> leases_;
    std::map<KeyId, std::string> by_key_;
    transport::Timer expiry_timer_;
};

}  // namespace pitside::venue::binance_gateway

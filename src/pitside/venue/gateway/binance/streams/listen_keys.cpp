#include "pitside/venue/gateway/binance/streams/listen_keys.hpp"

#include "pitside/base/hex.hpp"

namespace pitside::venue::binance_gateway {

ListenKeys::ListenKeys(transport::Loop& loop, const Shards& shards, Subscribers& streams, Duration lifetime)
    : loop_{loop}, shards_{shards}, streams_{streams}, lifetime_{lifetime}, expiry_timer_{loop, [this] { expire(); }} {}

std::string ListenKeys::renew(const Key& key) {
    std::string& listen_key = by_key_[key.id];
    if (listen_key.empty()) {
        std::array<std::byte, key_size / 2> random{};
        loop_.random_bytes(random);
        listen_key = to_hex(random);
    }
    leases_[listen_key] = {key, loop_.now() + lifetime_};
    if (!expiry_timer_.running()) expiry_timer_.start_after(lifetime_);
    return listen_key;
}

void ListenKeys::end(const std::string& listen_key) {
    const auto ended = leases_.extract(listen_key);
    if (!ended) return;
    const Key& owner = ended.mapped().owner;
    by_key_.erase(owner.id);
    streams_.end(owner.account, ended.key(), [&](JsonWriter& json, Dialect dialect) {
        json.begin_object().field("e", "listenKeyExpired").field("E", dialect.count(shards_.now()));
        json.field("listenKey", ended.key()).end_object();
    });
}

void ListenKeys::end_that_of(KeyId key) {
    if (const auto found = by_key_.find(key); found != by_key_.end()) end(found->second);
}

std::optional<Key> ListenKeys::owner_of(const std::string& listen_key) const {
    const auto found = leases_.find(listen_key);
    return found == leases_.end() ? std::nullopt : shards_.home().core().key(found->second.owner.id);
}

void ListenKeys::expire() {
    std::vector<std::string> due;
    Instant next = Instant::max();
    for (const auto& [listen_key, lease] : leases_) {
        if (lease.expires <= loop_.now()) {
            due.push_back(listen_key);
        } else {
            next = std::min(next, lease.expires);
        }
    }
    for (const std::string& listen_key : due) end(listen_key);
    if (next != Instant::max()) expiry_timer_.start_at(std::max(next, loop_.now() + std::chrono::seconds{1}));
}

}  // namespace pitside::venue::binance_gateway

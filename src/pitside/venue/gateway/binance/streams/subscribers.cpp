#include "pitside/venue/gateway/binance/streams/subscribers.hpp"

namespace pitside::venue::binance_gateway {

void Subscribers::subscribe(const Key& key, ClientSocket& client, std::string name) {
    Audience& audience = audiences_[key.account];
    if (audience.subscriptions.empty()) ++arrivals_;
    audience.account = shards_.home().core().catalog().account(key.account)->name;
    audience.subscriptions.push_back({&client, key.id, std::move(name)});
    for (const ServedShard* const shard : shards_) {
        const Account* const account = shard->core().catalog().account(audience.account.view());
        if (account != nullptr) followed_[shard->number()][account->id] = &audience;
    }
}

void Subscribers::unsubscribe(AccountId account, const ClientSocket& client, std::string_view name) {
    remove_subscriptions(account,
                         [&](const Subscription& each) { return each.client == &client && each.name == name; });
}

void Subscribers::end(AccountId account, std::string_view name, FunctionRef<void(JsonWriter&, Dialect)> last_event) {
    remove_subscriptions(account, [&](const Subscription& each) {
        if (each.name != name) return false;
        each.client->send_private(name,
                                  event_.write([&](JsonWriter& json) { last_event(json, each.client->dialect()); }));
        return true;
    });
}

void Subscribers::remove_subscriptions(AccountId account, FunctionRef<bool(const Subscription&)> unwanted) {
    const auto found = audiences_.find(account);
    if (found == audiences_.end()) return;
    std::erase_if(found->second.subscriptions, unwanted);
    if (!found->second.subscriptions.empty()) return;
    for (const ServedShard* const shard : shards_) {
        const Account* const there = shard->core().catalog().account(found->second.account.view());
        if (there != nullptr) followed_[shard->number()].erase(there->id);
    }
    audiences_.erase(found);
}

void Subscribers::revoke(KeyId key) {
    for (const auto& [account, audience] : audiences_) {
        for (const Subscription& each : audience.subscriptions) {
            if (each.key == key) each.client->close(transport::CloseCode::policy_violation, "the key was revoked");
        }
    }
}

void Subscribers::find_audience(ShardId shard, const Account& account) {
    const Account* const at_home = shards_.home().core().catalog().account(account.name.view());
    const auto found = audiences_.find(at_home == nullptr ? AccountId::none : at_home->id);
    if (found != audiences_.end()) followed_[shard][account.id] = &found->second;
}

}  // namespace pitside::venue::binance_gateway

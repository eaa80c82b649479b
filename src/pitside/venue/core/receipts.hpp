#pragma once

#include <deque>
#include <map>
#include <string_view>

#include "pitside/model/amounts.hpp"
#include "pitside/model/fields.hpp"
#include "pitside/model/ids.hpp"
#include "pitside/venue/core/limits.hpp"

namespace pitside::venue::core {

/// What became of a `SendFunds`.
struct Receipt {
    Units amount;
    std::uint64_t number = 0;
    AccountId account{};
    AssetId asset{};
    ClientId id;
    ShardId to = 0;

    PITSIDE_FIELDS(amount, number, account, asset, id, to)
};

/// The latest, by account and id. Traders choose those ids, so they are kept apart from an operator's references.
class Receipts {
public:
    [[nodiscard]] const std::deque<Receipt>& oldest_first() const noexcept { return receipts_; }

    [[nodiscard]] const Receipt* find(AccountId account, const ClientId& id) const noexcept {
        const auto found = by_id_.find({account, id.view()});
        return found == by_id_.end() ? nullptr : found->second;
    }

    void remember(const Receipt& receipt) {
        if (receipts_.size() == remembered_transfers) {
            by_id_.erase({receipts_.front().account, receipts_.front().id.view()});
            receipts_.pop_front();
        }
        const Receipt& kept = receipts_.emplace_back(receipt);
        by_id_.emplace(std::pair{kept.account, kept.id.view()}, &kept);
    }

private:
    std::deque<Receipt> receipts_;
    std::map<std::pair<AccountId, std::string_view>, const Receipt*> by_id_;
};

}  // namespace pitside::venue::core

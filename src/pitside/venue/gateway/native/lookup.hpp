#pragma once

#include "pitside/venue/core/core.hpp"
#include "pitside/venue/gateway/native/outbox.hpp"

namespace pitside::venue {

/// Writes the rows that answer one query, if the caller may see them.
class Lookup {
public:
    Lookup(const Core& core, const Key& caller, std::uint64_t query, Outbox& outbox) noexcept
        : core_{core}, caller_{caller}, query_{query}, outbox_{outbox} {}

    Status answer(const native::GetMarkets&);
    Status answer(const native::GetAccounts&);
    Status answer(native::GetBalances query);
    Status answer(native::GetOrders query);
    Status answer(native::GetOrder query);
    Status answer(const native::Subscribe& query);

    /// How many rows it looked at.
    [[nodiscard]] std::size_t work() const noexcept { return work_; }

private:
    [[nodiscard]] Status authorize_scope(AccountId& account, bool all) const;
    void put(const native::Struct auto& row);

    const Core& core_;
    const Key& caller_;
    std::uint64_t query_;
    Outbox& outbox_;
    std::size_t work_ = 0;
};

}  // namespace pitside::venue

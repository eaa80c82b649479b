#pragma once

#include <vector>

#include "pitside/venue/gateway/binance/futures/margin_calls.hpp"

namespace pitside::venue::binance_gateway::futures {

/// Tells each account's subscribers of its orders in perpetuals, its positions and its futures wallets.
class UserStreams {
public:
    explicit UserStreams(Subscribers& subscribers) noexcept : subscribers_{subscribers}, margin_calls_{subscribers} {}

    /// Of the command that the core has just applied.
    void publish(const Core& core, const Command& command, const Effects& effects);

private:
    /// A notice for an account that is followed.
    struct AccountNotice {
        AccountId account{};
        std::uint64_t account_seq = 0;
        const Notice* notice = nullptr;
        bool is_told = false;
    };

    class Publication;

    Subscribers& subscribers_;
    MarginCalls margin_calls_;
    /// Those of one command, by account and then in order.
    std::vector<AccountNotice> notices_;
};

}  // namespace pitside::venue::binance_gateway::futures

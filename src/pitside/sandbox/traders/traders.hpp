#pragma once

#include <deque>

#include "pitside/sandbox/traders/crowd.hpp"

namespace pitside::sandbox {

/// The made-up traders of all markets, and their funds.
class Traders {
public:
    Traders(Desk& desk, Marks& marks, std::span<const MarketModel> models);

    /// Their accounts are given more of any asset that has run low.
    void top_up(Timestamp now);

    [[nodiscard]] bool empty() const noexcept { return crowds_.empty(); }
    [[nodiscard]] auto begin() noexcept { return crowds_.begin(); }
    [[nodiscard]] auto end() noexcept { return crowds_.end(); }

private:
    void top_up(const Account& account, const Asset& asset, Wallet wallet);

    Desk& desk_;
    ReferencePrices worth_;
    std::deque<Crowd> crowds_;
    Timestamp next_top_up_{};
};

}  // namespace pitside::sandbox

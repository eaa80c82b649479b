#pragma once

#include <cstdint>

#include "pitside/model/amounts.hpp"
#include "pitside/model/ids.hpp"
#include "pitside/model/terms.hpp"

namespace pitside {

/// A `hold` moves funds from free to locked, or with a negative amount back. Each other kind changes the free balance.
/// Those from `transfer` to `shortfall` belong to perpetuals: a `transfer` is between wallets, `margin` between a
/// wallet and an isolated position, and `shortfall` what the insurance fund makes good.
enum class PostingKind : std::uint8_t {
    deposit,
    withdrawal,
    trade,
    fee,
    hold,
    transfer,
    margin,
    realised_profit,
    funding,
    liquidation_fee,
    shortfall,
    adjustment,
    bust,
};

constexpr auto words_of(PostingKind) {
    return std::to_array<std::string_view>({"deposit", "withdrawal", "trade", "fee", "hold", "transfer", "margin",
                                            "realised_profit", "funding", "liquidation_fee", "shortfall", "adjustment",
                                            "bust"});
}

/// One change of one balance. The insurance fund's account is `fees`.
struct Posting {
    AccountId account{};
    AssetId asset{};
    Wallet wallet{};
    PostingKind kind{};
    /// The position that it comes from, if any.
    PositionSide position_side{};
    MarketId market{};
    Units amount;

    /// False for what follows from a `FundsMoved`, a spot order or a spot trade.
    [[nodiscard]] bool is_of_perpetuals() const noexcept {
        return (kind > PostingKind::hold && kind <= PostingKind::shortfall) || market != MarketId::none;
    }
};

}  // namespace pitside

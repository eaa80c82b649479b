#pragma once

#include "pitside/venue/core/shard.hpp"

// How money moves between the balances of perpetuals. Each change has a posting.

namespace pitside::venue::core {

/// The books of one position's account, and of its market's insurance fund.
class PositionLedger {
public:
    PositionLedger(Shard& shard, PositionRecord& position) noexcept
        : shard_{shard}, position_{position}, wallet_{*position.owner->wallet} {}

    /// To the balance of the position's pool.
    void credit(Units amount, PostingKind kind) const;
    void credit_fund(Units amount, PostingKind kind) const;

    /// From the wallet to the isolated margin, or with a negative amount back.
    void move_margin(Units amount) const;

    /// The insurance fund pays what a wallet with no cross position owes.
    void make_wallet_good() const;

    /// Tells the account of the position as it is now.
    void report(PositionCause cause, Units amount) const;

private:
    void post(AccountId account, Wallet wallet, PostingKind kind, Units amount) const;

    Shard& shard_;
    PositionRecord& position_;
    WalletRecord& wallet_;
};

/// A trade between two positions of one market.
struct PositionTrade {
    enum class Kind : std::uint8_t { ordinary, liquidation, deleveraging, delisting };

    PositionRecord& maker;
    /// In a liquidation or a deleveraging, it is the one that is due.
    PositionRecord& taker;
    Side taker_side{};
    Ticks price;
    Lots qty;
    Kind kind{};
};

struct SettledTrade {
    Units maker_fee;
    Units taker_fee;
    Units maker_profit;
    Units taker_profit;
};

/// Changes both positions, and moves the money. It emits no event, and leaves the positions' orders as they are.
SettledTrade settle_trade(Shard& shard, const PositionTrade& trade);

/// Gives a position with no quantity one, as a snapshot has it.
void restore_position(Shard& shard, PositionRecord& position, Lots qty, Units cost, Units margin);

}  // namespace pitside::venue::core

#pragma once

#include <variant>

#include "pitside/base/ignore.hpp"
#include "pitside/model/account.hpp"
#include "pitside/model/market.hpp"
#include "pitside/model/order.hpp"
#include "pitside/model/past.hpp"
#include "pitside/model/perpetual.hpp"
#include "pitside/model/reason.hpp"

// An event that is private to an account carries `account_seq`, which counts that account's events from 1, with no gap.
namespace pitside {

struct Accepted {
    std::uint64_t account_seq = 0;
    Order order;

    PITSIDE_FIELDS(account_seq, order)
};

struct Amended {
    std::uint64_t account_seq = 0;
    Order order;

    PITSIDE_FIELDS(account_seq, order)
};

struct Triggered {
    std::uint64_t account_seq = 0;
    Order order;

    PITSIDE_FIELDS(account_seq, order)
};

/// Self-trade prevention took quantity from the order, and left it open.
struct Decremented {
    std::uint64_t account_seq = 0;
    Order order;

    PITSIDE_FIELDS(account_seq, order)
};

struct Closed {
    std::uint64_t account_seq = 0;
    CloseReason reason{};
    Order order;

    PITSIDE_FIELDS(account_seq, reason, order)
};

/// One side of a trade, and that side's order just after it.
struct Fill {
    std::uint64_t account_seq = 0;
    AccountId account{};
    AssetId fee_asset{};
    OrderNumber order{};
    ClientId id;
    Lots left;
    Lots filled;
    Units quote_filled;
    /// Negative for a rebate.
    Units fee;

    PITSIDE_FIELDS(account_seq, account, order, id, left, filled, quote_filled, fee_asset, fee)
};

struct Trade {
    MarketId market{};
    Side taker_side{};
    /// Counts the market's trades from 1.
    std::uint64_t number = 0;
    Ticks price;
    Lots qty;
    Timestamp time{};
    Fill maker;
    Fill taker;

    PITSIDE_FIELDS(market, number, taker_side, price, qty, time, maker, taker)
};

/// The new quantity shown at a price; zero if none is left.
struct BookUpdate {
    MarketId market{};
    /// Counts the market's book updates from 1.
    std::uint64_t number = 0;
    Level level;

    PITSIDE_FIELDS(market, number, level)
};

struct Rejected {
    Reason reason{};

    PITSIDE_FIELDS(reason)
};

/// An `external` movement is a deposit or a withdrawal, or one end of a transfer between shards. The values are sent:
/// add new ones at the end.
enum class FundsCause : std::uint8_t { external, adjustment, bust };

constexpr auto words_of(FundsCause) { return std::to_array<std::string_view>({"external", "adjustment", "bust"}); }

/// A change of a free spot balance that no order made, and the balance after it.
struct FundsMoved {
    std::uint64_t account_seq = 0;
    Units amount;
    Timestamp time{};
    Name reference;
    Balance balance;
    FundsCause cause{};

    PITSIDE_FIELDS(account_seq, amount, time, reference, balance, cause)
};

struct AssetAdded {
    Asset asset;

    PITSIDE_FIELDS(asset)
};

/// The market was added, or its settings changed.
struct MarketChanged {
    Market market;

    PITSIDE_FIELDS(market)
};

/// The account was opened, or its settings changed.
struct AccountChanged {
    Account account;

    PITSIDE_FIELDS(account)
};

struct KeyAdded {
    Key key;

    PITSIDE_FIELDS(key)
};

struct KeyRevoked {
    KeyId key{};

    PITSIDE_FIELDS(key)
};

/// Each of a new perpetual market's, lowest first.
struct TierAdded {
    MarginTier tier;

    PITSIDE_FIELDS(tier)
};

/// The market has a new mark, or its mark has gone stale.
struct MarkChanged {
    MarkPrice mark;

    PITSIDE_FIELDS(mark)
};

/// The rate is the mark's `funding_rate`.
struct FundingSettled {
    MarkPrice mark;
    Timestamp time{};

    PITSIDE_FIELDS(mark, time)
};

/// Funds have left the account's spot balance, or with a negative amount come back to it.
struct FundsTransferred {
    std::uint64_t account_seq = 0;
    /// `futures` or `insurance`.
    Wallet other{};
    Units amount;
    // Both as they are after it.
    Units futures_balance;
    Balance balance;

    PITSIDE_FIELDS(account_seq, other, amount, futures_balance, balance)
};

struct MarginChanged {
    std::uint64_t account_seq = 0;
    MarginSettings settings;

    PITSIDE_FIELDS(account_seq, settings)
};

/// The values are sent: add new ones at the end.
enum class PositionCause : std::uint8_t { trade, funding, margin };

constexpr auto words_of(PositionCause) { return std::to_array<std::string_view>({"trade", "funding", "margin"}); }

/// A position just after a change, and the balance of its account's futures wallet.
struct PositionChanged {
    std::uint64_t account_seq = 0;
    PositionCause cause{};
    /// The realised profit, the funding received or the margin added.
    Units amount;
    Units wallet;
    PerpetualPosition position;

    PITSIDE_FIELDS(account_seq, cause, amount, wallet, position)
};

/// A position as it was when a liquidation took it. It follows the events of the order that went to the book.
struct Liquidated {
    std::uint64_t account_seq = 0;
    Ticks mark;
    PerpetualPosition position;

    PITSIDE_FIELDS(account_seq, mark, position)
};

/// A part of this account's position was closed against one that is being liquidated.
struct Deleveraged {
    std::uint64_t account_seq = 0;
    AccountId account{};
    MarketId market{};
    PositionSide position_side{};
    Ticks price;
    Lots qty;

    PITSIDE_FIELDS(account_seq, account, market, position_side, price, qty)
};

/// A call's indication has changed, or the call has ended and will trade so.
struct IndicationChanged {
    Indication indication;
    Timestamp time{};

    PITSIDE_FIELDS(indication, time)
};

/// A `FundsMoved` follows for each balance that goes back. The two orders stay as they are.
struct TradeBusted {
    // The `account_seq` of each side.
    std::uint64_t maker_seq = 0;
    std::uint64_t taker_seq = 0;
    PastTrade trade;
    /// The market's, afterwards. Zero if no trade stands.
    Ticks last_price;
    Timestamp time{};

    PITSIDE_FIELDS(maker_seq, taker_seq, trade, last_price, time)
};

/// With neither rate, the rule was removed.
struct FeesChanged {
    FeeRule rule;

    PITSIDE_FIELDS(rule)
};

/// This much of a position was closed, with no fee, as its market was delisted. A `PositionChanged` follows.
struct PositionSettled {
    std::uint64_t account_seq = 0;
    AccountId account{};
    MarketId market{};
    PositionSide position_side{};
    /// That closes it.
    Side side{};
    Ticks price;
    Lots qty;

    PITSIDE_FIELDS(account_seq, account, market, position_side, side, price, qty)
};

/// An event's place in this list is its sent type: add new ones at the end.
using Event = std::variant<Rejected, Accepted, Amended, Triggered, Closed, Trade, BookUpdate, FundsMoved, AssetAdded,
                           MarketChanged, AccountChanged, KeyAdded, KeyRevoked, Decremented, TierAdded, MarkChanged,
                           FundingSettled, FundsTransferred, MarginChanged, PositionChanged, Liquidated, Deleveraged,
                           IndicationChanged, TradeBusted, FeesChanged, PositionSettled>;

/// For a visitor that has no use for perpetuals.
using IgnorePerpetuals = Ignore<TierAdded, MarkChanged, FundingSettled, FundsTransferred, MarginChanged,
                                PositionChanged, Liquidated, Deleveraged, PositionSettled>;
/// For one that has none for auctions, busts or fee rules.
using IgnoreOperations = Ignore<IndicationChanged, TradeBusted, FeesChanged>;

}  // namespace pitside

#pragma once

#include <cstdint>
#include <variant>

#include "pitside/model/command.hpp"
#include "pitside/model/event.hpp"
#include "pitside/venue/core/clearing/channel.hpp"
#include "pitside/venue/core/clearing/references.hpp"

// What `Core::save` writes: a 32-bit version, and then records in the native encoding, from a `Start` to an `End`. A
// record refers only to those before it. What follows from the rest, such as locked funds, is worked out again.
namespace pitside::venue::core::saved {

constexpr std::uint32_t version = 1;

struct Start {
    Sequence seq = 0;
    Timestamp time{};
    std::uint64_t hash = 0;
    std::uint32_t rules_version = 0;
    std::uint64_t last_order_number = 0;
    std::uint64_t last_age = 0;
    Checkpoint last_checkpoint;
    SetCapacity capacity;

    PITSIDE_FIELDS(seq, time, hash, rules_version, last_order_number, last_age, last_checkpoint, capacity)
};

struct MarketEntry {
    Market market;
    std::uint64_t last_book_update = 0;
    std::uint64_t last_trade = 0;
    Ticks last_price;

    PITSIDE_FIELDS(market, last_book_update, last_trade, last_price)
};

struct AccountEntry {
    Account account;
    std::uint64_t last_event = 0;
    Timestamp searches_again_at{};

    PITSIDE_FIELDS(account, last_event, searches_again_at)
};

struct Funds {
    AccountId account{};
    AssetId asset{};
    Units free;
    Units max_open_notional;

    PITSIDE_FIELDS(account, asset, free, max_open_notional)
};

/// An account's come oldest first.
struct OrderEntry {
    Order order;
    Lots hidden;
    std::uint64_t age = 0;
    /// What a waiting market order is valued at.
    Ticks basis;
    bool trailing = false;
    Ticks best_seen;
    /// In a perpetual market: how much worse than the mark its price was when it came to rest.
    Ticks reserve;

    PITSIDE_FIELDS(order, hidden, age, basis, trailing, best_seen, reserve)
};

/// The order joins the back of its queue.
struct Queued {
    OrderNumber order{};

    PITSIDE_FIELDS(order)
};

/// The order was placed in the session or the `Abandoned` before this record, and is canceled with it.
struct InSession {
    OrderNumber order{};

    PITSIDE_FIELDS(order)
};

/// The orders that follow were placed by a connection that is gone, and are being canceled.
struct Abandoned {
    PITSIDE_FIELDS()
};

/// The account's orders in this market are being canceled, up to this one. With `none`, the last of them has gone.
struct Canceling {
    AccountId account{};
    MarketId market{};
    OrderNumber last{};

    PITSIDE_FIELDS(account, market, last)
};

/// Its unsettled transfers follow, in order.
struct ChannelEntry {
    ShardId other = 0;
    std::uint64_t received = 0;
    std::uint64_t settled = 0;
    std::uint64_t lost = 0;

    PITSIDE_FIELDS(other, received, settled, lost)
};

/// With the market `none`, the venue's.
struct FiltersEntry {
    MarketId market{};
    Filters filters;

    PITSIDE_FIELDS(market, filters)
};

/// It follows the market's tiers.
struct MarkEntry {
    MarkPrice mark;
    IndexState index;

    PITSIDE_FIELDS(mark, index)
};

struct SettlementEntry {
    AssetId asset{};
    Units insurance;
    Units brought_in;

    PITSIDE_FIELDS(asset, insurance, brought_in)
};

struct WalletEntry {
    AccountId account{};
    AssetId asset{};
    Units balance;

    PITSIDE_FIELDS(account, asset, balance)
};

/// It comes before the market's queues, which may then be crossed.
struct AuctionEntry {
    Indication published;
    Timestamp publishes_at{};
    bool has_ended = false;
    Ticks price;

    PITSIDE_FIELDS(published, publishes_at, has_ended, price)
};

/// The stop has been triggered, and enters when its market's call has ended.
struct Deferred {
    OrderNumber order{};

    PITSIDE_FIELDS(order)
};

/// A market's come oldest first: with `buy` one of its highest prices, and with `sell` one of its lowest.
struct RecentPrice {
    MarketId market{};
    Side side{};
    std::int64_t second = 0;
    Ticks price;

    PITSIDE_FIELDS(market, side, second, price)
};

struct Busted {
    MarketId market{};
    std::uint64_t trade = 0;

    PITSIDE_FIELDS(market, trade)
};

struct CancelingMarket {
    MarketId market{};
    OrderNumber last{};
    AccountId next_account{};

    PITSIDE_FIELDS(market, last, next_account)
};

struct End {
    PITSIDE_FIELDS()
};

/// A record's place in this list is its stored type: add new ones at the end. The outcomes that a session remembers
/// come right after it, oldest first.
using Record =
    std::variant<Start, End, Asset, MarketEntry, AccountEntry, Funds, OrderEntry, Queued, Key, Session, Outcome,
                 InSession, Movement, ChannelEntry, ShardTransfer, Receipt, Abandoned, Canceling, FiltersEntry,
                 MarginTier, MarkEntry, SettlementEntry, WalletEntry, MarginSettings, PerpetualPosition, AuctionEntry,
                 Deferred, RecentPrice, Busted, CancelingMarket, FeeRule, SecretState>;

}  // namespace pitside::venue::core::saved

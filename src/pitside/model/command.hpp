#pragma once

#include <optional>

#include "pitside/base/small_variant.hpp"
#include "pitside/base/time.hpp"
#include "pitside/model/amounts.hpp"
#include "pitside/model/fields.hpp"
#include "pitside/model/filters.hpp"
#include "pitside/model/ids.hpp"
#include "pitside/model/past.hpp"
#include "pitside/model/perpetual.hpp"
#include "pitside/model/reason.hpp"
#include "pitside/model/terms.hpp"

// Trading commands name things by id and count in ticks and lots. An operator's commands use names and decimals, so
// that they need no catalog to be written.
namespace pitside {

struct PlaceOrder {
    AccountId account{};
    MarketId market{};
    ClientId id;
    Side side{};
    OrderType type{};
    /// For a market order, `gtc` means `ioc`.
    TimeInForce tif{};
    SelfTradeMode stp{};
    bool post_only = false;
    Trigger trigger{};
    // For a perpetual.
    PositionSide position_side{};
    bool reduce_only = false;
    /// A market stop with no quantity, which takes that of the position when it enters.
    bool close_position = false;
    TriggerBy trigger_by{};
    Ticks price;
    Lots qty;
    /// This and `strategy_type` are the client's own labels, which the order only carries.
    std::int64_t strategy_id = 0;
    Units quote_qty;
    Lots display_qty;
    Ticks stop_price;
    Rate trailing_delta;
    std::int32_t strategy_type = 0;
    Timestamp expires_at{};

    PITSIDE_FIELDS(account, market, id, side, price, qty, type, tif, post_only, stp, quote_qty, display_qty, stop_price,
                   trigger, trailing_delta, expires_at, strategy_id, strategy_type, position_side, reduce_only,
                   close_position, trigger_by)
};

/// What must hold of an order for a command to touch it. An id is free again once its order closes, so only the number
/// makes sure which order is meant. What is not given holds always.
struct Condition {
    OrderNumber number{};
    MarketId market{};
    Filled filled{};

    PITSIDE_FIELDS(number, market, filled)
};

struct CancelOrder {
    AccountId account{};
    ClientId id;
    Condition only_if;
    /// The client's own name for this request, which only the journal keeps.
    ClientId request_id;

    PITSIDE_FIELDS(account, id, only_if, request_id)
};

struct AmendOrder {
    AccountId account{};
    ClientId id;
    /// The new total. Zero keeps it, as it does the price.
    Lots qty;
    Ticks price;
    Condition only_if;
    /// Refuses an amend that would cost the order its place, or change nothing.
    bool only_smaller = false;
    /// If it is given, the order has this id from the amend on.
    ClientId new_id;

    PITSIDE_FIELDS(account, id, qty, price, only_if, only_smaller, new_id)
};

struct CancelAll {
    AccountId account{};
    std::optional<MarketId> market;
    /// As a cancel's.
    ClientId request_id;

    PITSIDE_FIELDS(account, market, request_id)
};

/// Cancels one order and places another of the same market and side, or does neither.
struct ReplaceOrder {
    ClientId old_id;
    PlaceOrder order;
    Condition only_if;

    PITSIDE_FIELDS(old_id, order, only_if)
};

/// Places two orders of one account, market, side and quantity, of which one cancels the other.
struct PlacePair {
    PlaceOrder first;
    PlaceOrder second;
    /// Optional. Both orders carry it, and it need not be unique.
    ClientId id;

    PITSIDE_FIELDS(first, second, id)
};

/// Places a working order, and for the same account and market an order that is pending until that has filled (OTO).
struct PlaceList {
    PlaceOrder working;
    PlaceOrder pending;
    /// If it is given, the two pending orders are a pair (OTOCO).
    std::optional<PlaceOrder> other;
    /// As a pair's.
    ClientId id;

    PITSIDE_FIELDS(working, pending, other, id)
};

struct AddAsset {
    Symbol asset;
    std::uint8_t decimals = 0;

    PITSIDE_FIELDS(asset, decimals)
};

/// What can change in a market. What is not given stays as it is, and a limit of zero is no limit.
struct MarketSettings {
    std::optional<Decimal> maker_fee;
    std::optional<Decimal> taker_fee;
    std::optional<MarketState> state;
    std::optional<Decimal> min_qty;
    std::optional<Decimal> max_qty;
    std::optional<Decimal> min_notional;
    std::optional<Decimal> max_notional;
    std::optional<Decimal> price_band;
    std::optional<std::uint32_t> max_open_orders;
    // For a perpetual.
    std::optional<Decimal> liquidation_fee;
    std::optional<std::uint32_t> funding_interval;
    std::optional<std::uint32_t> index_timeout;
    // Multiples of the tick and the lot.
    std::optional<Decimal> price_step;
    std::optional<Decimal> qty_step;
    // For spot. A call ends at a time, or so many seconds from now; with zero, when an operator says.
    std::optional<Timestamp> auction_ends_at;
    std::optional<std::uint32_t> auction_ends_in;
    std::optional<Decimal> volatility_limit;
    std::optional<std::uint32_t> volatility_window;
    std::optional<std::uint32_t> volatility_call;

    [[nodiscard]] bool is_for_perpetual() const noexcept {
        return liquidation_fee || funding_interval || index_timeout;
    }
    [[nodiscard]] bool is_for_auctions() const noexcept {
        return state == MarketState::auction || auction_ends_at || auction_ends_in || volatility_limit ||
               volatility_window || volatility_call;
    }

    PITSIDE_FIELDS(maker_fee, taker_fee, state, min_qty, max_qty, min_notional, max_notional, price_band,
                   max_open_orders, liquidation_fee, funding_interval, index_timeout, price_step, qty_step,
                   auction_ends_at, auction_ends_in, volatility_limit, volatility_window, volatility_call)
};

/// A `MarginTier`, as an operator gives it.
struct TierTerms {
    /// Zero is no end.
    Decimal up_to;
    std::uint32_t max_leverage = 0;
    Rate maintenance;

    friend bool operator==(const TierTerms&, const TierTerms&) = default;

    PITSIDE_FIELDS(up_to, max_leverage, maintenance)
};

struct AddMarket {
    Symbol market;
    Symbol base;
    Symbol quote;
    Decimal tick;
    Decimal lot;
    MarketSettings settings;
    MarketKind kind{};
    /// For a perpetual. With none, it has one with no end.
    InlineList<TierTerms, max_tiers> tiers;
    Why why;

    PITSIDE_FIELDS(market, base, quote, tick, lot, settings, kind, tiers, why)
};

struct SetMarket {
    Symbol market;
    MarketSettings settings;
    Why why;

    PITSIDE_FIELDS(market, settings, why)
};

/// Replaces all of a market's filters, or with no market the venue's.
struct SetFilters {
    std::optional<Symbol> market;
    Filters filters;

    PITSIDE_FIELDS(market, filters)
};

/// What is not given stays as it is, and a limit of zero is no limit.
struct SetAccount {
    Name account;
    std::optional<bool> frozen;
    std::optional<std::uint32_t> max_open_orders;
    std::optional<Decimal> maker_fee;
    std::optional<Decimal> taker_fee;
    /// Drops its own rates, in every market, and its tier.
    bool market_fees = false;
    /// The quote asset that `max_open_notional` is for.
    Symbol asset;
    std::optional<Decimal> max_open_notional;
    /// An empty name is none.
    std::optional<Symbol> fee_tier;
    /// Only an empty account closes. That revokes its keys, and it takes no funds until it is opened again.
    std::optional<bool> closed;
    Why why;

    PITSIDE_FIELDS(account, frozen, max_open_orders, maker_fee, taker_fee, market_fees, asset, max_open_notional,
                   fee_tier, closed, why)
};

/// How much the shard holds, and each account's share of it. What is not given stays as it is.
struct SetCapacity {
    // Past these, a command is rejected with `at_capacity`.
    std::optional<std::uint32_t> orders;
    std::optional<std::uint32_t> accounts;
    std::optional<std::uint32_t> markets;
    std::optional<std::uint32_t> sessions;

    // The shares. Zero is no limit.
    /// The open orders of an account that has no `max_open_orders` of its own.
    std::optional<std::uint32_t> account_orders;
    /// The orders that one command cancels or expires. Ticks close the rest.
    std::optional<std::uint32_t> cancel_slice;
    /// The prices and orders a second that an account's orders may look through, only to find that they cannot trade.
    std::optional<std::uint32_t> search_rate;

    [[nodiscard]] bool has_shares() const noexcept { return account_orders || cancel_slice || search_rate; }

    PITSIDE_FIELDS(orders, accounts, markets, sessions, account_orders, cancel_slice, search_rate)
};

/// Opens the account if it is new. Sent again with the same `reference`, it moves nothing.
struct Deposit {
    Name account;
    Symbol asset;
    Decimal amount;
    Name reference;
    Why why;

    PITSIDE_FIELDS(account, asset, amount, reference, why)
};

struct Withdraw {
    Name account;
    Symbol asset;
    Decimal amount;
    Name reference;
    Why why;

    PITSIDE_FIELDS(account, asset, amount, reference, why)
};

/// Opens the account if it is new.
struct AddKey {
    KeyId key{};
    Name account;
    Rights rights{};
    PublicKey public_key;

    PITSIDE_FIELDS(key, account, rights, public_key)
};

struct RevokeKey {
    KeyId key{};
    Why why;

    PITSIDE_FIELDS(key, why)
};

/// The session's id is this command's sequence number. In a cluster, this and the next three come in the session of a
/// node, which may disconnect or close no session that another node has.
struct OpenSession {
    AccountId account{};
    Rights rights{};
    bool cancel_on_disconnect = false;
    bool of_node = false;
    /// Optional, and unique in the account: see `Session::name`.
    Name name;

    PITSIDE_FIELDS(account, rights, cancel_on_disconnect, of_node, name)
};

/// Cancels the orders placed in the session if it asked for that. The session can still be resumed.
struct DisconnectSession {
    SessionId session{};

    PITSIDE_FIELDS(session)
};

/// Disconnects the session, and ends it for good. With a node's, all that the node has are disconnected.
struct CloseSession {
    SessionId session{};

    PITSIDE_FIELDS(session)
};

/// Disconnects the session from whichever node has it, and gives it to the one that asks.
struct ResumeSession {
    SessionId session{};

    PITSIDE_FIELDS(session)
};

/// In a named session: accounts for the messages, either way, that are neither a command nor a report of one.
struct NoteSession {
    /// The number of the client's last message.
    std::uint64_t last_received = 0;
    /// How many messages the gateway sends once this is applied.
    std::uint32_t sent = 0;
    /// They are numbered from 1 again.
    bool reset = false;
    /// For the orders that are placed from now on.
    std::optional<bool> cancel_on_disconnect;
    /// The one message, in the gateway's encoding, if it must be kept for a resend.
    InlineString<255> message;

    PITSIDE_FIELDS(last_received, sent, reset, cancel_on_disconnect, message)
};

/// Lets time pass, and closes the next slice of the orders that earlier commands left to be closed.
struct Tick {
    PITSIDE_FIELDS()
};

/// Records what the hash was once command `seq` had been applied. A core that disagrees answers `hash_mismatch`.
/// `seq` is that of the checkpoint before this one, or of the command just before.
struct Checkpoint {
    Sequence seq = 0;
    std::uint64_t hash = 0;

    PITSIDE_FIELDS(seq, hash)
};

/// Later commands follow this version of the rules. A core that does not have it answers `unsupported_rules`.
struct RaiseRules {
    std::uint32_t version = 0;

    PITSIDE_FIELDS(version)
};

/// Funds that one shard has debited, for another to credit.
struct ShardTransfer {
    ShardId from = 0;
    ShardId to = 0;
    /// Counts the transfers from the one to the other, from 1.
    std::uint64_t number = 0;
    Name account;
    Symbol asset;
    Decimal amount;
    Timestamp time{};
    /// If not zero, it brings back the transfer of this number, which its sender could not credit.
    std::uint64_t returns = 0;

    PITSIDE_FIELDS(from, to, number, account, asset, amount, time, returns)
};

/// Debits free funds, for the account of the same name on another shard. Sent again with the same `id`, it moves
/// nothing.
struct SendFunds {
    Name account;
    Symbol asset;
    Decimal amount;
    ShardId to = 0;
    ClientId id;

    PITSIDE_FIELDS(account, asset, amount, to, id)
};

/// Credits the next transfer from its shard, or sends it back if that cannot be done. A repeat moves nothing.
struct ReceiveFunds {
    ShardTransfer transfer;
    /// The last one that its sender has settled. If this shard lacks any up to there, it has lost them.
    std::uint64_t settled = 0;

    PITSIDE_FIELDS(transfer, settled)
};

/// Forgets the transfers to a shard up to this number, as that shard has received them. If this one has not sent that
/// many, it has lost the rest, and passes over their numbers.
struct SettleFunds {
    ShardId to = 0;
    std::uint64_t number = 0;

    PITSIDE_FIELDS(to, number)
};

/// Moves an account's funds between its spot balance and its futures wallet, or from the first to the insurance fund.
struct TransferFunds {
    AccountId account{};
    AssetId asset{};
    Units amount;
    Wallet from{};
    Wallet to{};

    PITSIDE_FIELDS(account, asset, amount, from, to)
};

/// Gives one of the two.
struct SetMargin {
    AccountId account{};
    MarketId market{};
    std::optional<MarginMode> mode;
    std::optional<std::uint32_t> leverage;

    PITSIDE_FIELDS(account, market, mode, leverage)
};

struct SetPositionMode {
    AccountId account{};
    PositionMode mode{};

    PITSIDE_FIELDS(account, mode)
};

/// Adds to an isolated position's margin, or with a negative amount takes from it.
struct MoveMargin {
    AccountId account{};
    MarketId market{};
    Units amount;
    PositionSide position_side{};

    PITSIDE_FIELDS(account, market, amount, position_side)
};

struct SetMark {
    Symbol market;
    Decimal price;
    /// It is only reported. Zero is none.
    Decimal index;
    /// With a mark that a node has made.
    std::optional<BookSample> sample;

    PITSIDE_FIELDS(market, price, index, sample)
};

struct SettleFunding {
    Symbol market;
    Decimal rate;
    /// With a funding that a node has made: the end of its interval. It is settled once, and then `already_applied`.
    Timestamp due{};

    PITSIDE_FIELDS(market, rate, due)
};

/// The price of what a perpetual follows. A node makes its marks and funding rates from these.
struct PostIndex {
    Symbol market;
    Decimal price;

    PITSIDE_FIELDS(market, price)
};

/// Until its next mark, the market takes only cancels and orders that reduce a position.
struct FlagStaleMark {
    Symbol market;

    PITSIDE_FIELDS(market)
};

/// Replaces the rates of a tier, in one market or in all, or of an account in one market. With neither rate, it removes
/// them. It makes the tier if that is new.
struct SetFees {
    Symbol tier;
    Name account;
    std::optional<Symbol> market;
    std::optional<Decimal> maker_fee;
    std::optional<Decimal> taker_fee;
    Why why;

    PITSIDE_FIELDS(tier, account, market, maker_fee, taker_fee, why)
};

/// Cancels every account's orders in the market.
struct CancelMarket {
    Symbol market;
    Why why;

    PITSIDE_FIELDS(market, why)
};

/// Ends a market for good, and cancels its orders.
struct Delist {
    Symbol market;
    /// For a perpetual: what its positions are closed at.
    std::optional<Decimal> price;
    Why why;

    PITSIDE_FIELDS(market, price, why)
};

/// A change of one free spot balance.
struct AdjustmentPart {
    AccountId account{};
    AssetId asset{};
    Units amount;

    friend bool operator==(const AdjustmentPart&, const AdjustmentPart&) = default;

    PITSIDE_FIELDS(account, asset, amount)
};

constexpr std::size_t max_adjustment_parts = 16;

/// Changes all of the balances or none. Each asset's parts add up to zero. Sent again with the same `reference`, it
/// moves nothing.
struct Adjust {
    InlineList<AdjustmentPart, max_adjustment_parts> parts;
    Name reference;
    Why why;

    PITSIDE_FIELDS(parts, reference, why)
};

/// Takes back all that a spot trade moved, or nothing. The core keeps no trades, so a node fills this in from history.
struct BustTrade {
    PastTrade trade;
    /// The latest trade before it that is not busted, or zero. If the core needs it, and finds that it is another, it
    /// answers `condition_unmet`.
    std::uint64_t previous = 0;
    /// Zero if history no longer has it.
    Ticks previous_price;
    Why why;

    PITSIDE_FIELDS(trade, previous, previous_price, why)
};

/// Puts a new master secret in force. The one before it works for `overlap` more seconds, and any before that is
/// retired.
struct ChangeSecret {
    /// Above the one in force.
    std::uint32_t generation = 0;
    std::uint32_t overlap = 0;
    Why why;

    PITSIDE_FIELDS(generation, overlap, why)
};

/// The earlier master secret stops working, and the keys whose secrets come from it are revoked.
struct RetireSecret {
    /// Where given, it is `already_applied` unless this one is in force, so that it cannot cut a later overlap short.
    std::uint32_t generation = 0;
    Why why;

    PITSIDE_FIELDS(generation, why)
};

/// An action's place in this list is its stored and sent type: add new ones at the end. Those that place,
/// cancel or amend one order need no allocation.
using Action = SmallVariant<sizeof(PlaceOrder), Tick, PlaceOrder, CancelOrder, AmendOrder, CancelAll, ReplaceOrder,
                            PlacePair, AddAsset, AddMarket, SetMarket, SetAccount, SetCapacity, Deposit, Withdraw,
                            AddKey, RevokeKey, OpenSession, DisconnectSession, CloseSession, Checkpoint, RaiseRules,
                            ResumeSession, SendFunds, ReceiveFunds, SettleFunds, PlaceList, SetFilters, TransferFunds,
                            SetMargin, SetPositionMode, MoveMargin, SetMark, SettleFunding, PostIndex, FlagStaleMark,
                            SetFees, CancelMarket, Delist, Adjust, BustTrade, ChangeSecret, RetireSecret, NoteSession>;

/// Null if its kind has none.
[[nodiscard]] inline const Why* why_of(const Action& action) noexcept {
    return action.visit([](const auto& command) -> const Why* {
        if constexpr (requires { command.why; }) {
            return &command.why;
        } else {
            return nullptr;
        }
    });
}

/// Who asked.
struct Origin {
    KeyId key{};
    /// With `none`, the command has no request number, and is simply applied.
    SessionId session{};
    std::uint64_t request = 0;

    PITSIDE_FIELDS(key, session, request)
};

struct Command {
    Sequence seq = 0;
    Timestamp time{};
    Origin origin;
    Action action;
};

static_assert(sizeof(Command) == 192);

/// What became of a command, in brief.
struct Outcome {
    /// `none` if it was carried out.
    Reason reason{};
    /// The request had been applied before: this is its first outcome, or `already_applied` if that is forgotten.
    bool repeated = false;
    /// The order that it placed, amended or canceled; of a pair, the first.
    OrderNumber order{};

    PITSIDE_FIELDS(order, reason, repeated)
};

}  // namespace pitside

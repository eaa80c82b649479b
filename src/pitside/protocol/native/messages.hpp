#pragma once

#include <optional>
#include <string_view>
#include <variant>

#include "pitside/model/command.hpp"
#include "pitside/model/event.hpp"
#include "pitside/model/past.hpp"

// What the native gateway and its clients say to each other, besides actions and events. docs/protocol.md has the
// rules.
namespace pitside::native {

constexpr std::uint16_t protocol_version = 1;
constexpr std::string_view path = "/native";

constexpr std::size_t max_frame_size = 65536;

/// How many commands a connection may have unanswered, and how many answers a session remembers.
constexpr std::size_t max_unanswered = 4096;

/// Which events a connection is sent.
enum class EventScope : std::uint8_t {
    /// Its account's own, with a trade's other side left blank.
    account,
    none,
    /// For an admin: all that its session's commands cause, in any account, except book updates.
    caused,
};

struct Login {
    std::uint16_t version = 0;
    std::string_view token;
    /// The session to resume, or `none` for a new one.
    SessionId session{};
    /// The last `account_seq` that the client has seen. Without it, events start from now.
    std::optional<std::uint64_t> events_after;
    EventScope scope{};
    bool cancel_on_disconnect = false;
    /// Opens no session, and so leaves nothing in the journal.
    bool read_only = false;

    PITSIDE_FIELDS(version, token, session, events_after, scope, cancel_on_disconnect, read_only)
};

/// Ends the session for good, once all before it is answered.
struct Logout {
    PITSIDE_FIELDS()
};

/// Answered with every `Asset`, then every `Market`.
struct GetMarkets {
    PITSIDE_FIELDS()
};

/// Answered with the caller's `Account`; for an admin, with all.
struct GetAccounts {
    PITSIDE_FIELDS()
};

// In a query or a command, the account `none` is the caller's own. Only an admin may name another, or ask for `all`.

struct GetBalances {
    AccountId account{};
    bool all = false;

    PITSIDE_FIELDS(account, all)
};

/// One account's open orders, oldest first; or all, by market and in queue order.
struct GetOrders {
    AccountId account{};
    /// `none` is every market.
    MarketId market{};
    bool all = false;

    PITSIDE_FIELDS(account, market, all)
};

/// Answered with the `Order` if it is open, and else with nothing.
struct GetOrder {
    AccountId account{};
    ClientId id;

    PITSIDE_FIELDS(account, id)
};

/// Replaces what the connection gets of one market. With `depth`, it is answered with a `BookSnapshot` and every
/// `Level`, and `BookUpdate` events follow.
struct Subscribe {
    MarketId market{};
    bool trades = false;
    bool depth = false;
    /// Of a perpetual: each `MarkChanged` and `FundingSettled`.
    bool marks = false;
    /// Each `MarketChanged`, `IndicationChanged` and `TradeBusted`, the last with both sides left blank. In a call, it
    /// is answered with the `Indication`.
    bool status = false;

    PITSIDE_FIELDS(market, trades, depth, marks, status)
};

/// By `order`, or if that is `none` by `id`. Answered with the `Order` if it is open, and else with the newest
/// `PastOrder` that fits, if there is one.
struct FindOrder {
    AccountId account{};
    ClientId id;
    OrderNumber order{};

    PITSIDE_FIELDS(account, id, order)
};

/// One page of an account's closed orders.
struct GetPastOrders {
    AccountId account{};
    /// `none` is every market.
    MarketId market{};
    Paging paging;

    PITSIDE_FIELDS(account, market, paging)
};

/// One page of an account's trades, with the other side left blank.
struct GetPastTrades {
    AccountId account{};
    /// `none` is every market.
    MarketId market{};
    Paging paging;

    PITSIDE_FIELDS(account, market, paging)
};

/// Answered with each perpetual's `MarkPrice` and its `MarginTier`s, and then each `InsuranceFund`.
struct GetPerpetuals {
    PITSIDE_FIELDS()
};

/// Answered with each account's `FuturesWallet`s, and then its `PerpetualPosition`s.
struct GetPositions {
    AccountId account{};
    bool all = false;

    PITSIDE_FIELDS(account, all)
};

/// Answered with the `MarginSettings`, if the market is a perpetual.
struct GetMargin {
    AccountId account{};
    MarketId market{};

    PITSIDE_FIELDS(account, market)
};

/// One page of the `PastPayment`s of an account's funding. The last moments' may be missing, until they are stored.
struct GetPastFunding {
    AccountId account{};
    /// `none` is every market.
    MarketId market{};
    Paging paging;

    PITSIDE_FIELDS(account, market, paging)
};

/// What a client sends besides actions. The place in this list gives the type: add new ones at the end.
using Query =
    std::variant<Login, Logout, GetMarkets, GetAccounts, GetBalances, GetOrders, GetOrder, Subscribe, FindOrder,
                 GetPastOrders, GetPastTrades, GetPerpetuals, GetPositions, GetMargin, GetPastFunding>;

struct Welcome {
    std::uint16_t version = 0;
    AccountId account{};
    Rights rights{};
    SessionId session{};
    std::uint64_t last_request = 0;
    /// The next private event will be the one after this.
    std::uint64_t account_seq = 0;
    /// The events after `Login::events_after` are no longer held: query the orders and balances afresh.
    bool events_lost = false;

    PITSIDE_FIELDS(version, account, rights, session, last_request, account_seq, events_lost)
};

/// A command is committed and applied. It follows the command's events.
struct Answer {
    Sequence seq = 0;
    Outcome outcome;

    PITSIDE_FIELDS(seq, outcome)
};

/// The values are sent: add new ones at the end.
enum class RefusalCode : std::uint8_t {
    none,
    malformed,
    unsupported,
    bad_token,
    forbidden,
    unknown_session,
    unknown_market,
    unavailable,
    too_many,
    too_slow,
    replaced,
};

constexpr auto words_of(RefusalCode) {
    return std::to_array<std::string_view>({"none", "malformed", "unsupported", "bad_token", "forbidden",
                                            "unknown_session", "unknown_market", "unavailable", "too_many", "too_slow",
                                            "replaced"});
}

/// A connection that the gateway ends has this WebSocket close code, and the cause in words.
[[nodiscard]] constexpr std::uint16_t close_code(RefusalCode code) noexcept {
    return static_cast<std::uint16_t>(4000 + static_cast<int>(code));
}

/// The gateway would not take a command or a query, and nothing reached the journal.
struct Refusal {
    RefusalCode code{};
    /// Whether the message's number is a request number rather than a query's.
    bool of_command = false;
    std::string_view text;

    PITSIDE_FIELDS(code, of_command, text)
};

/// The last reply to a query.
struct End {
    PITSIDE_FIELDS()
};

struct BookSnapshot {
    MarketId market{};
    /// The last book update that the levels include.
    std::uint64_t number = 0;

    PITSIDE_FIELDS(market, number)
};

struct PublicTrade {
    MarketId market{};
    std::uint64_t number = 0;
    Side taker_side{};
    Ticks price;
    Lots qty;
    Timestamp time{};

    PITSIDE_FIELDS(market, number, taker_side, price, qty, time)
};

struct PastPayment {
    Place place;
    MarketId market{};
    PositionSide position_side{};
    /// Negative if the account paid.
    Units amount;

    PITSIDE_FIELDS(place, market, position_side, amount)
};

/// What the gateway sends besides events. The place in this list gives the type: add new ones at the end.
using Reply = std::variant<Welcome, Answer, Refusal, End, Asset, Market, Account, Balance, Order, BookSnapshot, Level,
                           PublicTrade, PastOrder, PastTrade, MarkPrice, MarginTier, InsuranceFund, FuturesWallet,
                           PerpetualPosition, MarginSettings, Indication, PastPayment>;

}  // namespace pitside::native

#pragma once

#include "pitside/venue/gateway/binance/call.hpp"

namespace pitside::venue {
class ClientClock;
class TransferService;
}  // namespace pitside::venue

namespace pitside::venue::binance_gateway {

struct Context;
class IdSource;
class ListenKeys;

/// What a caller must show. On a connection that has logged on, a timestamp stands for the key and the signature.
enum class Security : std::uint8_t {
    none,
    /// A key, with no signature.
    key,
    /// A signature. The method runs once the shard of its `symbol` is current, or with none every shard that is up.
    read,
    /// A signature of a key that may trade.
    trade,
    /// A signature, even after a logon. The method runs at once.
    logon,
};

/// What a strict venue must know of how Binance treats a method.
enum class AtBinance : std::uint8_t { usual, free_on_success, retired, absent };

/// One row of the table that both REST and the WebSocket API serve from.
struct Method {
    /// The HTTP method and the path below `/api/v3/`, or else from the root. It is empty for one that only the
    /// WebSocket API has, as the name is for one that only REST has.
    std::string_view route;
    std::string_view name;
    Security security{};
    std::uint32_t (*weight)(const Parameters&) = nullptr;
    void (*run)(Call&, Context&) = nullptr;
    AtBinance at_binance{};
};

// Null if there is none.
[[nodiscard]] const Method* find_route(std::string_view verb, std::string_view path, bool is_futures) noexcept;
/// A lenient connection to USD-M may also name a route, such as `POST /fapi/v1/leverage`.
[[nodiscard]] const Method* find_method(std::string_view name, Dialect dialect) noexcept;

/// Counts the call's weight, authenticates it and runs it. `api_key` is empty if none was sent.
void dispatch(Context& context, const Method& method, const std::shared_ptr<Call>& call, std::string_view api_key,
              Instant began);

// The methods. Besides its call, each takes the parts of the gateway that it needs.

// general.cpp
void ping(Call& call);
void server_time(Call& call, const ClientClock& clock);
void exchange_info(Call& call, Limits& limits, const ClientClock& clock);
/// For a product that the venue has no markets of.
void empty_exchange_info(Call& call, Limits& limits, const ClientClock& clock);
void execution_rules(Call& call);
/// For a list of what the venue never has.
void empty_list(Call& call);

// market.cpp
void depth(Call& call);
void recent_trades(Call& call);
void historical_trades(Call& call);
void aggregate_trades(Call& call);
void auction(Call& call);
void klines(Call& call);
void continuous_klines(Call& call);
void mark_klines(Call& call);
void index_klines(Call& call);

// tickers.cpp
void average_price(Call& call);
void day_ticker(Call& call);
void rolling_ticker(Call& call);
void trading_day_ticker(Call& call);
void price_ticker(Call& call);
void book_ticker(Call& call);
void mark_price(Call& call);

// trading.cpp
void place_order(Call& call, Limits& limits, IdSource& ids);
void test_order(Call& call, IdSource& ids);
void cancel_order(Call& call);
void cancel_open_orders(Call& call);
void replace_order(Call& call, Limits& limits, IdSource& ids);

// amend.cpp
void amend_keeping_priority(Call& call);
void amend_order(Call& call, Limits& limits);

// lists.cpp
void place_oco(Call& call, Limits& limits, IdSource& ids);
void place_older_oco(Call& call, Limits& limits, IdSource& ids);
void place_oto(Call& call, Limits& limits, IdSource& ids);
void place_otoco(Call& call, Limits& limits, IdSource& ids);
void cancel_list(Call& call);
void query_list(Call& call);
void open_lists(Call& call);
void all_lists(Call& call);

// order_queries.cpp
void query_order(Call& call);
void open_orders(Call& call);
void all_orders(Call& call);
void own_trades(Call& call);
void amendments(Call& call);
void prevented_matches(Call& call);

// account.cpp
void account_status(Call& call);
void commission(Call& call);
void own_filters(Call& call);
void order_rate(Call& call, Limits& limits);
void start_listen_key(Call& call, ListenKeys& listen_keys);
void keep_listen_key(Call& call, ListenKeys& listen_keys);
void end_listen_key(Call& call, ListenKeys& listen_keys);

// wallet.cpp
void system_status(Call& call);
void all_coins(Call& call);
void user_assets(Call& call);
void trade_fees(Call& call);
void account_standing(Call& call);
void trading_status(Call& call);
void key_rights(Call& call);
void bnb_burn(Call& call);
void deposits(Call& call);
void withdrawals(Call& call);

// transfers.cpp
void transfer(Call& call, Limits& limits, IdSource& ids, TransferService& transfers);

// api_session.cpp
void log_on(Call& call);
void log_out(Call& call);
void session_status(Call& call);
void list_subscriptions(Call& call);
void subscribe_session(Call& call);
void subscribe_signed(Call& call);
void unsubscribe(Call& call);

/// The caller's account, on any shard.
[[nodiscard]] bool is_frozen(const Call& call);

/// What `order/test` and `account/commission` say of fees. `suffix` ends the name of each group of rates.
void write_commission(JsonWriter& json, const Call& call, const Market& market, std::string_view suffix);

}  // namespace pitside::venue::binance_gateway

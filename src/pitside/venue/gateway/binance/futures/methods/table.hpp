#pragma once

#include <span>

#include "pitside/protocol/binance/futures/order_reports.hpp"
#include "pitside/venue/gateway/binance/methods/table.hpp"

// USD-M's methods. Where one differs from spot's only in its format, it is spot's.
namespace pitside::venue::binance_gateway::futures {

class Countdowns;

[[nodiscard]] std::span<const Method> all_methods() noexcept;

// The two types of a transfer.
constexpr std::string_view to_futures = "MAIN_UMFUTURE";
constexpr std::string_view from_futures = "UMFUTURE_MAIN";

[[nodiscard]] constexpr std::uint64_t transfer_id(Sequence seq) noexcept { return usdm::row_id({.seq = seq}); }

/// The answer of a method that has nothing else to say.
inline void answer_done(Call& call, std::string_view message = "success") {
    call.answer([&](JsonWriter& json) { json.begin_object().field("code", 200).field("msg", message).end_object(); });
}

// market.cpp
void exchange_info(Call& call, Limits& limits, const ClientClock& clock);
void brackets(Call& call);
void funding_rates(Call& call);
void funding_info(Call& call);
void open_interest(Call& call);
void past_open_interest(Call& call);
void insurance_balance(Call& call);

// trading.cpp
void place_order(Call& call, Limits& limits, IdSource& ids);
void place_orders(Call& call, Limits& limits, IdSource& ids);
void test_order(Call& call, IdSource& ids);
void place_algo_order(Call& call, Limits& limits, IdSource& ids);
void modify_order(Call& call, Limits& limits);
void modify_orders(Call& call, Limits& limits);

// cancels.cpp
void cancel_order(Call& call);
void cancel_orders(Call& call);
void cancel_algo_order(Call& call);
void cancel_open_orders(Call& call);
void cancel_open_algo_orders(Call& call);
void count_down(Call& call, Countdowns& countdowns);

// order_queries.cpp
void query_order(Call& call);
void query_open_order(Call& call);
void query_algo_order(Call& call);
void open_orders(Call& call);
void open_algo_orders(Call& call);
void all_orders(Call& call);
void all_algo_orders(Call& call);

// account.cpp
void account_v2(Call& call);
void account_v3(Call& call);
void balances(Call& call);
void positions_v2(Call& call);
void positions_v3(Call& call);
void symbol_config(Call& call);
void account_config(Call& call);
void position_mode(Call& call);
void multi_assets_mode(Call& call);
void fee_burn(Call& call);
void commission_rate(Call& call);
void keep_listen_key(Call& call, ListenKeys& listen_keys);
void end_listen_key(Call& call, ListenKeys& listen_keys);

// margin.cpp
void set_leverage(Call& call);
void set_margin_type(Call& call);
void set_position_mode(Call& call);
void set_multi_assets_mode(Call& call);
void move_margin(Call& call);
void wallet_transfer(Call& call);

// income.cpp
void own_trades(Call& call);
void income(Call& call);
void forced_orders(Call& call);
void wallet_transfers(Call& call);

}  // namespace pitside::venue::binance_gateway::futures

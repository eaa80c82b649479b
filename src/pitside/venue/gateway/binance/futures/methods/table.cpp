#include "pitside/venue/gateway/binance/futures/methods/table.hpp"

#include <array>

#include "pitside/venue/gateway/binance/methods/table_rows.hpp"

namespace pitside::venue::binance_gateway::futures {
namespace {

std::uint32_t book_weight(const Parameters& parameters) {
    const std::uint64_t limit = parameters.has("limit") ? peek_limit(parameters) : 500;
    return limit <= 50 ? 2 : limit <= 100 ? 5 : limit <= 500 ? 10 : 20;
}

std::uint32_t kline_weight(const Parameters& parameters) {
    const std::uint64_t limit = parameters.has("limit") ? peek_limit(parameters) : 500;
    return limit < 100 ? 1 : limit < 500 ? 2 : limit <= 1000 ? 5 : 10;
}

constexpr auto methods = std::to_array<Method>({
    {"POST /fapi/v1/order", "order.place", Security::trade, always<0>, run<place_order>},
    {"DELETE /fapi/v1/order", "order.cancel", Security::trade, always<1>, run<cancel_order>},
    {"PUT /fapi/v1/order", "order.modify", Security::trade, always<0>, run<modify_order>},
    {"POST /fapi/v1/batchOrders", "", Security::trade, always<5>, run<place_orders>},
    {"PUT /fapi/v1/batchOrders", "", Security::trade, always<5>, run<modify_orders>},
    {"DELETE /fapi/v1/batchOrders", "", Security::trade, always<1>, run<cancel_orders>},
    {"POST /fapi/v1/algoOrder", "algoOrder.place", Security::trade, always<0>, run<place_algo_order>},
    {"DELETE /fapi/v1/algoOrder", "algoOrder.cancel", Security::trade, always<1>, run<cancel_algo_order>},
    {"DELETE /fapi/v1/allOpenOrders", "", Security::trade, always<1>, run<cancel_open_orders>},
    {"DELETE /fapi/v1/algoOpenOrders", "", Security::trade, always<1>, run<cancel_open_algo_orders>},
    {"POST /fapi/v1/countdownCancelAll", "", Security::trade, always<10>, run<count_down>},
    {"POST /fapi/v1/order/test", "", Security::trade, always<1>, run<test_order>},
    {"POST /fapi/v1/leverage", "", Security::trade, always<1>, run<set_leverage>},
    {"POST /fapi/v1/marginType", "", Security::trade, always<1>, run<set_margin_type>},
    {"POST /fapi/v1/positionSide/dual", "", Security::trade, always<1>, run<set_position_mode>},
    {"POST /fapi/v1/multiAssetsMargin", "", Security::trade, always<1>, run<set_multi_assets_mode>},
    {"POST /fapi/v1/positionMargin", "", Security::trade, always<1>, run<move_margin>},

    {"GET /fapi/v1/order", "order.status", Security::read, always<1>, run<query_order>},
    {"GET /fapi/v1/openOrder", "", Security::read, always<1>, run<query_open_order>},
    {"GET /fapi/v1/algoOrder", "", Security::read, always<1>, run<query_algo_order>},
    {"GET /fapi/v1/openOrders", "", Security::read, by_symbol<1, 40>, run<open_orders>},
    {"GET /fapi/v1/openAlgoOrders", "", Security::read, by_symbol<1, 40>, run<open_algo_orders>},
    {"GET /fapi/v1/allOrders", "", Security::read, always<5>, run<all_orders>},
    {"GET /fapi/v1/allAlgoOrders", "", Security::read, always<5>, run<all_algo_orders>},
    {"GET /fapi/v1/userTrades", "", Security::read, always<5>, run<own_trades>},
    {"GET /fapi/v1/forceOrders", "", Security::read, by_symbol<20, 50>, run<forced_orders>},
    {"GET /fapi/v1/income", "", Security::read, always<30>, run<income>},
    {"GET /fapi/v2/account", "account.status", Security::read, always<5>, run<account_v2>},
    {"GET /fapi/v3/account", "v2/account.status", Security::read, always<5>, run<account_v3>},
    {"GET /fapi/v2/balance", "account.balance", Security::read, always<5>, run<balances>},
    {"GET /fapi/v3/balance", "v2/account.balance", Security::read, always<5>, run<balances>},
    {"GET /fapi/v2/positionRisk", "account.position", Security::read, always<5>, run<positions_v2>},
    {"GET /fapi/v3/positionRisk", "v2/account.position", Security::read, always<5>, run<positions_v3>},
    {"GET /fapi/v1/symbolConfig", "", Security::read, always<5>, run<symbol_config>},
    {"GET /fapi/v1/accountConfig", "", Security::read, always<5>, run<account_config>},
    {"GET /fapi/v1/positionSide/dual", "", Security::read, always<30>, run<position_mode>},
    {"GET /fapi/v1/multiAssetsMargin", "", Security::read, always<30>, run<multi_assets_mode>},
    {"GET /fapi/v1/feeBurn", "", Security::read, always<30>, run<fee_burn>},
    {"GET /fapi/v1/commissionRate", "", Security::read, always<20>, run<commission_rate>},
    {"GET /fapi/v1/leverageBracket", "", Security::read, always<1>, run<brackets>},
    {"GET /fapi/v1/rateLimit/order", "", Security::read, always<1>, run<order_rate>},

    {"GET /fapi/v1/ping", "ping", Security::none, always<1>, run<ping>},
    {"GET /fapi/v1/time", "time", Security::none, always<1>, run<server_time>},
    {"GET /fapi/v1/exchangeInfo", "", Security::none, always<1>, run<exchange_info>},
    {"GET /fapi/v1/depth", "depth", Security::none, book_weight, run<depth>},
    {"GET /fapi/v1/trades", "", Security::none, always<5>, run<recent_trades>},
    {"GET /fapi/v1/historicalTrades", "", Security::key, always<200>, run<historical_trades>},
    {"GET /fapi/v1/aggTrades", "", Security::none, always<20>, run<aggregate_trades>},
    {"GET /fapi/v1/klines", "", Security::none, kline_weight, run<klines>},
    {"GET /fapi/v1/continuousKlines", "", Security::none, kline_weight, run<continuous_klines>},
    {"GET /fapi/v1/markPriceKlines", "", Security::none, kline_weight, run<mark_klines>},
    {"GET /fapi/v1/indexPriceKlines", "", Security::none, kline_weight, run<index_klines>},
    {"GET /fapi/v1/premiumIndex", "", Security::none, by_symbol<1, 10>, run<mark_price>},
    {"GET /fapi/v1/fundingRate", "", Security::none, always<1>, run<funding_rates>},
    {"GET /fapi/v1/fundingInfo", "", Security::none, always<1>, run<funding_info>},
    {"GET /fapi/v1/openInterest", "", Security::none, always<1>, run<open_interest>},
    {"GET /futures/data/openInterestHist", "", Security::none, always<1>, run<past_open_interest>},
    {"GET /fapi/v1/insuranceBalance", "", Security::none, always<1>, run<insurance_balance>},
    {"GET /fapi/v1/ticker/24hr", "", Security::none, by_symbol<1, 40>, run<day_ticker>},
    {"GET /fapi/v1/ticker/price", "ticker.price", Security::none, by_symbol<1, 2>, run<price_ticker>},
    {"GET /fapi/v2/ticker/price", "", Security::none, by_symbol<1, 2>, run<price_ticker>},
    {"GET /fapi/v1/ticker/bookTicker", "ticker.book", Security::none, by_symbol<2, 5>, run<book_ticker>},

    {"POST /fapi/v1/listenKey", "userDataStream.start", Security::key, always<1>, run<start_listen_key>},
    {"PUT /fapi/v1/listenKey", "userDataStream.ping", Security::key, always<1>, run<keep_listen_key>},
    {"DELETE /fapi/v1/listenKey", "userDataStream.stop", Security::key, always<1>, run<end_listen_key>},
    {"", "session.logon", Security::logon, always<2>, run<log_on>},
    {"", "session.logout", Security::none, always<2>, run<log_out>},
    {"", "session.status", Security::none, always<2>, run<session_status>},
    {"", "userDataStream.subscribe", Security::none, always<2>, run<subscribe_session>, AtBinance::absent},
    {"", "userDataStream.subscribe.signature", Security::logon, always<2>, run<subscribe_signed>, AtBinance::absent},
    {"", "userDataStream.unsubscribe", Security::none, always<2>, run<unsubscribe>, AtBinance::absent},
});

}  // namespace

std::span<const Method> all_methods() noexcept { return methods; }

}  // namespace pitside::venue::binance_gateway::futures

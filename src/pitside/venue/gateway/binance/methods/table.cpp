#include "pitside/venue/gateway/binance/methods/table.hpp"

#include <algorithm>

#include "pitside/venue/gateway/binance/futures/methods/table.hpp"
#include "pitside/venue/gateway/binance/methods/table_rows.hpp"

namespace pitside::venue::binance_gateway {
namespace {

/// Zero if none is named.
std::uint32_t count_symbols(const Parameters& parameters) {
    if (!parameters.has("symbols")) return parameters.has("symbol") ? 1 : 0;
    return static_cast<std::uint32_t>(std::ranges::count(parameters.peek("symbols"), ',')) + 1;
}

std::uint32_t depth_weight(const Parameters& parameters) {
    const std::uint64_t limit = peek_limit(parameters);
    return limit <= 100 ? 5 : limit <= 500 ? 25 : limit <= 1000 ? 50 : 250;
}

std::uint32_t day_ticker_weight(const Parameters& parameters) {
    const std::uint32_t count = count_symbols(parameters);
    return count == 0 || count > 100 ? 80 : count > 20 ? 40 : 2;
}

std::uint32_t rolling_ticker_weight(const Parameters& parameters) {
    return std::clamp(4 * count_symbols(parameters), 4U, 200U);
}

std::uint32_t test_weight(const Parameters& parameters) { return parameters.has("computeCommissionRates") ? 20 : 1; }
std::uint32_t prevented_weight(const Parameters& parameters) { return parameters.has("orderId") ? 20 : 2; }
std::uint32_t own_trades_weight(const Parameters& parameters) { return parameters.has("orderId") ? 5 : 20; }

using enum AtBinance;

constexpr auto all_methods = std::to_array<Method>({
    {"POST order", "order.place", Security::trade, always<1>, run<place_order>, free_on_success},
    {"DELETE order", "order.cancel", Security::trade, always<1>, run<cancel_order>, free_on_success},
    {"POST order/cancelReplace", "order.cancelReplace", Security::trade, always<1>, run<replace_order>,
     free_on_success},
    {"PUT order/amend/keepPriority", "order.amend.keepPriority", Security::trade, always<4>,
     run<amend_keeping_priority>},
    {"PUT order/amend", "order.amend", Security::trade, always<1>, run<amend_order>},
    {"DELETE openOrders", "openOrders.cancelAll", Security::trade, always<1>, run<cancel_open_orders>, free_on_success},
    {"POST order/test", "order.test", Security::trade, test_weight, run<test_order>},
    {"POST orderList/oco", "orderList.place.oco", Security::trade, always<1>, run<place_oco>, free_on_success},
    {"POST order/oco", "orderList.place", Security::trade, always<1>, run<place_older_oco>, free_on_success},
    {"POST orderList/oto", "orderList.place.oto", Security::trade, always<1>, run<place_oto>, free_on_success},
    {"POST orderList/otoco", "orderList.place.otoco", Security::trade, always<1>, run<place_otoco>, free_on_success},
    {"DELETE orderList", "orderList.cancel", Security::trade, always<1>, run<cancel_list>, free_on_success},
    {"POST transfer", "transfer", Security::trade, always<1>, run<transfer>},

    {"GET order", "order.status", Security::read, always<4>, run<query_order>},
    {"GET openOrders", "openOrders.status", Security::read, by_symbol<6, 80>, run<open_orders>},
    {"GET allOrders", "allOrders", Security::read, always<20>, run<all_orders>},
    {"GET myTrades", "myTrades", Security::read, own_trades_weight, run<own_trades>},
    {"GET order/amendments", "order.amendments", Security::read, always<4>, run<amendments>},
    {"GET myPreventedMatches", "myPreventedMatches", Security::read, prevented_weight, run<prevented_matches>},
    {"GET myAllocations", "myAllocations", Security::read, always<20>, run<empty_list>},
    {"GET myFilters", "myFilters", Security::read, always<40>, run<own_filters>},
    {"GET orderList", "orderList.status", Security::read, always<4>, run<query_list>},
    {"GET openOrderList", "openOrderLists.status", Security::read, always<6>, run<open_lists>},
    {"GET allOrderList", "allOrderLists", Security::read, always<20>, run<all_lists>},
    {"GET account", "account.status", Security::read, always<20>, run<account_status>},
    {"GET account/commission", "account.commission", Security::read, always<20>, run<commission>},
    {"GET rateLimit/order", "account.rateLimits.orders", Security::read, always<40>, run<order_rate>},

    {"GET ping", "ping", Security::none, always<1>, run<ping>},
    {"GET time", "time", Security::none, always<1>, run<server_time>},
    {"GET exchangeInfo", "exchangeInfo", Security::none, always<20>, run<exchange_info>},
    {"GET executionRules", "executionRules", Security::none, by_symbol<2, 40>, run<execution_rules>},
    {"GET depth", "depth", Security::none, depth_weight, run<depth>},
    {"GET trades", "trades.recent", Security::none, always<25>, run<recent_trades>},
    {"GET historicalTrades", "trades.historical", Security::none, always<25>, run<historical_trades>},
    {"GET aggTrades", "trades.aggregate", Security::none, always<4>, run<aggregate_trades>},
    {"GET klines", "klines", Security::none, always<2>, run<klines>},
    {"GET uiKlines", "uiKlines", Security::none, always<2>, run<klines>},
    {"GET auction", "auction", Security::none, always<2>, run<auction>},
    {"GET avgPrice", "avgPrice", Security::none, always<2>, run<average_price>},
    {"GET ticker/24hr", "ticker.24hr", Security::none, day_ticker_weight, run<day_ticker>},
    {"GET ticker", "ticker", Security::none, rolling_ticker_weight, run<rolling_ticker>},
    {"GET ticker/tradingDay", "ticker.tradingDay", Security::none, rolling_ticker_weight, run<trading_day_ticker>},
    {"GET ticker/price", "ticker.price", Security::none, by_symbol<2, 4>, run<price_ticker>},
    {"GET ticker/bookTicker", "ticker.book", Security::none, by_symbol<2, 4>, run<book_ticker>},

    {"POST userDataStream", "userDataStream.start", Security::key, always<2>, run<start_listen_key>, retired},
    {"PUT userDataStream", "userDataStream.ping", Security::key, always<2>, run<keep_listen_key>, retired},
    {"DELETE userDataStream", "userDataStream.stop", Security::key, always<2>, run<end_listen_key>, retired},

    {"", "session.logon", Security::logon, always<2>, run<log_on>},
    {"", "session.logout", Security::none, always<2>, run<log_out>},
    {"", "session.status", Security::none, always<2>, run<session_status>},
    {"", "session.subscriptions", Security::none, always<2>, run<list_subscriptions>},
    {"", "userDataStream.subscribe", Security::none, always<2>, run<subscribe_session>},
    {"", "userDataStream.subscribe.signature", Security::logon, always<2>, run<subscribe_signed>},
    {"", "userDataStream.unsubscribe", Security::none, always<2>, run<unsubscribe>},

    {"GET /sapi/v1/system/status", "", Security::none, always<1>, run<system_status>},
    {"GET /sapi/v1/capital/config/getall", "", Security::read, always<10>, run<all_coins>},
    {"GET /sapi/v1/capital/deposit/hisrec", "", Security::read, always<10>, run<deposits>},
    {"GET /sapi/v1/capital/withdraw/history", "", Security::read, always<10>, run<withdrawals>},
    {"POST /sapi/v3/asset/getUserAsset", "", Security::read, always<5>, run<user_assets>},
    {"POST /sapi/v1/asset/get-funding-asset", "", Security::read, always<1>, run<empty_list>},
    {"GET /sapi/v1/asset/tradeFee", "", Security::read, always<2>, run<trade_fees>},
    {"GET /sapi/v1/asset/transfer", "", Security::read, always<1>, run<futures::wallet_transfers>},
    {"POST /sapi/v1/asset/transfer", "", Security::trade, always<1>, run<futures::wallet_transfer>},
    {"GET /sapi/v1/account/status", "", Security::read, always<1>, run<account_standing>},
    {"GET /sapi/v1/account/apiTradingStatus", "", Security::read, always<1>, run<trading_status>},
    {"GET /sapi/v1/account/apiRestrictions", "", Security::read, always<1>, run<key_rights>},
    {"GET /sapi/v1/bnbBurn", "", Security::read, always<1>, run<bnb_burn>},
    {"GET /sapi/v1/spot/delist-schedule", "", Security::key, always<1>, run<empty_list>},
    {"GET /sapi/v1/margin/allAssets", "", Security::key, always<1>, run<empty_list>},
    {"GET /sapi/v1/margin/allPairs", "", Security::key, always<1>, run<empty_list>},
    {"GET /sapi/v1/margin/isolated/allPairs", "", Security::key, always<1>, run<empty_list>},
    {"GET /dapi/v1/exchangeInfo", "", Security::none, always<1>, run<empty_exchange_info>},
});

const Method* find_first(bool is_futures, const auto& is_wanted) noexcept {
    const std::span<const Method> methods = is_futures ? futures::all_methods() : all_methods;
    const auto found = std::ranges::find_if(methods, is_wanted);
    return found == methods.end() ? nullptr : &*found;
}

}  // namespace

const Method* find_route(std::string_view verb, std::string_view path, bool is_futures) noexcept {
    return find_first(is_futures, [&](const Method& each) {
        const std::string_view route = each.route;
        return route.size() == verb.size() + 1 + path.size() && route[verb.size()] == ' ' && route.starts_with(verb) &&
               route.ends_with(path);
    });
}

const Method* find_method(std::string_view name, Dialect dialect) noexcept {
    if (name.empty()) return nullptr;
    const Method* const named = find_first(dialect.is_futures, [&](const Method& each) { return each.name == name; });
    if (named != nullptr || !dialect.is_futures || dialect.is_strict) return named;
    return find_first(name.find(" /sapi/") == std::string_view::npos,
                      [&](const Method& each) { return each.route == name; });
}

}  // namespace pitside::venue::binance_gateway

#pragma once

#include <functional>

#include "pitside/venue/gateway/binance/futures/account_trades.hpp"
#include "pitside/venue/gateway/binance/futures/rows.hpp"

namespace pitside::venue::binance_gateway::futures {

/// The bounds of all that happened from one place's command to another's, both included.
[[nodiscard]] constexpr Paging commands_between(Place first, Place last) noexcept {
    return {.after = {first.time, first.seq - 1, UINT32_MAX}, .before = {last.time, last.seq + 1}};
}

/// Reads the caller's trades back from history: all within bounds that cut no command, in one perpetual or with `none`
/// in all.
void find_trades(Call& call, MarketId market, Paging bounds, std::function<void(Call&, const AccountTrades&)> next);

}  // namespace pitside::venue::binance_gateway::futures

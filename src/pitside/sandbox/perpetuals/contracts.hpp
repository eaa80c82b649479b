#pragma once

#include <array>

#include "pitside/model/command.hpp"
#include "pitside/venue/core/core.hpp"

// A practice venue's perpetuals, their spot markets, and what accounts hold in them.
namespace pitside::sandbox {

/// BTCUSDT-PERP for BTC and USDT, with fees and tiers like those of Binance's large ones. The name must fit.
[[nodiscard]] AddMarket usual_perpetual(const Symbol& base, const Symbol& quote, Decimal tick, Decimal lot);

inline constexpr std::string_view perpetual_suffix = "-PERP";

/// The first market of the other kind with the same base and quote, or null.
[[nodiscard]] const Market* twin_of(const Market& market, const Catalog& catalog);

/// Gives a futures wallet, or through that account the insurance fund, new funds. The spot balance stays as it is.
[[nodiscard]] std::array<Action, 2> futures_deposit(const Account& account, const Asset& asset, Decimal amount,
                                                    Wallet to = Wallet::futures);

[[nodiscard]] Units futures_equity(const venue::Core& core, AccountId account, AssetId asset);

/// Long less short.
[[nodiscard]] Lots net_position(const venue::Core& core, AccountId account, MarketId market);

}  // namespace pitside::sandbox

#pragma once

#include <optional>
#include <string_view>

#include "pitside/base/result.hpp"
#include "pitside/model/catalog.hpp"
#include "pitside/model/command.hpp"
#include "pitside/venue/core/clearing/perpetual/tiers.hpp"
#include "pitside/venue/core/market_record.hpp"

// An operator's names and decimals, checked and turned into the core's terms.
namespace pitside::venue::core {

[[nodiscard]] bool is_valid(const Why& why) noexcept;
[[nodiscard]] bool is_valid(const Name& name) noexcept;
[[nodiscard]] bool is_valid(const Filters& filters) noexcept;
[[nodiscard]] bool is_valid(const Symbol& symbol) noexcept;

/// One that is no whole number of millionths, or is far out of range, comes back as 1, which no check allows.
[[nodiscard]] Rate rate_of(Decimal fraction) noexcept;

/// Zero or more. A fault is `malformed`, or `too_large`.
[[nodiscard]] Result<Units, Reason> units_of(Decimal amount, const Asset& asset, Reason malformed) noexcept;

/// What never changes in a market. It fails unless one lot, and one tick times one lot, are whole units of their two
/// different assets.
[[nodiscard]] Reason check_contract(const Market& market, const Catalog& catalog) noexcept;

/// None for spot.
[[nodiscard]] Result<Tiers, Reason> tiers_of(const AddMarket& command, MarketId market, const Asset& quote) noexcept;

/// `market` is left in part changed if this fails.
[[nodiscard]] Reason change(Market& market, const MarketSettings& settings, const Asset& quote, Timestamp now) noexcept;
[[nodiscard]] Reason change(Account& account, const SetAccount& settings) noexcept;

// Whether the rates and limits are ones that `change` could have left.
[[nodiscard]] Reason check_settings(const Market& market) noexcept;
[[nodiscard]] Reason check_settings(const Account& account) noexcept;
[[nodiscard]] Reason check_rates(std::optional<Rate> maker_fee, std::optional<Rate> taker_fee) noexcept;

}  // namespace pitside::venue::core

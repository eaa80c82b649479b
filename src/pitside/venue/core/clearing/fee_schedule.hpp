#pragma once

#include <map>
#include <optional>

#include "pitside/model/account.hpp"

namespace pitside::venue::core {

/// The rules of a tier or an account, by market. A tier always has one for the market `none`, which stands for all.
using FeeSchedule = std::map<MarketId, FeeRule>;

/// `&FeeRule::maker_fee` or `&FeeRule::taker_fee`.
using WhichFee = std::optional<Rate> FeeRule::*;

[[nodiscard]] inline std::optional<Rate> rate_in(const FeeSchedule& schedule, MarketId market, WhichFee fee) noexcept {
    const auto rule = schedule.find(market);
    return rule == schedule.end() ? std::nullopt : rule->second.*fee;
}

}  // namespace pitside::venue::core

#pragma once

#include <chrono>
#include <span>

#include "pitside/model/candle.hpp"
#include "pitside/model/event.hpp"
#include "pitside/model/past.hpp"

// What history keeps, in the core's own ids and counts.
namespace pitside::venue::history {

/// A trade, with what its market makes of it.
struct ValuedTrade {
    PastTrade trade;
    AssetId base{};
    AssetId quote{};
    Units quote_qty;
};

/// A deposit, or with a negative amount a withdrawal.
struct Transfer {
    Place place;
    AccountId account{};
    AssetId asset{};
    Units amount;
    Name reference;
};

/// A stored candle is one minute of one market. A minute without trades has none.
[[nodiscard]] constexpr Timestamp minute_of(Timestamp time) noexcept {
    return std::chrono::floor<std::chrono::minutes>(time);
}

[[nodiscard]] inline Party party_of(const Fill& fill) noexcept {
    return {fill.account, fill.fee_asset, fill.order, fill.id, fill.fee};
}

/// Gives `keep` the `PastOrder`, `PastTrade` or `Transfer` of a command's event, if it has one.
void with_record(Sequence seq, std::uint32_t index, const Event& event, auto&& keep) {
    if (const auto* const closed = std::get_if<Closed>(&event)) {
        keep(PastOrder{{closed->order.updated, seq, index}, closed->reason, closed->order});
    } else if (const auto* const trade = std::get_if<Trade>(&event)) {
        keep(PastTrade{.place = {trade->time, seq, index},
                       .market = trade->market,
                       .taker_side = trade->taker_side,
                       .number = trade->number,
                       .price = trade->price,
                       .qty = trade->qty,
                       .maker = party_of(trade->maker),
                       .taker = party_of(trade->taker)});
    } else if (const auto* const moved = std::get_if<FundsMoved>(&event)) {
        const Balance& balance = moved->balance;
        keep(Transfer{{moved->time, seq, index}, balance.account, balance.asset, moved->amount, moved->reference});
    }
}

void for_each_record(Sequence seq, std::span<const Event> events, auto&& keep) {
    for (std::uint32_t index = 0; index < events.size(); ++index) with_record(seq, index, events[index], keep);
}

}  // namespace pitside::venue::history

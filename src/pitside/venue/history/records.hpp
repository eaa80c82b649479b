#pragma once

#include <algorithm>
#include <chrono>
#include <concepts>
#include <optional>
#include <variant>

#include "pitside/base/bytes.hpp"
#include "pitside/base/overloaded.hpp"
#include "pitside/model/candle.hpp"
#include "pitside/model/past.hpp"
#include "pitside/venue/core/containers/prefetch.hpp"
#include "pitside/venue/core/effects.hpp"

// What history keeps, in the core's own ids and counts.
namespace pitside::venue::history {

/// A trade, with what its market makes of it.
struct ValuedTrade {
    PastTrade trade;
    /// `none` for a perpetual.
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

/// A change that leaves an order open. Only Kafka keeps these.
struct OrderUpdate {
    Place place;
    /// Nothing for an order that has just been accepted.
    std::optional<OrderChanged::How> how;
    Order order;
};

/// A posting of perpetuals. It is no event, so a command's are numbered on from its last event.
struct PastPosting {
    Place place;
    Posting posting;
};

/// A position that the venue closed: one that was due, or a part of one on the other side.
struct PastLiquidation {
    enum class Kind : std::uint8_t { liquidation, deleveraging };

    Place place;
    AccountId account{};
    MarketId market{};
    Kind kind{};
    /// That closes the position.
    Side side{};
    PositionSide position_side{};
    /// The mark of a liquidation, or what a deleveraging traded at.
    Ticks price;
    Lots qty;
};

constexpr auto words_of(PastLiquidation::Kind) {
    return std::to_array<std::string_view>({"liquidation", "deleveraging"});
}

struct PastFunding {
    Place place;
    MarketId market{};
    FineRate rate;
    Ticks mark;
    Decimal index;
};

using Record = std::variant<PastOrder, PastTrade, Transfer, OrderUpdate, PastPosting, PastLiquidation, PastFunding>;

/// A record that a store has a row for.
template <class Kind>
concept Storable = OneOf<Kind, PastOrder, PastTrade, Transfer, PastPosting, PastLiquidation, PastFunding>;

/// A long array of records is out of the cache, and other work between two of them hides their order from the
/// processor.
constexpr std::size_t records_ahead = 8;

template <class Kind>
void prefetch_record(const Kind* record) noexcept {
    constexpr std::size_t cache_line = 64;
    const Bytes bytes = std::as_bytes(std::span{record, 1});
    for (std::size_t at = 0; at < bytes.size(); at += cache_line) core::prefetch(bytes[at]);
}

/// A stored candle is one minute of one market. A minute without trades has none.
[[nodiscard]] constexpr Timestamp minute_of(Timestamp time) noexcept {
    return std::chrono::floor<std::chrono::minutes>(time);
}

[[nodiscard]] inline PastTrade past_trade(Sequence seq, std::uint32_t index, const Trade& trade) noexcept {
    const auto party_of = [](const Fill& fill) {
        return Party{fill.account, fill.fee_asset, fill.order, fill.id, fill.fee};
    };
    return {.place = {trade.time, seq, index},
            .market = trade.market,
            .taker_side = trade.taker_side,
            .number = trade.number,
            .price = trade.price,
            .qty = trade.qty,
            .maker = party_of(trade.maker),
            .taker = party_of(trade.taker)};
}

/// Gives `keep` the records of a command, in the order of their places. Any but a `PastOrder` or a `PastTrade` is built
/// only if `keep` takes that kind. Only those of perpetuals need `time`, which is the core's.
template <class Keep>
void for_each_record(Sequence seq, const Effects& effects, Keep&& keep, Timestamp time = {}) {
    std::uint32_t index = 0;
    Side liquidating{};
    const auto offer = [&]<class Kind>([[maybe_unused]] const Kind& record) {
        if constexpr (std::invocable<Keep, Kind>) keep(record);
    };
    const auto update = [&]([[maybe_unused]] const auto& effect,
                            [[maybe_unused]] std::optional<OrderChanged::How> how) {
        if constexpr (std::invocable<Keep, OrderUpdate>) {
            const Order order = effects.order(effect);
            keep(OrderUpdate{{order.updated, seq, index}, how, order});
        }
    };
    const auto record = Overloaded{
        [&](const OrderAccepted& accepted) { update(accepted, {}); },
        [&](const OrderChanged& changed) { update(changed, changed.how); },
        [&](const OrderClosed& closed) {
            const Order order = effects.order(closed);
            keep(PastOrder{{order.updated, seq, index}, closed.reason, order});
        },
        [&](const Execution& execution) { keep(past_trade(seq, index, effects.trade(execution))); },
        [&](const FundsMoved& moved) {
            const Balance& balance = moved.balance;
            offer(Transfer{{moved.time, seq, index}, balance.account, balance.asset, moved.amount, moved.reference});
        },
        [&](const Liquidated& due) {
            const PerpetualPosition& position = due.position;
            liquidating = position.qty > Lots{} ? Side::sell : Side::buy;
            offer(PastLiquidation{{time, seq, index},
                                  position.account,
                                  position.market,
                                  PastLiquidation::Kind::liquidation,
                                  liquidating,
                                  position.side,
                                  due.mark,
                                  std::max(position.qty, -position.qty)});
        },
        [&](const Deleveraged& other) {
            offer(PastLiquidation{{time, seq, index},
                                  other.account,
                                  other.market,
                                  PastLiquidation::Kind::deleveraging,
                                  opposite(liquidating),
                                  other.position_side,
                                  other.price,
                                  other.qty});
        },
        [&](const FundingSettled& settled) {
            const MarkPrice& mark = settled.mark;
            offer(PastFunding{{time, seq, index}, mark.market, mark.funding_rate, mark.price, mark.index});
        },
        Ignore<BookUpdate, Rejected, AssetAdded, MarketChanged, AccountChanged, KeyAdded, KeyRevoked, TierAdded,
               MarkChanged, FundsTransferred, MarginChanged, PositionChanged, PositionSettled>{},
        IgnoreOperations{},
    };
    // A place counts events, and each effect but this one is an event.
    effects.visit([&]<class Effect>(const Effect& effect) {
        if constexpr (!std::same_as<Effect, OrderQueued>) {
            record(effect);
            ++index;
        }
    });
    if constexpr (std::invocable<Keep, PastPosting>) {
        effects.visit_perpetual_postings(
            [&](const Posting& posting) { keep(PastPosting{{time, seq, index++}, posting}); });
    }
}

}  // namespace pitside::venue::history

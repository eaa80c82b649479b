#pragma once

#include <algorithm>
#include <chrono>
#include <concepts>
#include <optional>
#include <string>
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

/// A deposit, or with a negative amount a withdrawal; or one part of an adjustment or a bust.
struct Transfer {
    Place place;
    AccountId account{};
    AssetId asset{};
    Units amount;
    Name reference;
    FundsCause cause{};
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

/// A position that the venue closed: one that was due, a part of one on the other side, or one of a delisted market.
struct PastLiquidation {
    enum class Kind : std::uint8_t { liquidation, deleveraging, settlement };

    Place place;
    AccountId account{};
    MarketId market{};
    Kind kind{};
    /// That closes the position.
    Side side{};
    PositionSide position_side{};
    /// The mark of a liquidation, or else what it was closed at.
    Ticks price;
    Lots qty;
};

constexpr auto words_of(PastLiquidation::Kind) {
    return std::to_array<std::string_view>({"liquidation", "deleveraging", "settlement"});
}

struct PastFunding {
    Place place;
    MarketId market{};
    FineRate rate;
    Ticks mark;
    Decimal index;
};

/// The reversal of a trade: that trade at the bust's own place, with its quantity and its fees negated.
template <class Reversal>
struct Bust {
    Reversal reversal;
    Timestamp trade_time{};
};
using PastBust = Bust<PastTrade>;
using ValuedBust = Bust<ValuedTrade>;

/// An operator's command that was carried out. It has text in place of ids, and any of that may be empty.
struct Operation {
    Place place;
    std::string op;
    std::string key;
    /// The account of that key.
    std::string by;
    std::string account;
    std::string market;
    std::string why;
    /// The command's fields, as JSON.
    std::string details;
};

using Record = std::variant<PastOrder, PastTrade, Transfer, OrderUpdate, PastPosting, PastLiquidation, PastFunding,
                            PastBust, Operation>;

[[nodiscard]] inline Place place_of(const Record& record) {
    return std::visit(Overloaded{[](const PastBust& bust) { return bust.reversal.place; },
                                 [](const auto& other) { return other.place; }},
                      record);
}

/// A record that a store has a row for.
template <class Kind>
concept Storable =
    OneOf<Kind, PastOrder, PastTrade, Transfer, PastPosting, PastLiquidation, PastFunding, PastBust, Operation>;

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

[[nodiscard]] inline PastBust bust_of(Place place, const PastTrade& trade) noexcept {
    PastTrade reversal = trade;
    reversal.place = place;
    reversal.qty = -trade.qty;
    reversal.maker.fee = -trade.maker.fee;
    reversal.taker.fee = -trade.taker.fee;
    return {reversal, trade.place.time};
}

/// Gives `keep` the records of a command's effects, in the order of their places, and returns the next place's `event`.
/// Any but a `PastOrder` or a `PastTrade` is built only if `keep` takes that kind. Only those of perpetuals need
/// `time`, which is the core's.
template <class Keep>
std::uint32_t for_each_record(Sequence seq, const Effects& effects, Keep&& keep, Timestamp time = {}) {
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
            offer(Transfer{
                {moved.time, seq, index}, balance.account, balance.asset, moved.amount, moved.reference, moved.cause});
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
        [&](const PositionSettled& settled) {
            offer(PastLiquidation{{time, seq, index},
                                  settled.account,
                                  settled.market,
                                  PastLiquidation::Kind::settlement,
                                  settled.side,
                                  settled.position_side,
                                  settled.price,
                                  settled.qty});
        },
        [&](const TradeBusted& busted) { offer(bust_of({busted.time, seq, index}, busted.trade)); },
        [&](const FundingSettled& settled) {
            const MarkPrice& mark = settled.mark;
            offer(PastFunding{{time, seq, index}, mark.market, mark.funding_rate, mark.price, mark.index});
        },
        Ignore<BookUpdate, Rejected, AssetAdded, MarketChanged, AccountChanged, KeyAdded, KeyRevoked, TierAdded,
               MarkChanged, FundsTransferred, MarginChanged, PositionChanged, IndicationChanged, FeesChanged>{},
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
    return index;
}

}  // namespace pitside::venue::history

#pragma once

#include "pitside/venue/core/clearing/perpetual/orders.hpp"
#include "pitside/venue/core/orders/handle.hpp"

namespace pitside::venue::core {

enum class Matching : std::uint8_t { continuous, auction };

/// In an auction both sides pay the maker's rate, and no taker's fee is there to pay a rebate from.
template <Matching matching>
[[nodiscard]] FeeRates rates_of(const AccountMarket& maker, const AccountMarket& taker, const Market& market) noexcept {
    if constexpr (matching == Matching::auction) {
        return {std::max(maker.account->maker_rate(market), Rate{}),
                std::max(taker.account->maker_rate(market), Rate{})};
    } else {
        return {maker.account->maker_rate(market), taker.account->taker_rate(market)};
    }
}

/// Takes traded or forgone quantity from an order, and frees what that tied up.
void consume(const auto& order, Lots qty) {
    if (order.rare().quote_qty) {
        order->qty += qty;
    } else {
        order.release(order.hold_of(qty));
        order->left -= qty;
    }
}

/// Trades two orders of one market with each other, however they met. The book is the caller's to change.
template <Matching matching = Matching::continuous, class Maker>
void execute(const Maker& maker, const auto& taker, Ticks price, Lots qty) {
    PITSIDE_INVARIANT(qty > Lots{} && qty <= maker->left);
    Shard& shard = maker.shard;
    MarketRecord& market = taker.market;
    consume(taker, qty);
    maker.count_resting(maker->left, maker->left - qty);
    consume(maker, qty);

    Execution& trade = shard.log.add_execution();
    trade.market = market.id;
    trade.taker_side = taker.side;
    trade.number = ++market.last_trade;
    trade.price = price;
    trade.qty = qty;
    const auto record = [&](auto value) {
        const auto fill_in = [&](OrderFill& fill, const auto& order) {
            add_to(order->quote_filled, value);
            order->updated = shard.now;
            fill.order = order.ref;
            fill.account_seq = order.next_account_seq();
            order.write(fill.progress);
        };
        fill_in(trade.maker, maker);
        fill_in(trade.taker, taker);
        shard.log.hash_as<Trade>(digest_of(trade, maker->number, taker->number, shard.now));
    };
    if constexpr (Maker::has_positions) {
        const SettledTrade settled = settle_execution(shard, maker.record, taker.record, trade);
        record(market.valuation.quote(price, qty).count);
        PositionLedger{shard, maker.position()}.report(PositionCause::trade, settled.maker_profit);
        PositionLedger{shard, taker.position()}.report(PositionCause::trade, settled.taker_profit);
    } else {
        // The trade is no larger than the maker's order.
        record(Maker::Money::settle(market, maker.owner, taker.owner, trade,
                                    rates_of<matching>(maker.owner, taker.owner, market.settings)));
    }
}

}  // namespace pitside::venue::core

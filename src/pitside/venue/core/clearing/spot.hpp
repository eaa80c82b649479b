#pragma once

#include "pitside/venue/core/clearing/ledger.hpp"
#include "pitside/venue/core/effect_log.hpp"

namespace pitside::venue::core {

/// The money of one account in one spot market. An order locks all that it may pay, and a trade swaps the two assets at
/// once. Balances always have 128 bits, and `Count` is what the amounts of one order are reckoned in.
template <class Count>
class SpotClearingIn {
public:
    /// For an order that `MarketRecord::is_small`, and for a trade with one.
    using Small = SpotClearingIn<std::int64_t>;

    static constexpr bool has_positions = false;

    /// What an open order ties up.
    struct Hold {
        /// Of the asset that it pays with.
        Count locked = 0;
        Count notional = 0;

        friend Hold operator-(Hold a, Hold b) noexcept { return {a.locked - b.locked, a.notional - b.notional}; }

        /// For an order that has been counted against the account's caps all along.
        [[nodiscard]] Hold funds_only() const noexcept { return {.locked = locked}; }
    };

    SpotClearingIn(const AccountMarket& owner, const MarketRecord& market, EffectLog& log) noexcept
        : owner_{owner}, market_{market}, log_{log} {}

    [[nodiscard]] Hold hold_of(Side side, Ticks price, Lots qty) const noexcept {
        const Count notional = market_.valuation.quote_in<Count>(price, qty);
        return {paid_by(side, market_.valuation.base_in<Count>(qty), notional), notional};
    }

    [[nodiscard]] bool can_reserve(Side side, Hold added) const noexcept {
        return added.locked <= paying(side).free.count;
    }

    /// Whether there would still be enough for an order that locks nothing to trade this much.
    [[nodiscard]] bool can_pay(Side side, Hold added, Lots qty, TickLots value) const noexcept {
        const Units cost = side == Side::buy ? market_.valuation.quote(value) : market_.valuation.base(qty);
        return Units{added.locked} + cost <= paying(side).free;
    }

    void reserve(Side side, Hold hold) const {
        Holding& holding = paying(side);
        add_to(holding.free, -hold.locked);
        add_to(holding.locked, hold.locked);
        add_to(owner_.holdings[Leg::quote]->open_notional, hold.notional);
        log_.add_hold(owner_.account_id, market_.assets[leg_paid_by(side)], hold.locked);
    }

    void release(Side side, Hold hold) const { reserve(side, Hold{} - hold); }

    /// Moves the money of a trade whose holds have been released, and fills in its fees. Returns its value.
    static Count settle(const MarketRecord& market, const AccountMarket& maker, const AccountMarket& taker,
                        Execution& trade, FeeRates rates) noexcept {
        const Side taker_side = trade.taker_side;
        const Count base = market.valuation.base_in<Count>(trade.qty);
        const Count quote = market.valuation.quote_in<Count>(trade.price, trade.qty);
        const Count maker_gets = paid_by(taker_side, base, quote);
        const Fees fees = fees_on(maker_gets, rates.maker, base ^ quote ^ maker_gets, rates.taker);
        const SpotSettlement<Count> settlement{
            taker_side,
            base,
            quote,
            {fees.is_rebate ? leg_received_by(taker_side) : leg_paid_by(taker_side), fees.maker},
            {leg_received_by(taker_side), fees.taker}};
        settlement.visit([&](Counterparty party, Leg leg, Count amount, PostingKind) {
            add_to(of_party(party, maker.holdings, taker.holdings, market.fee_holdings)[leg]->free, amount);
        });
        trade.maker.fee_asset = market.assets[settlement.maker_fee.leg];
        set_units(trade.maker.fee, fees.maker);
        trade.taker.fee_asset = market.assets[settlement.taker_fee.leg];
        set_units(trade.taker.fee, fees.taker);
        return quote;
    }

    /// What `settle` did. A trade's postings follow from the trade, so they cost nothing until they are asked for.
    /// `trade` is an `Execution` or a `PastTrade`.
    static void visit_postings(const MarketRecord& market, const auto& trade, AccountId maker, AccountId taker,
                               auto visit) {
        const auto fee_of = [&](const auto& side) {
            return SpotSettlement<>::Fee{side.fee_asset == market.settings.base ? Leg::base : Leg::quote,
                                         side.fee.count};
        };
        const SpotSettlement<> settlement{trade.taker_side, market.valuation.base(trade.qty).count,
                                          market.valuation.quote(trade.price, trade.qty).count, fee_of(trade.maker),
                                          fee_of(trade.taker)};
        settlement.visit([&](Counterparty party, Leg leg, Int128 amount, PostingKind kind) {
            visit(Posting{.account = of_party(party, maker, taker, AccountId::fees),
                          .asset = market.assets[leg],
                          .kind = kind,
                          .amount = {amount}});
        });
    }

private:
    /// No branch: the side is a coin toss to the predictor.
    [[nodiscard]] static Count paid_by(Side side, Count base, Count quote) noexcept {
        const Count sells = -static_cast<std::int64_t>(side);
        return quote ^ ((base ^ quote) & sells);
    }

    [[nodiscard]] Holding& paying(Side side) const noexcept { return *owner_.holdings[leg_paid_by(side)]; }

    const AccountMarket& owner_;
    const MarketRecord& market_;
    EffectLog& log_;
};

using SpotClearing = SpotClearingIn<Int128>;

}  // namespace pitside::venue::core

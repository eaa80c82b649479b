#include "pitside/venue/core/clearing/perpetual/settlement.hpp"

#include "pitside/venue/core/clearing/perpetual/margin.hpp"

namespace pitside::venue::core {
namespace {

/// Keeps the counts and indexes in step. A position that changes sides goes through zero.
void set_quantity(Shard& shard, PositionRecord& position, Lots qty) {
    MarginAccount& account = *position.owner;
    PerpetualMarket& market = *account.market;
    if (!qty) {
        market.watched[position.direction()].remove(position);
        market.ranked[position.direction()].remove(position);
    }
    if (!account.is_isolated()) account.wallet->cross_positions += (qty ? 1 : 0) - (position.qty ? 1 : 0);
    market.open_interest += std::max(qty, Lots{}).count - position.against(Side::sell).count;
    position.qty = qty;
    if (!std::exchange(position.is_unranked, true)) market.unranked.push_back(&position);
    shard.perpetuals.touch(MarginPool::of(position));
}

/// One side of a trade.
class TradeSide {
public:
    TradeSide(Shard& shard, const PositionTrade& trade, PositionRecord& position, Side side) noexcept
        : shard_{shard},
          trade_{trade},
          position_{position},
          account_{*position.owner},
          market_{*account_.market},
          ledger_{shard, position},
          side_{side} {}

    /// Returns the realised profit.
    Units settle(Units fee, PostingKind fee_kind, bool keeps_margin) {
        const Lots closing = std::min(trade_.qty, position_.against(side_));
        const Units closing_fee = closing ? pro_rata(fee, closing, trade_.qty) : Units{};
        const Units profit = closing ? close(closing, closing_fee, fee_kind, keeps_margin) : Units{};
        ledger_.credit(closing_fee - fee, fee_kind);
        if (closing < trade_.qty) open(trade_.qty - closing);

        // The rest of the trade's gain at the mark is unrealised, and the exposure has moved by its value there at
        // most.
        const Units unrealised = -market_.value_of(market_.worse_by(side_, trade_.price), trade_.qty) - profit;
        const Units value = market_.value_at_mark(trade_.qty);
        WalletRecord& wallet = *account_.wallet;
        wallet.lower_bound_by(account_.is_isolated()
                                  ? wallet.withdrawable_at_least
                                  : magnitude(fee) + magnitude(profit) + magnitude(unrealised) +
                                        initial_margin_bound(account_, value) + drift_allowance(value));
        return profit;
    }

private:
    [[nodiscard]] Lots signed_qty(Lots qty) const noexcept { return side_ == Side::buy ? qty : -qty; }

    Units close(Lots qty, Units fee, PostingKind fee_kind, bool keeps_margin) {
        const Lots size = magnitude(position_.qty);
        const Units cost = pro_rata(position_.cost, qty, size);
        const Units value = market_.value_of(trade_.price, qty);
        const Units profit = side_ == Side::sell ? value - cost : cost - value;
        const Units margin_before = position_.margin;
        position_.cost -= cost;
        set_quantity(shard_, position_, position_.qty + signed_qty(qty));
        ledger_.credit(profit, PostingKind::realised_profit);
        ledger_.credit(-fee, fee_kind);
        if (!account_.is_isolated()) return profit;

        if (qty == size) {
            const Units shortfall = at_least_zero(-position_.margin);
            ledger_.credit_fund(-shortfall, PostingKind::shortfall);
            ledger_.credit(shortfall, PostingKind::shortfall);
            ledger_.move_margin(-position_.margin);
        } else if (!keeps_margin) {
            ledger_.move_margin(-at_least_zero(pro_rata(margin_before, qty, size) + profit - fee));
        }
        return profit;
    }

    void open(Lots qty) {
        const Units value = market_.value_of(trade_.price, qty);
        position_.cost += value;
        set_quantity(shard_, position_, position_.qty + signed_qty(qty));
        if (!account_.is_isolated()) return;

        WalletRecord& wallet = *account_.wallet;
        const Units equity = equity_of({&wallet});
        const Units loss =
            at_least_zero(std::min(market_.value_of(market_.worse_by(side_, trade_.price), qty), equity));
        const Units room = std::min(wallet.balance, equity - wallet.reserves) - loss;
        ledger_.move_margin(loss + at_least_zero(std::min(initial_margin(account_, value), room)));
    }

    Shard& shard_;
    const PositionTrade& trade_;
    PositionRecord& position_;
    MarginAccount& account_;
    PerpetualMarket& market_;
    PositionLedger ledger_;
    Side side_;
};

Rate taker_rate_of(const PositionRecord& position) noexcept {
    const MarginAccount& account = *position.owner;
    return account.wallet->account->taker_rate(account.market->record.settings);
}

Units maker_fee_of(const PositionTrade& trade, Units value) noexcept {
    const MarginAccount& maker = *trade.maker.owner;
    if (trade.kind == PositionTrade::Kind::deleveraging || trade.kind == PositionTrade::Kind::delisting) return {};
    const Rate rate = maker.wallet->account->maker_rate(maker.market->record.settings);
    if (rate >= Rate{}) return fee_on(value, rate);
    if (trade.kind == PositionTrade::Kind::liquidation) return {};
    const int half_millionths = std::min(-2 * rate.count, taker_rate_of(trade.taker).count);
    return {-divide_down(value.count * half_millionths, Int128{2} * whole_rate.count)};
}

/// Once the maker has been settled, as its position may be in the same pool.
Units liquidation_fee_of(const PositionTrade& trade, Units value) noexcept {
    if (trade.kind == PositionTrade::Kind::delisting) return {};
    const PerpetualMarket& market = *trade.taker.owner->market;
    const Units loss = market.value_of(market.worse_by(trade.taker_side, trade.price), trade.qty);
    const Units equity_after = equity_of(MarginPool::of(trade.taker)) - loss;
    return std::min(fee_on(value, market.record.settings.liquidation_fee), at_least_zero(equity_after));
}

void collect_fees(Shard& shard, PerpetualMarket& market, Units fees) {
    if (!fees) return;
    market.record.fee_holdings[Leg::quote]->free += fees;
    shard.ledger.supply[market.asset.id] += fees;
    market.asset.brought_in -= fees;
    shard.log.add(Posting{.account = AccountId::fees,
                          .asset = market.asset.id,
                          .kind = PostingKind::fee,
                          .market = market.record.id,
                          .amount = fees});
}

}  // namespace

void PositionLedger::post(AccountId account, Wallet wallet, PostingKind kind, Units amount) const {
    const PositionSide side = wallet == Wallet::insurance ? PositionSide{} : position_.side;
    shard_.log.add(Posting{account, wallet_.asset->id, wallet, kind, side, position_.owner->market->record.id, amount});
}

void PositionLedger::credit(Units amount, PostingKind kind) const {
    if (!amount) return;
    const MarginPool pool = MarginPool::of(position_);
    pool.balance() += amount;
    shard_.perpetuals.touch(pool);
    post(position_.owner->account_id(), pool.isolated != nullptr ? Wallet::margin : Wallet::futures, kind, amount);
}

void PositionLedger::credit_fund(Units amount, PostingKind kind) const {
    if (!amount) return;
    wallet_.asset->insurance += amount;
    post(AccountId::fees, Wallet::insurance, kind, amount);
}

void PositionLedger::move_margin(Units amount) const {
    if (!amount) return;
    wallet_.balance -= amount;
    wallet_.lower_bound_by(at_least_zero(amount));
    shard_.perpetuals.touch({&wallet_});
    post(position_.owner->account_id(), Wallet::futures, PostingKind::margin, -amount);
    credit(amount, PostingKind::margin);
}

void PositionLedger::make_wallet_good() const {
    if (wallet_.balance >= Units{} || wallet_.cross_positions != 0) return;
    const Units shortfall = -std::exchange(wallet_.balance, {});
    credit_fund(-shortfall, PostingKind::shortfall);
    post(position_.owner->account_id(), Wallet::futures, PostingKind::shortfall, shortfall);
}

void PositionLedger::report(PositionCause cause, Units amount) const {
    shard_.log.emit(
        PositionChanged{++wallet_.account->last_event, cause, amount, wallet_.balance, describe(position_)});
}

SettledTrade settle_trade(Shard& shard, const PositionTrade& trade) {
    PerpetualMarket& market = *trade.maker.owner->market;
    const Units value = market.value_of(trade.price, trade.qty);
    const bool is_with_itself = trade.maker.owner == trade.taker.owner;
    const bool is_forced = trade.kind != PositionTrade::Kind::ordinary;

    SettledTrade settled{.maker_fee = maker_fee_of(trade, value)};
    settled.maker_profit = TradeSide{shard, trade, trade.maker, opposite(trade.taker_side)}.settle(
        settled.maker_fee, PostingKind::fee, is_with_itself || trade.kind == PositionTrade::Kind::delisting);
    settled.taker_fee = is_forced ? liquidation_fee_of(trade, value) : fee_on(value, taker_rate_of(trade.taker));
    settled.taker_profit = TradeSide{shard, trade, trade.taker, trade.taker_side}.settle(
        settled.taker_fee, is_forced ? PostingKind::liquidation_fee : PostingKind::fee, is_with_itself || is_forced);

    if (is_forced) PositionLedger{shard, trade.taker}.credit_fund(settled.taker_fee, PostingKind::liquidation_fee);
    collect_fees(shard, market, settled.maker_fee + (is_forced ? Units{} : settled.taker_fee));
    PositionLedger{shard, trade.maker}.make_wallet_good();
    PositionLedger{shard, trade.taker}.make_wallet_good();
    return settled;
}

void restore_position(Shard& shard, PositionRecord& position, Lots qty, Units cost, Units margin) {
    position.cost = cost;
    position.margin = margin;
    set_quantity(shard, position, qty);
}

}  // namespace pitside::venue::core

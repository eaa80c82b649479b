#include "pitside/trader/paper/ledger.hpp"

#include <cmath>

#include "pitside/base/approximate.hpp"
#include "pitside/trader/orders/exact.hpp"

namespace pitside::trader {

Commission commission_for(const OwnFill& fill, const Instrument& instrument) noexcept {
    const FeeRate& fee = fill.maker ? instrument.fees.maker : instrument.fees.taker;
    const auto by_unit = [&](Decimal rate) {
        return amount_of(fill.qty.count, product_of(instrument.lot.exact(), rate));
    };
    if (instrument.kind == InstrumentKind::inverse) {
        const double coins = -instrument.worth(instrument.to_double(fill.price), fill.qty) * approximately(fee.rate);
        const auto most = static_cast<double>(largest_amount.count);
        return {{static_cast<Int128>(std::clamp(coins * feed::units_in_one, -most, most))}, FeeAsset::base};
    }
    const bool in_base = fee.basis == FeeRate::Basis::received && (fill.side == Side::buy) == (fee.rate.mantissa >= 0);
    if (in_base) return {by_unit(fee.rate), FeeAsset::base};
    if (fee.basis == FeeRate::Basis::unit) return {by_unit(fee.rate), FeeAsset::quote};

    const Decimal tick_value =
        product_of(product_of(instrument.tick.exact(), instrument.lot.exact()), instrument.multiplier.exact());
    const feed::Quantity amount =
        amount_of(Int128{fill.price.count} * fill.qty.count, product_of(tick_value, fee.rate));
    return {fee.cap ? std::min(amount, by_unit(*fee.cap)) : amount, FeeAsset::quote};
}

PaperLedger::PaperLedger(std::span<const Instrument> instruments, std::span<const PaperAccount> accounts)
    : instruments_{instruments}, funds_(instruments.size()) {
    for (InstrumentId id = 0; id < instruments.size(); ++id) {
        if (instruments[id].is_contract()) continue;
        const PaperAccount& account = accounts[instruments[id].venue];
        if (account.base_balance) funds(id, Side::sell).total = amount_of(1, *account.base_balance);
        if (account.quote_balance) funds(id, Side::buy).total = amount_of(1, *account.quote_balance);
    }
}

PaperLedger::Funds& PaperLedger::funds(InstrumentId instrument, Side side) noexcept {
    return funds_[instrument][static_cast<std::size_t>(side)];
}

feed::Quantity PaperLedger::cost_of(InstrumentId instrument, Side side, Ticks price, Lots qty) const noexcept {
    const Instrument& terms = instruments_[instrument];
    return side == Side::buy ? quote_amount(Int128{price.count} * qty.count, terms) : base_amount(qty, terms);
}

void PaperLedger::lock(Open& order, Lots left) noexcept {
    Funds& spent = funds(order.instrument, order.side);
    if (!spent.total) return;
    spent.locked -= std::exchange(order.locked, cost_of(order.instrument, order.side, order.price, left));
    spent.locked += order.locked;
}

Reason PaperLedger::admit(const Request& request) {
    const NewOrder& terms = request.terms;
    if (const Funds& spent = funds(terms.instrument, terms.side); spent.total) {
        const auto replaced = orders_.find(request.replaced);
        const feed::Quantity freed = replaced == orders_.end() ? feed::Quantity{} : replaced->second.locked;
        if (cost_of(terms.instrument, terms.side, terms.price, terms.qty) > *spent.total - spent.locked + freed) {
            return Reason::insufficient_funds;
        }
    }
    lock(orders_[request.order] = {terms}, terms.qty);
    return Reason::none;
}

void PaperLedger::book(const Open& order, OwnFill& fill) noexcept {
    const Instrument& instrument = instruments_[order.instrument];
    fill.side = order.side;
    fill.charge(commission_for(fill, instrument), instrument);
    for (const Side side : {Side::buy, Side::sell}) {
        std::optional<feed::Quantity>& total = funds(order.instrument, side).total;
        if (!total) continue;
        const feed::Quantity amount = cost_of(order.instrument, side, fill.price, fill.qty);
        const bool pays_fee = (side == Side::sell) == (fill.commission.asset == FeeAsset::base);
        total = bounded_sum(*total, side == order.side ? -amount : amount);
        if (pays_fee) total = bounded_sum(*total, -fill.commission.amount);
    }
}

Report PaperLedger::settle(Report report) {
    const auto found = orders_.find(report.order);
    if (found == orders_.end() || report.kind > Report::Kind::rejected) return report;
    Open& order = found->second;
    if (report.kind == Report::Kind::fill) book(order, report.fill);
    if (report.qty) order.qty = report.qty;
    const Lots left = report.kind >= Report::Kind::closed ? Lots{} : order.qty - report.filled;
    lock(order, left);
    if (!left) orders_.erase(found);
    return report;
}

}  // namespace pitside::trader

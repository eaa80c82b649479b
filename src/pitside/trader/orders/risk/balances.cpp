#include "pitside/trader/orders/risk/balances.hpp"

#include <algorithm>

#include "pitside/trader/orders/exact.hpp"

namespace pitside::trader {
namespace {

/// If so many reports in a row disagree with us, the last is believed even though they disagree with one another.
constexpr int most_suspect_reports = 5;

void move_funds(Balances::Entry& entry, feed::Quantity change) noexcept {
    if (entry.expected) entry.expected = bounded_sum(*entry.expected, change);
    entry.least = bounded_sum(entry.least, change);
    entry.suspicion.filled_since = true;
}

/// Returns false while it takes another report to tell.
bool compare_total(Balances::Entry& entry, feed::Quantity total) noexcept {
    if (!entry.expected) entry.expected = std::max(total, entry.least);
    const feed::Quantity difference = bounded_sum(total, -*entry.expected);
    const Balances::Entry::Suspicion before = std::exchange(entry.suspicion, {});
    const bool lasts = before.reports > 0 && before.difference == difference && !before.filled_since;
    if (difference == entry.unexplained || lasts || before.reports + 1 == most_suspect_reports) {
        entry.unexplained = difference;
        return true;
    }
    entry.suspicion = {difference, before.reports + 1};
    return false;
}

}  // namespace

Balances::Balances(std::span<const Instrument> instruments, VenueId venue, const OrderStore& orders,
                   const Funding& funding)
    : instruments_{instruments}, orders_{orders}, spent_(instruments.size()), reported_{funding.reported} {
    for (InstrumentId id = 0; id < instruments.size() && instruments[id].tradable; ++id) {
        if (instruments[id].venue != venue || instruments[id].is_contract()) continue;
        auto& spent = spent_[id].emplace();
        for (const Side side : {Side::sell, Side::buy}) {
            const std::string& asset = side == Side::sell ? instruments[id].base : instruments[id].quote;
            Entry* entry = reported_ ? find(asset) : nullptr;
            if (entry == nullptr) entry = &entries_.emplace_back(Entry{asset});
            if (const auto& funds = side == Side::sell ? funding.base : funding.quote) {
                entry->expected = amount_of(1, *funds);
            }
            entry->uses.emplace_back(id, side);
            spent[static_cast<std::size_t>(side)] = static_cast<std::size_t>(entry - entries_.data());
        }
    }
    unsettle();
}

Balances::Entry* Balances::find(std::string_view asset) noexcept {
    const auto found = std::ranges::find(entries_, asset, &Entry::asset);
    return found == entries_.end() ? nullptr : &*found;
}

void Balances::restore(std::string_view asset, feed::Quantity expected) {
    if (Entry* const entry = find(asset)) entry->expected = expected;
}

void Balances::expect_at_least(InstrumentId instrument, feed::Quantity held) noexcept {
    if (!spent_[instrument]) return;
    // Another market may have spent it.
    Entry& base = entries_[(*spent_[instrument])[static_cast<std::size_t>(Side::sell)]];
    if (base.uses.size() == 1) base.least = held;
}

void Balances::add(const OwnFill& fill) noexcept {
    if (!spent_[fill.instrument]) return;
    const Instrument& instrument = instruments_[fill.instrument];
    Entry& base = entries_[(*spent_[fill.instrument])[static_cast<std::size_t>(Side::sell)]];
    Entry& quote = entries_[(*spent_[fill.instrument])[static_cast<std::size_t>(Side::buy)]];
    const Lots bought = fill.side == Side::buy ? fill.qty : -fill.qty;
    move_funds(base, base_amount(bought, instrument));
    move_funds(quote, -quote_amount(Int128{fill.price.count} * bought.count, instrument));

    const Commission& commission = fill.commission;
    Entry* const payer = commission.asset == FeeAsset::base    ? &base
                         : commission.asset == FeeAsset::quote ? &quote
                                                               : find(commission.other.view());
    if (payer != nullptr) move_funds(*payer, -commission.amount);
}

void Balances::check(std::span<const ReportedBalance> report) {
    settled_ = true;
    locks_rose_ = false;
    for (Entry& entry : entries_) {
        const auto found = std::ranges::find(report, entry.asset, &ReportedBalance::asset);
        const AssetBalance balance = found == report.end() ? AssetBalance{} : found->balance;
        if (!compare_total(entry, bounded_sum(balance.free, balance.locked))) settled_ = false;
        const feed::Quantity others = std::max(balance.locked - locked_by_us(entry), feed::Quantity{});
        if (std::exchange(entry.locked_by_others, others) < others) locks_rose_ = true;
    }
}

const Balances::Entry* Balances::spent_by(InstrumentId instrument, Side side) const noexcept {
    if (instrument >= spent_.size() || !spent_[instrument] || !is_known(side)) return nullptr;
    return &entries_[(*spent_[instrument])[static_cast<std::size_t>(side)]];
}

feed::Quantity Balances::locked_by_us(const Entry& entry) const noexcept {
    feed::Quantity locked;
    for (const auto& [id, side] : entry.uses) {
        const Exposure& exposure = orders_.exposure(id);
        locked = bounded_sum(locked, side == Side::buy ? quote_amount(exposure.bid_value, instruments_[id])
                                                       : base_amount(exposure.by_side[static_cast<std::size_t>(side)],
                                                                     instruments_[id]));
    }
    return locked;
}

std::optional<AssetBalance> Balances::balance(const Entry* entry) const noexcept {
    if (entry == nullptr || !entry->expected) return std::nullopt;
    const feed::Quantity total = std::max(bounded_sum(*entry->expected, entry->unexplained), feed::Quantity{});
    const feed::Quantity locked = std::min(total, locked_by_us(*entry) + entry->locked_by_others);
    return AssetBalance{total - locked, locked};
}

feed::Quantity Balances::cost_of(const NewOrder& order, Lots qty) const noexcept {
    const Instrument& instrument = instruments_[order.instrument];
    return order.side == Side::buy ? quote_amount(Int128{order.price.count} * qty.count, instrument)
                                   : base_amount(qty, instrument);
}

Lots Balances::affordable(const NewOrder& order, const OwnOrder* replaced) const noexcept {
    const Entry* const entry = spent_by(order.instrument, order.side);
    const std::optional<AssetBalance> funds = balance(entry);
    if (!funds) return order.qty;
    feed::Quantity free = funds->free;
    if (replaced != nullptr && spent_by(replaced->instrument, replaced->side) == entry) {
        free += std::min(funds->locked, cost_of(*replaced, replaced->left()));
    }
    if (cost_of(order, order.qty) <= free) return order.qty;
    const Int128 lots = free.count / std::max<Int128>(cost_of(order, Lots{1}).count, 1);
    return {static_cast<std::int64_t>(std::min<Int128>(lots, order.qty.count))};
}

}  // namespace pitside::trader

#include "pitside/trader/orders/risk/contract.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace pitside::trader {
namespace {

/// So many reports in a row with one difference are believed, even if there were fills between them.
constexpr int convincing_reports = 4;

constexpr std::size_t payments_remembered = 64;

}  // namespace

void Contract::restore(const Memory& memory) noexcept {
    memory_ = memory;
    counted_until_ = memory.funded_at;
}

void Contract::simulate(std::optional<double> wallet, double maintenance_rate) noexcept {
    cash_ = wallet;
    maintenance_rate_ = maintenance_rate;
    settled_ = true;
}

void Contract::add(const OwnFill& fill) noexcept {
    pay(terms_->worth(terms_->to_double(fill.price), fill.side == Side::buy ? fill.qty : -fill.qty) + fill.fee);
}

void Contract::pay(double amount) noexcept {
    if (cash_) *cash_ -= amount;
    changed_ = true;
}

bool Contract::admit_payment(Timestamp time) {
    if (!memory_ || time <= counted_until_ || std::ranges::count(payments_, time) > 0) return false;
    payments_.insert(std::ranges::upper_bound(payments_, time), time);
    if (payments_.size() > payments_remembered) {
        counted_until_ = payments_.front();
        payments_.erase(payments_.begin());
    }
    memory_->funded_at = payments_.back();
    return true;
}

std::optional<Lots> Contract::compare(Lots reported, Lots ours) noexcept {
    const Lots difference = reported - ours - unexplained();
    const bool quiet = !std::exchange(changed_, false);
    if (std::exchange(suspected_, difference) != difference) suspect_reports_ = 0;
    suspect_reports_ = std::min(suspect_reports_ + 1, convincing_reports);
    last_reported_ = reported;
    // That was word of a close that is booked already.
    if (!difference && suspect_reports_ == convincing_reports) forced.reset();
    settled_ = !difference || !memory_ || suspect_reports_ >= (quiet ? 2 : convincing_reports);
    if (!settled_) return std::nullopt;
    suspected_ = {};
    return difference;
}

void Contract::accept(Lots others, Timestamp now) noexcept {
    if (!memory_) restore({{}, now});
    memory_->unexplained += others;
}

void Contract::take(const AccountPosition& reported, std::optional<double> spare, double mark) noexcept {
    reported_ = reported;
    const double worth = reported.qty && mark > 0 ? terms_->worth(mark, reported.qty) : 0;
    if (worth != 0) maintenance_rate_ = std::min(reported.maintenance_margin / std::abs(worth), 0.5);
    if (reported.qty && reported.liquidation_price > 0) {
        const double at_end = terms_->worth(reported.liquidation_price, reported.qty);
        cash_ = maintenance_rate_ * std::abs(at_end) - at_end;
    } else {
        cash_ = spare && (worth != 0 || !reported.qty) ? std::optional{*spare - worth} : std::nullopt;
    }
}

double Contract::liquidation_price(Lots ours, Lots more, double price) const noexcept {
    const Lots qty = ours + unexplained() + more;
    if (!qty) return 0;
    // What is added to an isolated position brings its own margin.
    if (reported_.mode == MarginMode::isolated) {
        return (qty > Lots{}) == (reported_.qty > Lots{}) ? reported_.liquidation_price : 0;
    }
    if (!cash_) return 0;
    const double sign = terms_->worth(1, qty) > 0 ? 1 : -1;
    const double at_end = (terms_->worth(price, more) - *cash_) / (1 - sign * maintenance_rate_);
    if (at_end * sign > 0) return terms_->price_at(at_end, qty);
    // A worth that is positive cannot fall that far, and one that is negative is beyond it at any price.
    return sign > 0 ? 0 : price;
}

AccountPosition Contract::position(InstrumentId id, Lots ours) const noexcept {
    AccountPosition now = reported_;
    now.instrument = id;
    now.qty = ours + unexplained();
    now.liquidation_price = liquidation_price(ours);
    return now;
}

std::optional<double> Contract::equity(Lots ours, double mark) const noexcept {
    return cash_ ? std::optional{*cash_ + terms_->worth(mark, ours + unexplained())} : std::nullopt;
}

}  // namespace pitside::trader

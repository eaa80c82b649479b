#include "pitside/trader/strategy/built_in/hedged_maker.hpp"

#include <algorithm>
#include <cmath>

namespace pitside::trader {
namespace {

constexpr Duration hedge_retry = std::chrono::milliseconds{250};

InstrumentId first_market(const Desk& desk, bool contract) {
    const auto all = desk.instruments();
    const auto found = std::ranges::find_if(
        all, [&](const Instrument& terms) { return terms.tradable && terms.is_contract() == contract; });
    if (found == all.end())
        throw BadInput{"it needs a spot market and a contract: give each with --market or --venues"};
    return static_cast<InstrumentId>(found - all.begin());
}

}  // namespace

void HedgedMaker::declare(Parameters& parameters) {
    sizing_.declare(parameters);
    parameters.add("hedge", &hedge_name_, "Where to hedge; empty is the first contract");
    parameters.add("edge", &edge_, {-0.1, 0.1},
                   "The least that a quote is better than its hedge, as a share of the price");
}

void HedgedMaker::on_parameters(Desk& desk) {
    const InstrumentId contract = hedge_name_.empty() ? first_market(desk, true) : desk.find_instrument(hedge_name_);
    sizing_.aim(desk, quoter_, first_market(desk, false));
    const Instrument& quoted = desk.instruments()[quoter_.instrument()];
    const Instrument& other = desk.instruments()[contract];
    const bool same_asset = quoted.base.empty() || other.base.empty() || quoted.base == other.base;
    if (quoted.is_contract() || !other.is_contract() || !same_asset) {
        throw BadInput{other.name + " is no contract on what the spot market " + quoted.name + " trades"};
    }
    desk.need(contract_ = contract);
    on_timer(desk, 0);
}

void HedgedMaker::on_book(Desk& desk, const BookView& book) {
    if (book.instrument() == quoter_.instrument() || book.instrument() == contract_) refresh(desk);
}

void HedgedMaker::on_order(Desk& desk, const OwnOrder& order) {
    if (order.id == hedge_ && order.done()) {
        hedge_ = OrderId::none;
        resting_ = !order.filled;
    }
    // After a rejection, only a newer book can give a better price.
    if (order.state != OrderState::rejected) refresh(desk);
}

void HedgedMaker::on_timer(Desk& desk, TimerId timer) {
    desk.start_timer(timer, hedge_retry);
    resting_ = false;
    refresh(desk);
}

void HedgedMaker::refresh(Desk& desk) {
    hedge(desk);
    const BookView& book = desk.book(contract_);
    if (!book.live() || !book.mid() || !desk.connected(contract_)) return quoter_.withdraw(desk);
    if (!desk.book(quoter_.instrument()).live() || !desk.connected(quoter_.instrument())) return;
    quote(desk, Side::buy);
    quote(desk, Side::sell);
}

double HedgedMaker::unhedged(const Desk& desk, double price) const {
    return feed::to_double(desk.position(quoter_.instrument()).held) +
           desk.instruments()[contract_].in_base(desk.position(contract_).qty, price);
}

void HedgedMaker::hedge(Desk& desk) {
    const BookView& book = desk.book(contract_);
    if (hedge_ != OrderId::none || resting_ || !book.live() || !book.mid() || !desk.connected(contract_)) return;
    const Instrument& terms = book.terms();
    const double open = unhedged(desk, *book.mid());
    // Rounding up from three quarters of a lot leaves too little for a hedge back.
    const Lots qty{std::llround(std::abs(open) / terms.in_base(Lots{1}, *book.mid()) - 0.25)};
    if (qty < terms.least_qty(book.bid().price)) return;
    const auto placed = desk.place_market(contract_, open > 0 ? Side::sell : Side::buy, qty);
    if (placed) hedge_ = *placed;
    resting_ = !placed;
}

void HedgedMaker::quote(Desk& desk, Side side) {
    const Instrument& spot = desk.instruments()[quoter_.instrument()];
    const BookView& book = desk.book(contract_);
    const Ticks best = quoter_.best_of_others(desk, side).price;
    if (!best) return quoter_.withdraw(desk, side);
    const double least_hedge = book.terms().in_base(book.terms().least_qty(book.bid().price), *book.mid());
    const Lots size = sizing_.size(spot, best, spot.lots_within(least_hedge));

    // While a quote's worth waits for its hedge, nothing is added to it.
    const double open = unhedged(desk, *book.mid()) * (side == Side::buy ? 1 : -1);
    if (open >= std::max(spot.to_double(size), least_hedge)) return quoter_.withdraw(desk, side);

    const double hedge_price = book.terms().to_double(book.best(side).price);
    const Ticks price = side == Side::buy ? std::min(best, spot.round_down(hedge_price * (1 - edge_)))
                                          : std::max(best, spot.round_up(hedge_price * (1 + edge_)));
    quoter_.quote(desk, side, price, size, sizing_.room(side, desk.position(quoter_.instrument()).qty));
}

}  // namespace pitside::trader

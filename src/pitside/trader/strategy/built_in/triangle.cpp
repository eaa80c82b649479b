#include "pitside/trader/strategy/built_in/triangle.hpp"

#include <algorithm>
#include <cmath>

namespace pitside::trader {
namespace {

enum Leg : InstrumentId { direct, cross, bridge, leg_count };

}  // namespace

void Triangle::declare(Parameters& parameters) {
    parameters.add("size", &size_, {0}, "The most of X in one round; 0 is ten times the least that the legs allow");
    parameters.add("fee", &fee_, {0, 0.5}, "The taker's rate on each leg");
    parameters.add("min_edge", &min_edge_, {0}, "The least gain of a round after fees, as a fraction");
    parameters.add("pause", &pause_, "After a round, so that the books can show it");
}

void Triangle::on_start(Desk& desk) {
    if (desk.instruments().size() >= leg_count && desk.instruments()[bridge].tradable) return;
    throw BadInput{"it needs three markets, such as --market ETHUSD --market ETHBTC --market BTCUSD"};
}

void Triangle::on_book(Desk& desk, const BookView& /*book*/) {
    for (const Side side : {Side::buy, Side::sell}) {
        if (desk.now() >= next_try_) go_round(desk, side);
    }
}

void Triangle::go_round(Desk& desk, Side side) {
    std::array<NewOrder, leg_count> legs;
    std::array<double, leg_count> price{};
    std::array<double, leg_count> shown{};
    std::array<double, leg_count> least{};
    for (const InstrumentId leg : {direct, cross, bridge}) {
        const Side ours = leg == direct ? side : opposite(side);
        const PriceLevel level = desk.book(leg).best(opposite(ours));
        if (!desk.book(leg).live() || !level) return;
        const Instrument& instrument = desk.instruments()[leg];
        legs[leg] = {leg, ours, level.price, {}, TimeInForce::ioc};
        price[leg] = instrument.to_double(level.price);
        shown[leg] = instrument.to_double(level.qty);
        least[leg] = instrument.to_double(instrument.least_qty(level.price));
    }
    const double ratio = price[cross] * price[bridge] / price[direct];
    if ((side == Side::buy ? ratio : 1 / ratio) * std::pow(1 - fee_, 3) - 1 < min_edge_) return;

    const double most = size_ > 0 ? size_ : 10 * std::max({least[direct], least[cross], least[bridge] / price[cross]});
    double qty = std::min({most, shown[direct], shown[cross], shown[bridge] / price[cross]});
    // Each leg moves what the one before it can, in whole lots.
    for (const InstrumentId leg : {cross, direct, bridge}) {
        const Instrument& instrument = desk.instruments()[leg];
        legs[leg].qty = instrument.lots_within(leg == bridge ? qty * price[cross] : qty);
        if (legs[leg].qty < instrument.least_qty(legs[leg].price)) return;
        qty = instrument.to_double(legs[leg].qty);
    }
    std::array<OrderId, leg_count> ids{};
    if (!desk.place(legs, ids)) next_try_ = desk.now() + pause_;
}

}  // namespace pitside::trader

#include "pitside/trader/strategy/built_in/avellaneda_stoikov.hpp"

#include <algorithm>
#include <cmath>

#include "pitside/base/approximate.hpp"

namespace pitside::trader {

AvellanedaStoikov::Prices AvellanedaStoikov::prices(const Model& model) noexcept {
    const double risk = model.gamma * model.sigma * model.sigma * model.tau;
    const double reservation = model.s - model.q * risk;
    const double spread = risk + 2 / model.gamma * std::log1p(model.gamma / model.kappa);
    return {reservation - spread / 2, reservation + spread / 2};
}

void AvellanedaStoikov::declare(Parameters& parameters) {
    sizing_.declare(parameters);
    parameters.add("gamma", &gamma_, {1e-12, 1e12}, "Aversion to risk, for each unit of price");
    parameters.add("kappa", &kappa_, {0}, "How fast fills thin out, for each unit of price; 0 is 1 / half the spread");
    parameters.add("sigma", &sigma_, {0}, "The price's deviation over a second; 0 estimates it");
    parameters.add("eta", &eta_, {0}, "How fast the side that adds to the inventory shrinks");
    parameters.add("horizon", &horizon_, {0.001}, "How far ahead it looks");
    parameters.add("rolling", &rolling_, "If false, the horizon counts down from the start, and quoting ends with it");
    parameters.add("refresh", &refresh_, {0.0001}, "Between looks at the book");
    parameters.add("fill_wait", &fill_wait_, "How long a filled side stays away, unless the other fills too");
    parameters.add("half_life", &half_life_, {0.01}, "Of the estimates of sigma and kappa");
    parameters.add("warm_up", &warm_up_, "How long it watches before its first quote");
}

void AvellanedaStoikov::on_start(Desk& desk) {
    started_ = desk.now();
    on_parameters(desk);
}

void AvellanedaStoikov::on_parameters(Desk& desk) {
    const InstrumentId before = quoter_.instrument();
    sizing_.aim(desk, quoter_);
    if (quoter_.instrument() != before) estimates_ = {};
    desk.start_timer(0, refresh_);
}

void AvellanedaStoikov::on_fill(Desk& desk, const OwnFill& fill) {
    Timestamp& other = waits_until_[static_cast<std::size_t>(opposite(fill.side))];
    const bool round_trip = std::exchange(other, {}) > desk.now();
    if (!round_trip) waits_until_[static_cast<std::size_t>(fill.side)] = desk.now() + fill_wait_;
}

void AvellanedaStoikov::on_timer(Desk& desk, TimerId timer) {
    if (!rolling_ && desk.now() >= started_ + horizon_) return quoter_.withdraw(desk);
    desk.start_timer(timer, refresh_);
    const Ticks bid = quoter_.best_of_others(desk, Side::buy).price;
    const Ticks ask = quoter_.best_of_others(desk, Side::sell).price;
    if (!desk.book(quoter_.instrument()).live() || !bid || ask <= bid) {
        estimates_.mid = 0;
        return quoter_.withdraw(desk);
    }
    const Instrument& instrument = desk.instruments()[quoter_.instrument()];
    observe(desk.now(), instrument.to_double(bid), instrument.to_double(ask));
    if (estimates_.seconds > 0 && desk.now() >= started_ + warm_up_) quote(desk, bid, ask);
}

void AvellanedaStoikov::observe(Timestamp now, double bid, double ask) noexcept {
    const double elapsed = in_seconds(now - std::exchange(estimates_.time, now));
    const double last_mid = std::exchange(estimates_.mid, (bid + ask) / 2);
    if (last_mid == 0) return;
    const double move = estimates_.mid - last_mid;
    const double kept = std::exp2(-elapsed / in_seconds(half_life_));
    estimates_.squared_moves = kept * estimates_.squared_moves + move * move;
    estimates_.half_spreads = kept * estimates_.half_spreads + elapsed * (ask - bid) / 2;
    estimates_.seconds = kept * estimates_.seconds + elapsed;
}

void AvellanedaStoikov::quote(Desk& desk, Ticks best_bid, Ticks best_ask) {
    const Instrument& instrument = desk.instruments()[quoter_.instrument()];
    const Lots position = desk.position(quoter_.instrument()).qty;
    const auto size = static_cast<double>(sizing_.size(instrument, best_bid).count);
    const Model model{
        .s = estimates_.mid,
        .q = static_cast<double>(position.count) / size,
        .gamma = gamma_,
        .sigma = sigma_ > 0 ? sigma_ : std::sqrt(estimates_.squared_moves / estimates_.seconds),
        .kappa = kappa_ > 0 ? kappa_ : estimates_.seconds / estimates_.half_spreads,
        .tau = in_seconds(rolling_ ? horizon_ : started_ + horizon_ - desk.now()),
    };
    const Prices wanted = prices(model);
    // A quote that would take waits at the last price that does not.
    const Ticks bid = std::min(instrument.round_down(wanted.bid), best_ask - Ticks{1});
    const Ticks ask = std::max({instrument.round_up(wanted.ask), best_bid + Ticks{1}, bid + Ticks{1}});

    for (const auto& [side, price] : {std::pair{Side::buy, bid}, {Side::sell, ask}}) {
        const bool adds = side == Side::buy ? model.q > 0 : model.q < 0;
        const Lots qty{std::llround(adds ? size * std::exp(-eta_ * std::abs(model.q)) : size)};
        const bool waits = desk.now() < waits_until_[static_cast<std::size_t>(side)];
        quoter_.quote(desk, side, price, waits ? Lots{} : qty, sizing_.room(side, position));
    }
}

}  // namespace pitside::trader

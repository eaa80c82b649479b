#include "pitside/sandbox/traders/crowd.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pitside/base/approximate.hpp"
#include "pitside/sandbox/perpetuals/contracts.hpp"

namespace pitside::sandbox {
namespace {

constexpr double push_half_life_seconds = 15;

/// The nearest quote's distance, as a fraction of the price, and how much further each next one is.
constexpr double nearest_distance = 0.00002;
constexpr double distance_growth = 1.28;

/// However a scenario drives it, the price stays within these many ticks.
constexpr double least_price = 2;
constexpr double greatest_price = 1e15;

double sign_of(Side side) noexcept { return side == Side::sell ? 1 : -1; }
double step_of(const Market& market) noexcept { return std::max(static_cast<double>(market.price_step.count), 1.0); }
double band_of(const Market& market) noexcept { return market.price_band.count / 1e6; }

}  // namespace

Crowd::Crowd(Desk& desk, Marks& marks, const MarketModel& model, Timestamp now)
    : desk_{desk},
      marks_{marks},
      market_{model.market},
      is_perpetual_{desk.catalog().market(market_)->is_perpetual()},
      maker_{desk.account(maker_account)},
      taker_{desk.account(taker_account)},
      path_{model.path},
      usual_lots_{model.usual_lots},
      random_{path_.seed()},
      stepped_at_{now},
      fair_{path_.at(now)} {
    for (std::size_t index = 0; index < quotes_.size(); ++index) {
        quotes_[index] = {.side = index % 2 == 0 ? Side::buy : Side::sell,
                          .rank = static_cast<int>(index / 2),
                          .id = ClientId{fmt::format("q{}.{}", static_cast<std::uint32_t>(market_), index)}};
    }
    // The lowest leverage has the highest cap.
    for (const AccountId account : {maker_, taker_}) {
        if (is_perpetual_) desk.send(SetMargin{account, market_, std::nullopt, 1});
    }
}

void Crowd::step(Timestamp now, const Phase& given) {
    const Phase phase = is_perpetual_ ? given.for_perpetual() : given;
    const Market& market = *desk_.catalog().market(market_);
    const double seconds = std::clamp(in_seconds(now - stepped_at_), 0.0, 1.0);
    const double before = middle_for(market);
    for (Quote& quote : quotes_) note_fills(quote, {market, phase, before});
    move_price(now, seconds, phase);
    if (market.state != MarketState::trading) return;

    // Those that the price has come close to get out of the way first, so that no quote meets another.
    const Aim aim{market, phase, middle_for(market)};
    std::vector<Quote*> later;
    for (Quote& quote : quotes_) {
        const auto order = desk_.core().order(maker_, quote.id);
        const double distance = order ? distance_of(*order, aim) : 0;
        const double wanted = distance_of(quote.rank, aim);
        if (order && distance < 0.6 * wanted) {
            requote(quote, aim);
        } else if (!order || distance > 1.5 * wanted + step_of(market) || quote.depth != phase.depth ||
                   draw_between(0, 1) < 0.1 * seconds) {
            later.push_back(&quote);
        }
    }
    for (Quote* const quote : later) requote(*quote, aim);
    take(aim, seconds, aim.middle - before);
}

void Crowd::withdraw() {
    desk_.send(CancelAll{maker_, market_});
    for (Quote& quote : quotes_) quote.is_open = false;
    has_joined_ = false;
}

void Crowd::move_price(Timestamp now, double seconds, const Phase& phase) {
    fair_ += phase.volatility * (path_.at(now) - path_.at(std::exchange(stepped_at_, now)));
    fair_ = std::clamp(fair_, std::log(least_price), std::log(greatest_price));
    push_ *= std::exp2(-seconds / push_half_life_seconds);

    const Ticks last = desk_.core().last_price(market_);
    const bool joins = !std::exchange(has_joined_, true) && last && !marks_.given_index(market_);
    if (joins) push_ = std::log(static_cast<double>(last.count)) - fair_;
    if (is_perpetual_) follow_index(phase.perpetuals.premium);
}

void Crowd::follow_index(double premium) {
    premium_ = std::log1p(premium);
    const auto index = marks_.given_index(market_);
    if (!index) return marks_.suggest_index(market_, std::exp(fair_ + push_));
    fair_ = std::log(*index);
    if (twin_ != nullptr) twin_->push_ += std::exchange(push_, 0);
}

void Crowd::note_fills(Quote& quote, const Aim& aim) {
    const auto order = desk_.core().order(maker_, quote.id);
    if (quote.is_open) {
        const auto traded = static_cast<double>(order ? (order->filled - quote.filled).count : 1);
        const double share = traded / (traded + static_cast<double>(order ? order->left.count : 0));
        const double gap = distance_of(quote.rank, aim) - (quote.rank == 0 ? 0 : distance_of(quote.rank - 1, aim));
        push_ += sign_of(quote.side) * share * std::min(gap / aim.middle, 0.02);
    }
    quote.is_open = order.has_value();
    quote.filled = order ? order->filled : Lots{};
}

void Crowd::requote(Quote& quote, const Aim& aim) {
    const double exact = aim.middle + sign_of(quote.side) * distance_of(quote.rank, aim) * draw_between(0.9, 1.1);
    const Ticks price = on_step(exact, aim.market.price_step, quote.side == Side::sell);
    const venue::Core& core = desk_.core();
    const auto centre =
        static_cast<double>((is_perpetual_ ? core.perpetuals().mark(market_)->price : core.last_price(market_)).count);
    const bool is_in_band =
        !aim.market.price_band || centre == 0 || std::abs(exact - centre) + 1 < band_of(aim.market) * centre;

    quote.depth = aim.phase.depth;
    if (price.count <= 0 || !is_in_band || quote.depth == 0) {
        if (std::exchange(quote.is_open, false)) desk_.send(CancelOrder{maker_, quote.id});
        return;
    }
    const Lots size = draw_size(usual_lots_ * quote.depth * (2 + 0.5 * quote.rank), aim);
    if (quote.is_open) return desk_.send(AmendOrder{maker_, quote.id, quote.filled + size, price});
    quote.is_open = true;
    desk_.send(
        PlaceOrder{
            .account = maker_, .market = market_, .id = quote.id, .side = quote.side, .price = price, .qty = size},
        [&quote] { quote.is_open = false; });
}

void Crowd::take(const Aim& aim, double seconds, double trend) {
    const double expected = MarketModel::takers_a_second * aim.phase.activity * seconds;
    for (int left = expected > 0 ? std::poisson_distribution<>{expected}(random_) : 0; left > 0; --left) {
        const Side side = draw_between(0, 1) < chance_to_buy(trend) ? Side::buy : Side::sell;
        desk_.send(PlaceOrder{.account = taker_,
                              .market = market_,
                              .id = ClientId{"take"},
                              .side = side,
                              .type = OrderType::market,
                              .qty = draw_size(usual_lots_ * std::min(aim.phase.depth, 1.0), aim)});
    }
}

double Crowd::distance_of(int rank, const Aim& aim) noexcept {
    const double step = step_of(aim.market);
    return (0.5 + rank) * step + aim.middle * aim.phase.spread * nearest_distance * std::pow(distance_growth, rank);
}

double Crowd::distance_of(const Order& order, const Aim& aim) noexcept {
    return sign_of(order.side) * (static_cast<double>(order.price.count) - aim.middle);
}

/// Under a spot market's price band, it follows the fair price only as fast as trades let it.
double Crowd::middle_for(const Market& market) const {
    const double middle = std::clamp(std::exp(fair_ + push_ + premium_), least_price, greatest_price);
    const auto last = static_cast<double>(desk_.core().last_price(market_).count);
    if (is_perpetual_ || !market.price_band || last == 0) return middle;
    return std::clamp(middle, last * (1 - band_of(market) / 2), last * (1 + band_of(market) / 2));
}

/// Takers go with the trend, and against their position in a perpetual, which thus stays small.
double Crowd::chance_to_buy(double trend) const {
    const Lots position = is_perpetual_ ? net_position(desk_.core(), taker_, market_) : Lots{};
    return (trend > 0 ? 0.7 : 0.3) - std::clamp(static_cast<double>(position.count) / usual_lots_ / 400, -0.25, 0.25);
}

Lots Crowd::draw_size(double mean_lots, const Aim& aim) {
    constexpr double scatter = 0.8;
    const Market& market = aim.market;
    const double unit = std::pow(10.0, -desk_.catalog().asset(market.quote)->decimals);
    const double lot_units = aim.middle * approximately(market.tick) * approximately(market.lot) / unit;

    double lots = mean_lots * std::lognormal_distribution<>{-scatter * scatter / 2, scatter}(random_);
    if (market.max_qty) lots = std::min(lots, static_cast<double>(market.max_qty.count) / 2);
    if (market.max_notional) lots = std::min(lots, static_cast<double>(market.max_notional.count) / lot_units / 2);
    lots = std::max(lots, 1.2 * static_cast<double>(market.min_notional.count) / lot_units);
    return on_step(std::max({lots, static_cast<double>(market.min_qty.count), 1.0}), market.qty_step, true);
}

double Crowd::draw_between(double least, double most) { return std::uniform_real_distribution<>{least, most}(random_); }

}  // namespace pitside::sandbox

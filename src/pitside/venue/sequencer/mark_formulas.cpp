#include "pitside/venue/sequencer/mark_formulas.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pitside::venue {
namespace {

// Binance's figures for USD-M contracts.
constexpr double interest_in_8_hours = 0.0001;
constexpr double interest_clamp = 0.0005;
constexpr double funding_cap_of_maintenance = 0.75;
constexpr double impact_margin = 200;

constexpr std::size_t most_impact_levels = 1000;
constexpr double fine_rate_unit = 1e-8;

double real_of(Decimal value) noexcept { return static_cast<double>(value.mantissa) / std::pow(10.0, value.scale); }
double real_of(FineRate rate) noexcept { return rate.count * fine_rate_unit; }

FineRate fine_rate_of(double fraction) noexcept {
    return {static_cast<std::int32_t>(std::lround(std::clamp(fraction, -1.0, 1.0) / fine_rate_unit))};
}

/// Prices are in ticks, and need not be whole.
class MarkFormulas {
public:
    MarkFormulas(const Core& core, const Market& market) noexcept
        : MarkFormulas{core, market, *core.perpetuals().index(market.id)} {}

    MarkFormulas(const Core& core, const Market& market, const IndexState& state) noexcept
        : core_{core},
          market_{market},
          mark_{*core.perpetuals().mark(market.id)},
          state_{state},
          first_tier_{core.perpetuals().tiers(market.id).front()},
          index_{real_of(state_.price) / real_of(market.tick)} {}

    [[nodiscard]] std::optional<Action> next(Timestamp now) const {
        const Duration timeout = std::chrono::seconds{market_.index_timeout};
        const Timestamp vouched_for = std::min(std::max(state_.time, state_.marked_by_hand), mark_.time);
        const bool is_trading = market_.state == MarketState::trading;
        if (is_trading && state_.premiums != 0 && mark_.next_funding <= now) {
            return SettleFunding{market_.name, {funding_rate().count, 8}, mark_.next_funding};
        }
        if (is_trading && now - state_.time <= timeout) {
            if (const auto mark = new_mark(now)) return *mark;
        }
        if (mark_.price && !mark_.stale && now - vouched_for > timeout) return FlagStaleMark{market_.name};
        return std::nullopt;
    }

    [[nodiscard]] FineRate funding_rate() const noexcept {
        if (state_.premiums == 0) return mark_.funding_rate;
        const double weights = state_.premiums * (state_.premiums + 1.0) / 2;
        const double premium = static_cast<double>(state_.weighted_premiums) * fine_rate_unit / weights;
        const double in_8_hours = premium + std::clamp(interest_in_8_hours - premium, -interest_clamp, interest_clamp);
        const double cap = real_of(funding_cap(first_tier_));
        return fine_rate_of(std::clamp(in_8_hours * market_.funding_interval / (8 * 3600), -cap, cap));
    }

private:
    [[nodiscard]] double maintenance() const noexcept { return first_tier_.maintenance.count * 1e-6; }

    /// Nothing if the index is beyond any price that the market can have.
    [[nodiscard]] std::optional<SetMark> new_mark(Timestamp now) const {
        const BookSample sample{basis(), premium()};
        const auto earlier = mark_.stale ? 0 : std::min(state_.basis.size(), IndexState::basis_samples - 1);
        const double bases = std::accumulate(state_.basis.end() - earlier, state_.basis.end(), real_of(sample.basis),
                                             [](double sum, FineRate each) { return sum + real_of(each); });
        const double to_funding =
            std::chrono::duration<double>{mark_.next_funding - now}.count() / market_.funding_interval;

        const double by_funding = index_ * (1 + real_of(mark_.funding_rate) * std::clamp(to_funding, 0.0, 1.0));
        const double by_basis = index_ * (1 + bases / static_cast<double>(earlier + 1));
        const Ticks last = core_.last_price(market_.id);
        const double traded = last ? static_cast<double>(last.count) : index_;
        const double median = std::clamp(traded, std::min(by_funding, by_basis), std::max(by_funding, by_basis));
        // In a thin book, one account can set both the basis and the last price.
        const double ticks = std::clamp(median, index_ * (1 - maintenance()), index_ * (1 + maintenance()));

        Decimal price = market_.tick;
        if (ticks > static_cast<double>(core_.perpetuals().largest_price(market_.id).count) ||
            __builtin_mul_overflow(price.mantissa, std::max(std::llround(ticks), 1LL), &price.mantissa)) {
            return std::nullopt;
        }
        return SetMark{market_.name, price, state_.price, sample};
    }

    /// Zero unless the book has both sides.
    [[nodiscard]] FineRate basis() const {
        double sum = 0;
        int sides = 0;
        for (const Side side : {Side::buy, Side::sell}) {
            core_.visit_levels(market_.id, side, 1, [&](const Level& best) {
                sum += static_cast<double>(best.price.count);
                ++sides;
            });
        }
        return sides == 2 ? fine_rate_of(sum / 2 / index_ - 1) : FineRate{};
    }

    [[nodiscard]] FineRate premium() const {
        const double above = std::max(impact_price(Side::buy) - index_, 0.0);
        const double below = std::max(index_ - impact_price(Side::sell), 0.0);
        return fine_rate_of((above - below) / index_);
    }

    /// The average price of the impact notional on one side of the book. With less than that there, it is the index.
    [[nodiscard]] double impact_price(Side side) const {
        const double notional =
            impact_margin * first_tier_.max_leverage / (real_of(market_.tick) * real_of(market_.lot));
        double left = notional;
        double lots = 0;
        core_.visit_levels(market_.id, side, most_impact_levels, [&](const Level& level) {
            const auto price = static_cast<double>(level.price.count);
            const double taken = std::min(left, price * static_cast<double>(level.qty.count));
            left -= taken;
            lots += taken / price;
        });
        return left > 0 ? index_ : notional / lots;
    }

    const Core& core_;
    const Market& market_;
    MarkPrice mark_;
    const IndexState& state_;
    const MarginTier& first_tier_;
    double index_;
};

}  // namespace

FineRate funding_cap(const MarginTier& first_tier) noexcept {
    return fine_rate_of(std::min(funding_cap_of_maintenance * first_tier.maintenance.count * 1e-6, 0.1));
}

FineRate expected_funding_rate(const Core& core, MarketId market) {
    return MarkFormulas{core, *core.catalog().market(market)}.funding_rate();
}

std::optional<Action> next_mark_command(const Core& core, MarketId market, Timestamp now) {
    const IndexState* const index = core.perpetuals().index(market);
    if (index == nullptr || index->price.mantissa == 0) return std::nullopt;
    return MarkFormulas{core, *core.catalog().market(market)}.next(now);
}

std::optional<Action> next_mark_command(const Core& core, MarketId market, Timestamp now, Decimal index) {
    IndexState state = *core.perpetuals().index(market);
    state.price = index;
    state.time = now;
    return MarkFormulas{core, *core.catalog().market(market), state}.next(now);
}

}  // namespace pitside::venue

#pragma once

#include <array>
#include <map>
#include <memory_resource>

#include "pitside/model/spot_settlement.hpp"
#include "pitside/model/valuation.hpp"
#include "pitside/venue/core/auction/recent_prices.hpp"
#include "pitside/venue/core/auction/records.hpp"
#include "pitside/venue/core/book/book.hpp"
#include "pitside/venue/core/book/stops.hpp"
#include "pitside/venue/core/clearing/fees.hpp"

namespace pitside::venue::core {

struct Holding;
struct PerpetualMarket;

/// One value for each of an enum's two.
template <class Key, class Value>
struct EachOf {
    std::array<Value, 2> values{};

    [[nodiscard]] Value& operator[](Key key) noexcept { return values[static_cast<std::size_t>(key)]; }
    [[nodiscard]] const Value& operator[](Key key) const noexcept { return values[static_cast<std::size_t>(key)]; }
};

template <class T>
struct Range {
    T least;
    T most;

    [[nodiscard]] bool contains(T value) const noexcept { return least <= value && value <= most; }
};

/// The stops that watch one price.
struct Triggers {
    explicit Triggers(std::pmr::memory_resource& memory)
        : stops{memory}, trails{{Trails{Side::buy, memory}, Trails{Side::sell, memory}}} {}

    [[nodiscard]] bool empty() const noexcept {
        return stops.empty() && trails[Side::buy].empty() && trails[Side::sell].empty();
    }

    Stops stops;
    EachOf<Side, Trails> trails;
};

/// It decides no outcome.
constexpr Units small_units{Int128{1} << 62};

struct alignas(64) MarketRecord {
    MarketRecord(const Market& market, const Valuation& market_valuation, std::pmr::memory_resource& memory)
        : book{memory},
          valuation{market_valuation},
          largest_small_value{static_cast<std::int64_t>(small_units.count / valuation.tick_lot().count)},
          largest_small_qty{static_cast<std::int64_t>(small_units.count / valuation.lot().count)},
          assets{{market.base, market.quote}},
          id{market.id},
          largest_qty{
              static_cast<std::int64_t>(std::min<Int128>(max_lots.count, max_units.count / valuation.lot().count))},
          largest_value{max_units.count / valuation.tick_lot().count},
          awaits_mark{market.is_perpetual()},
          by_last{memory},
          waiting{&memory} {
        configure(market);
    }

    void configure(const Market& market) noexcept {
        settings = market;
        state = awaits_mark && market.state == MarketState::trading ? MarketState::cancel_only : market.state;
        max_open_orders = market.max_open_orders;
        const Int128 unit = valuation.tick_lot().count;
        qty_limits = {market.min_qty, market.max_qty ? market.max_qty : max_lots};
        value_limits = {(market.min_notional.count + unit - 1) / unit,
                        market.max_notional ? market.max_notional.count / unit : max_ticks * max_lots};
        has_entry_rules = market.price_step || market.qty_step || state == MarketState::auction;
        watches_volatility = static_cast<bool>(market.volatility_limit);
        if (!watches_volatility) forget_recent_prices();
        band = {Ticks{}, max_ticks};
        if (state != MarketState::auction) set_last_price(last_price);
    }

    void set_last_price(Ticks price) noexcept {
        last_price = price;
        if (settings.price_band && price && !settings.is_perpetual()) band = around(price, settings.price_band);
    }

    [[nodiscard]] static Range<Ticks> around(Ticks price, Rate fraction) noexcept {
        const Ticks width{share_of(price.count, fraction, 0)};
        return {price - width, price + std::min(width, max_ticks - price)};
    }

    /// The prices that are within `volatility_limit` of the last one, and of each within the window.
    [[nodiscard]] Range<Ticks> calm_prices(Timestamp now) const noexcept {
        if (!last_price) return {Ticks{}, max_ticks};
        const std::int64_t since = RecentPrices::second_of(now) - settings.volatility_window;
        const auto near_extreme = [&](Side side) {
            return around(recent_prices[side].extreme(last_price, since), settings.volatility_limit);
        };
        return {near_extreme(Side::buy).least, near_extreme(Side::sell).most};
    }

    /// Before the last price changes.
    [[gnu::noinline]] void remember_last_price(Timestamp now) {
        const std::int64_t second = RecentPrices::second_of(now);
        for (RecentPrices& prices : recent_prices.values) {
            prices.forget_before(second - settings.volatility_window);
            if (last_price) prices.add({second, last_price});
        }
    }

    void forget_recent_prices() noexcept {
        for (RecentPrices& prices : recent_prices.values) prices.clear();
    }

    /// Its call has ended, and its book is not yet uncrossed. No order enters or leaves meanwhile.
    [[nodiscard]] bool is_uncrossing(Timestamp now) const noexcept {
        const Timestamp end = settings.auction_ends_at;
        return state == MarketState::auction && (auction->has_ended || (end != Timestamp{} && end <= now));
    }

    /// Whether it can be turned into units.
    [[nodiscard]] bool fits(Ticks price, Lots qty) const noexcept {
        return price <= max_ticks && qty <= largest_qty && price * qty <= largest_value;
    }

    /// Whether both are positive, fit, and come to amounts that can be reckoned in 64 bits.
    [[nodiscard]] bool is_small(Ticks price, Lots qty) const noexcept {
        std::int64_t value = 0;
        return price > Ticks{} && qty > Lots{} && qty <= largest_small_qty &&
               !__builtin_mul_overflow(price.count, qty.count, &value) && value <= largest_small_value;
    }

    Book book;

    // What a plain order reads lies in three cache lines.
    alignas(64) Valuation valuation;
    std::int64_t largest_small_value;
    Lots largest_small_qty;
    EachOf<Leg, AssetId> assets;
    MarketId id;
    /// A perpetual that has had no mark takes no order either.
    MarketState state{};
    /// It has steps, or is in a call.
    bool has_entry_rules = false;
    bool watches_volatility = false;
    /// Null for spot.
    PerpetualMarket* perpetual = nullptr;
    /// A price that no stop is waiting for, or zero. It decides no outcome.
    Ticks followed_price;

    // The risk limits, in the form that an order is compared with. Where there is none, they allow everything.
    Range<TickLots> value_limits{};
    Range<Lots> qty_limits;
    Range<Ticks> band;

    std::uint64_t last_book_update = 0;
    std::uint64_t last_trade = 0;
    /// Zero before the first trade.
    Ticks last_price;
    std::uint32_t max_open_orders = 0;
    std::uint32_t open_orders = 0;
    /// Those of the fee account.
    EachOf<Leg, Holding*> fee_holdings;

    Lots largest_qty;
    TickLots largest_value;
    Market settings;
    bool awaits_mark;
    Triggers by_last;
    /// All its stops, oldest first.
    std::pmr::map<Age, OrderRef> waiting;
    std::unique_ptr<Auction> auction;
    EachOf<Side, RecentPrices> recent_prices{{RecentPrices{Side::buy}, RecentPrices{Side::sell}}};
    /// The numbers of the trades that have been busted.
    std::set<std::uint64_t> busted;
};

}  // namespace pitside::venue::core

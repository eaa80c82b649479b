#include "pitside/venue/core/settings.hpp"

#include <array>

#include "pitside/base/text.hpp"
#include "pitside/model/notation.hpp"

namespace pitside::venue::core {
namespace {

bool is_name(std::string_view text, std::size_t capacity) noexcept {
    return !text.empty() && text.size() <= capacity && is_printable(text);
}

/// From zero to `most`.
Result<Int128, Reason> count_of(Decimal amount, Decimal step, Int128 most, Reason malformed) noexcept {
    if (amount.mantissa < 0) return malformed;
    const auto count = count_steps(amount, step);
    if (!count) return count.error() == StepFault::too_large ? Reason::too_large : malformed;
    if (*count > most) return Reason::too_large;
    return *count;
}

bool is_fraction(Rate rate) noexcept { return rate >= Rate{} && rate < whole_rate; }

template <class Limit>
Reason set_limit(Limit& limit, const std::optional<Decimal>& given, Decimal step, Limit most) noexcept {
    if (!given) return Reason::none;
    const auto count = count_of(*given, step, most.count, Reason::bad_limit);
    if (!count) return count.error();
    limit.count = static_cast<decltype(limit.count)>(*count);
    return Reason::none;
}

template <class Limit>
bool is_range(Limit least, Limit most, Limit largest) noexcept {
    return least >= Limit{} && most <= largest && least <= (most ? most : largest);
}

/// A step of one is kept as none.
template <class Step>
Reason set_step(Step& step, const std::optional<Decimal>& given, Decimal least, Step most) noexcept {
    const Reason reason = set_limit(step, given, least, most);
    if (step.count == 1) step = {};
    return reason;
}

/// Once the market has its new state.
Reason change_auctions(Market& market, const MarketSettings& settings, Timestamp now) noexcept {
    const bool is_in_call = market.state == MarketState::auction;
    if (settings.auction_ends_at && settings.auction_ends_in) return Reason::bad_terms;
    if ((settings.auction_ends_at || settings.auction_ends_in) && !is_in_call) return Reason::bad_terms;
    if (!is_in_call || settings.auction_ends_in == 0U) {
        market.auction_ends_at = {};
    } else if (settings.auction_ends_in) {
        market.auction_ends_at = seconds_after(now, *settings.auction_ends_in);
    } else if (settings.auction_ends_at) {
        market.auction_ends_at = *settings.auction_ends_at;
        if (market.auction_ends_at != Timestamp{} && market.auction_ends_at <= now) return Reason::bad_expiry;
    }

    if (settings.volatility_limit) market.volatility_limit = rate_of(*settings.volatility_limit);
    const auto set_seconds = [&](std::uint32_t& seconds, std::optional<std::uint32_t> given, std::uint32_t usual) {
        seconds = given.value_or(seconds == 0 && market.volatility_limit ? usual : seconds);
    };
    set_seconds(market.volatility_window, settings.volatility_window, default_volatility_window);
    set_seconds(market.volatility_call, settings.volatility_call, default_volatility_call);
    return Reason::none;
}

bool are_auctions_sound(const Market& market) noexcept {
    if (market.is_perpetual() && (market.state == MarketState::auction || market.volatility_limit)) return false;
    const std::uint32_t least = market.volatility_limit ? 1 : 0;
    return is_fraction(market.volatility_limit) && market.auction_ends_at >= Timestamp{} &&
           Range<std::uint32_t>{least, longest_volatility_window}.contains(market.volatility_window) &&
           Range<std::uint32_t>{least, longest_interval}.contains(market.volatility_call);
}

}  // namespace

Rate rate_of(Decimal fraction) noexcept {
    const auto count = count_steps(fraction, {1, 6});
    if (!count || *count > whole_rate.count || *count < -whole_rate.count) return whole_rate;
    return {static_cast<std::int32_t>(*count)};
}

bool is_valid(const Why& why) noexcept { return why.empty() || is_name(why.view(), Why::capacity); }

bool is_valid(const Name& name) noexcept { return is_name(name.view(), Name::capacity); }

bool is_valid(const Filters& filters) noexcept {
    constexpr std::uint32_t minutes_in_a_day = 24 * 60;
    const auto is_sound = []<class Field>([[maybe_unused]] const Field& field) {
        if constexpr (std::same_as<Field, Decimal>) return field.mantissa >= 0 && field.scale <= max_decimals;
        return true;
    };
    return std::apply([&](const auto&... fields) { return (is_sound(fields) && ...); }, filters.fields()) &&
           std::max(filters.notional_minutes, filters.band_minutes) <= minutes_in_a_day;
}

bool is_valid(const Symbol& symbol) noexcept {
    return is_name(symbol.view(), Symbol::capacity) && symbol.view().find(' ') == std::string_view::npos;
}

Result<Units, Reason> units_of(Decimal amount, const Asset& asset, Reason malformed) noexcept {
    const auto count = count_of(amount, smallest_unit(asset), max_units.count, malformed);
    if (!count) return count.error();
    return Units{*count};
}

Reason check_contract(const Market& market, const Catalog& catalog) noexcept {
    if (!is_known(market.kind)) return Reason::bad_terms;
    if (market.is_perpetual() && !is_valid(market.base_name)) return Reason::bad_name;
    if (market.is_perpetual() && (market.base != AssetId::none || market.lot.scale > max_decimals))
        return Reason::bad_market;
    if (catalog.asset(market.quote) == nullptr || (!market.is_perpetual() && catalog.asset(market.base) == nullptr)) {
        return Reason::unknown_asset;
    }
    const Decimal tick = market.tick;
    const Decimal lot = market.lot;
    const Asset base = catalog.base_of(market);
    const Asset& quote = *catalog.asset(market.quote);
    if (base.id == quote.id || tick.mantissa <= 0 || lot.mantissa <= 0) return Reason::bad_market;
    if (const auto lot_units = units_of(lot, base, Reason::bad_market); !lot_units) return lot_units.error();
    const auto tick_lot = units_in(tick, lot, quote);
    if (!tick_lot) return tick_lot.error() == StepFault::too_large ? Reason::too_large : Reason::bad_market;
    return *tick_lot > max_units ? Reason::too_large : Reason::none;
}

Result<Tiers, Reason> tiers_of(const AddMarket& command, MarketId market, const Asset& quote) noexcept {
    Tiers tiers;
    bool are_sound = command.kind == MarketKind::perpetual || command.tiers.empty();
    if (command.kind == MarketKind::perpetual && command.tiers.empty()) {
        are_sound = tiers.add({market, {}, default_leverage, default_maintenance});
    }
    for (const TierTerms& terms : command.tiers) {
        const auto up_to = units_of(terms.up_to, quote, Reason::bad_market);
        if (!up_to) return up_to.error();
        are_sound = are_sound && tiers.add({market, *up_to, terms.max_leverage, terms.maintenance});
    }
    if (!are_sound) return Reason::bad_market;
    return tiers;
}

Reason change(Market& market, const MarketSettings& settings, const Asset& quote, Timestamp now) noexcept {
    if (market.is_perpetual() ? settings.is_for_auctions() : settings.is_for_perpetual()) return Reason::bad_terms;
    if (settings.state == MarketState::delisted) return Reason::bad_terms;
    if (settings.liquidation_fee) market.liquidation_fee = rate_of(*settings.liquidation_fee);
    market.funding_interval = settings.funding_interval.value_or(market.funding_interval);
    market.index_timeout = settings.index_timeout.value_or(market.index_timeout);
    if (settings.maker_fee) market.maker_fee = rate_of(*settings.maker_fee);
    if (settings.taker_fee) market.taker_fee = rate_of(*settings.taker_fee);
    if (settings.price_band) market.price_band = rate_of(*settings.price_band);
    market.state = settings.state.value_or(market.state);
    market.max_open_orders = settings.max_open_orders.value_or(market.max_open_orders);
    for (const Reason reason :
         {set_limit(market.min_qty, settings.min_qty, market.lot, max_lots),
          set_limit(market.max_qty, settings.max_qty, market.lot, max_lots),
          set_limit(market.min_notional, settings.min_notional, smallest_unit(quote), max_units),
          set_limit(market.max_notional, settings.max_notional, smallest_unit(quote), max_units),
          set_step(market.price_step, settings.price_step, market.tick, max_ticks),
          set_step(market.qty_step, settings.qty_step, market.lot, max_lots), change_auctions(market, settings, now)}) {
        if (reason != Reason::none) return reason;
    }
    return check_settings(market);
}

Reason change(Account& account, const SetAccount& settings) noexcept {
    if (settings.market_fees && (settings.maker_fee || settings.taker_fee || settings.fee_tier))
        return Reason::bad_terms;
    if (settings.market_fees) {
        account.maker_fee = account.taker_fee = std::nullopt;
        account.fee_tier = {};
    }
    account.fee_tier = settings.fee_tier.value_or(account.fee_tier);
    account.closed = settings.closed.value_or(account.closed);
    if (settings.maker_fee) account.maker_fee = rate_of(*settings.maker_fee);
    if (settings.taker_fee) account.taker_fee = rate_of(*settings.taker_fee);
    account.frozen = settings.frozen.value_or(account.frozen);
    account.max_open_orders = settings.max_open_orders.value_or(account.max_open_orders);
    return check_settings(account);
}

Reason check_settings(const Market& market) noexcept {
    if (!is_fraction(market.taker_fee) || !is_fraction(market.liquidation_fee) || market.maker_fee >= whole_rate ||
        market.maker_fee < -market.taker_fee) {
        return Reason::bad_fee;
    }
    if (!is_known(market.state)) return Reason::bad_terms;
    const Range<std::uint32_t> intervals{1, longest_interval};
    if (market.is_perpetual() && (!market.price_band || !intervals.contains(market.funding_interval) ||
                                  !intervals.contains(market.index_timeout))) {
        return Reason::bad_limit;
    }
    if (!are_auctions_sound(market) || market.price_step < Ticks{} || market.qty_step < Lots{})
        return Reason::bad_limit;
    const bool limits_agree = is_fraction(market.price_band) && is_range(market.min_qty, market.max_qty, max_lots) &&
                              is_range(market.min_notional, market.max_notional, max_units);
    return limits_agree ? Reason::none : Reason::bad_limit;
}

Reason check_settings(const Account& account) noexcept {
    if (!is_known(account.position_mode) || (account.closed && account.id == AccountId::fees)) return Reason::bad_terms;
    if (!account.fee_tier.empty() && !is_valid(account.fee_tier)) return Reason::bad_name;
    return check_rates(account.maker_fee, account.taker_fee);
}

Reason check_rates(std::optional<Rate> maker_fee, std::optional<Rate> taker_fee) noexcept {
    const Rate maker = maker_fee.value_or(Rate{});
    const bool rates_agree = is_fraction(taker_fee.value_or(Rate{})) && maker > -whole_rate && maker < whole_rate;
    return rates_agree ? Reason::none : Reason::bad_fee;
}

}  // namespace pitside::venue::core

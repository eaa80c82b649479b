#include "pitside/protocol/binance/filters.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "pitside/base/text.hpp"
#include "pitside/model/notation.hpp"

namespace pitside::binance {
namespace {

constexpr std::uint32_t most_iceberg_parts = 100;
constexpr std::uint32_t most_trailing_delta = 9999;
constexpr std::string_view venue_prefix = "EXCHANGE_";

/// A filter that is one count.
struct CountFilter {
    std::string_view type;
    std::string_view member;
    std::uint32_t Filters::* limit;
    /// Null for one that is not about what is open.
    std::uint64_t OrderTally::* count = nullptr;
};

constexpr auto count_filters = std::to_array<CountFilter>({
    {"ICEBERG_PARTS", "limit", &Filters::max_iceberg_parts},
    {"MAX_NUM_ORDERS", "maxNumOrders", &Filters::max_orders, &OrderTally::orders},
    {"MAX_NUM_ORDER_LISTS", "maxNumOrderLists", &Filters::max_lists, &OrderTally::lists},
    {"MAX_NUM_ALGO_ORDERS", "maxNumAlgoOrders", &Filters::max_stops, &OrderTally::stops},
    {"MAX_NUM_ICEBERG_ORDERS", "maxNumIcebergOrders", &Filters::max_icebergs, &OrderTally::icebergs},
    {"MAX_NUM_ORDER_AMENDS", "maxNumOrderAmends", &Filters::max_amends},
});

struct RateLimit {
    std::string_view type;
    std::string_view interval;
    int count;
    std::uint32_t Filters::* limit;
};

constexpr auto rate_limits = std::to_array<RateLimit>({
    {"REQUEST_WEIGHT", "MINUTE", 1, &Filters::weight_per_minute},
    {"ORDERS", "SECOND", 10, &Filters::orders_per_10s},
    {"ORDERS", "DAY", 1, &Filters::orders_per_day},
    {"RAW_REQUESTS", "MINUTE", 5, &Filters::requests_per_5m},
});

/// Reads an entry's members, and keeps the first fault. One that is absent is left as it is.
class FilterReader {
public:
    FilterReader(Json entry, Filters& filters) noexcept : entry_{entry}, filters_{filters} {}

    Result<bool> run() && {
        const bool is_known = entry_["rateLimitType"] ? take_rate_limit() : take(entry_["filterType"].text());
        if (!fault_.empty()) return Error{fault_};
        return is_known;
    }

private:
    bool take(std::string_view type) {
        if (type == "PRICE_FILTER") {
            read("minPrice", filters_.min_price).read("maxPrice", filters_.max_price);
        } else if (type == "LOT_SIZE") {
            read("minQty", filters_.min_qty).read("maxQty", filters_.max_qty);
        } else if (type == "MARKET_LOT_SIZE") {
            read("minQty", filters_.min_market_qty).read("maxQty", filters_.max_market_qty);
            read("stepSize", filters_.market_step);
        } else if (type == "NOTIONAL" || type == "MIN_NOTIONAL") {
            filters_.is_min_notional = type == "MIN_NOTIONAL";
            filters_.min_notional_for_market =
                entry_[filters_.is_min_notional ? "applyToMarket" : "applyMinToMarket"] != "false";
            filters_.max_notional_for_market = entry_["applyMaxToMarket"] != "false";
            read("minNotional", filters_.min_notional).read("maxNotional", filters_.max_notional);
            read("notional", filters_.min_notional);
            read("avgPriceMins", filters_.notional_minutes);
        } else if (type == "PERCENT_PRICE") {
            read("multiplierDown", filters_.bid_down).read("multiplierUp", filters_.bid_up);
            read("multiplierDown", filters_.ask_down).read("multiplierUp", filters_.ask_up);
            read("avgPriceMins", filters_.band_minutes);
        } else if (type == "PERCENT_PRICE_BY_SIDE") {
            filters_.is_band_by_side = true;
            read("bidMultiplierDown", filters_.bid_down).read("bidMultiplierUp", filters_.bid_up);
            read("askMultiplierDown", filters_.ask_down).read("askMultiplierUp", filters_.ask_up);
            read("avgPriceMins", filters_.band_minutes);
        } else if (type == "TRAILING_DELTA") {
            read("minTrailingAboveDelta", filters_.min_trailing_above);
            read("maxTrailingAboveDelta", filters_.max_trailing_above);
            read("minTrailingBelowDelta", filters_.min_trailing_below);
            read("maxTrailingBelowDelta", filters_.max_trailing_below);
        } else if (type == "MAX_POSITION") {
            read("maxPosition", filters_.max_position);
        } else {
            return take_count(type.substr(type.starts_with(venue_prefix) ? venue_prefix.size() : 0));
        }
        return true;
    }

    bool take_count(std::string_view type) {
        const auto* const found = std::ranges::find(count_filters, type, &CountFilter::type);
        if (found != count_filters.end())
            read("limit", filters_.*found->limit).read(found->member, filters_.*found->limit);
        return found != count_filters.end();
    }

    bool take_rate_limit() {
        const auto* const found = std::ranges::find_if(rate_limits, [&](const RateLimit& each) {
            return entry_["rateLimitType"] == each.type && entry_["interval"] == each.interval &&
                   entry_["intervalNum"].integer() == each.count;
        });
        if (found != rate_limits.end()) read("limit", filters_.*found->limit);
        return found != rate_limits.end();
    }

    FilterReader& read(std::string_view member, Decimal& amount) {
        constexpr int finest_scale = 18;
        const auto value = entry_[member] ? entry_[member].decimal() : amount;
        if (!value || value->mantissa < 0 || value->scale > finest_scale) return fail(member, "amount");
        amount = *value;
        return *this;
    }

    FilterReader& read(std::string_view member, std::uint32_t& count) {
        const auto value = entry_[member] ? entry_[member].count() : count;
        if (!value) return fail(member, "count");
        count = static_cast<std::uint32_t>(std::min<std::uint64_t>(*value, UINT32_MAX));
        return *this;
    }

    FilterReader& fail(std::string_view member, std::string_view wanted) {
        if (fault_.empty()) fault_ = fmt::format("{} {} is no {}", member, quote(entry_[member].text()), wanted);
        return *this;
    }

    Json entry_;
    Filters& filters_;
    std::string fault_;
};

bool is_set(Decimal bound) noexcept { return bound.mantissa != 0; }

bool is_within(Decimal value, Decimal least, Decimal most) noexcept {
    return !is_less(value, least) && !(is_set(most) && is_less(most, value));
}

/// These two return whether the bound has changed.
bool tighten_least(Decimal& least, Decimal other) noexcept {
    const bool is_tighter = is_less(least, other);
    if (is_tighter) least = other;
    return is_tighter;
}

bool tighten_most(Decimal& most, Decimal other) noexcept {
    const bool is_tighter = is_set(other) && (!is_set(most) || is_less(other, most));
    if (is_tighter) most = other;
    return is_tighter;
}

void tighten_most(std::uint32_t& most, std::uint32_t other) noexcept {
    if (other != 0 && (most == 0 || other < most)) most = other;
}

PaddedDecimal bound_text(Decimal most) { return padded(is_set(most) ? most : shown_for_no_bound); }

JsonWriter& begin_filter(JsonWriter& json, std::string_view type) {
    return json.begin_object().field("filterType", type);
}

void write_band(JsonWriter& json, const Filters& all) {
    if (std::ranges::none_of(std::array{all.bid_down, all.bid_up, all.ask_down, all.ask_up}, is_set)) return;
    const auto is_same = [](Decimal a, Decimal b) { return !is_less(a, b) && !is_less(b, a); };
    if (all.is_band_by_side || !is_same(all.bid_down, all.ask_down) || !is_same(all.bid_up, all.ask_up)) {
        begin_filter(json, "PERCENT_PRICE_BY_SIDE").field("bidMultiplierUp", bound_text(all.bid_up));
        json.field("bidMultiplierDown", padded(all.bid_down)).field("askMultiplierUp", bound_text(all.ask_up));
        json.field("askMultiplierDown", padded(all.ask_down));
    } else {
        begin_filter(json, "PERCENT_PRICE").field("multiplierUp", bound_text(all.bid_up));
        json.field("multiplierDown", padded(all.bid_down));
    }
    json.field("avgPriceMins", all.band_minutes).end_object();
}

void write_notional(JsonWriter& json, const Filters& all) {
    if (all.is_min_notional && !is_set(all.max_notional)) {
        begin_filter(json, "MIN_NOTIONAL").field("minNotional", padded(all.min_notional));
        json.field("applyToMarket", all.min_notional_for_market);
    } else {
        begin_filter(json, "NOTIONAL").field("minNotional", padded(all.min_notional));
        json.field("applyMinToMarket", all.min_notional_for_market).field("maxNotional", bound_text(all.max_notional));
        json.field("applyMaxToMarket", all.max_notional_for_market);
    }
    json.field("avgPriceMins", all.notional_minutes).end_object();
}

void write_counts(JsonWriter& json, const Filters& all, std::string_view prefix) {
    for (const CountFilter& each : count_filters) {
        if (all.*each.limit == 0 || (!prefix.empty() && each.count == nullptr)) continue;
        begin_filter(json, fmt::format("{}{}", prefix, each.type)).field(each.member, all.*each.limit).end_object();
    }
}

bool passes_prices(const PlaceOrder& order, const Listing& listing, const Filters& filters) noexcept {
    return std::ranges::all_of(std::array{order.price, order.stop_price}, [&](Ticks price) {
        return !price || is_within(listing.decimal(price), filters.min_price, filters.max_price);
    });
}

bool passes_lot_size(const PlaceOrder& order, const Listing& listing, const Filters& filters) noexcept {
    return std::ranges::all_of(std::array{order.qty, order.display_qty}, [&](Lots qty) {
        return !qty || is_within(listing.decimal(qty), filters.min_qty, filters.max_qty);
    });
}

bool passes_market_lot_size(const PlaceOrder& order, const Listing& listing, const Filters& filters) noexcept {
    if (order.type != OrderType::market || !order.qty) return true;
    const Decimal qty = listing.decimal(order.qty);
    return is_within(qty, filters.min_market_qty, filters.max_market_qty) &&
           (!is_set(filters.market_step) || count_steps(qty, filters.market_step));
}

bool passes_trailing_delta(const PlaceOrder& order, const Filters& filters) noexcept {
    if (!order.trailing_delta) return true;
    const bool is_above = order.stop_price ? order.trigger == Trigger::at_or_above : order.side == Side::buy;
    const Decimal delta{order.trailing_delta.count / basis_point.count};
    return is_above ? is_within(delta, {filters.min_trailing_above}, {filters.max_trailing_above})
                    : is_within(delta, {filters.min_trailing_below}, {filters.max_trailing_below});
}

bool passes_band(const PlaceOrder& order, const Listing& listing, const Filters& filters, Decimal average) noexcept {
    if (!order.price || !is_set(average)) return true;
    const bool buys = order.side == Side::buy;
    return is_within(listing.decimal(order.price), product_of(average, buys ? filters.bid_down : filters.ask_down),
                     product_of(average, buys ? filters.bid_up : filters.ask_up));
}

bool passes_notional(const PlaceOrder& order, const Listing& listing, const Filters& filters,
                     Decimal average) noexcept {
    const Decimal qty = listing.decimal(order.qty);
    if (order.price)
        return is_within(product_of(listing.decimal(order.price), qty), filters.min_notional, filters.max_notional);
    const Decimal price = order.stop_price ? listing.decimal(order.stop_price) : average;
    const Decimal value =
        order.quote_qty ? Decimal{order.quote_qty.count, listing.quote.decimals} : product_of(price, qty);
    return !is_set(value) || is_within(value, filters.min_notional_for_market ? filters.min_notional : Decimal{},
                                       filters.max_notional_for_market ? filters.max_notional : Decimal{});
}

}  // namespace

Filters with_own_limits(const Listing& listing, const Filters* given) noexcept {
    const Market& market = listing.market;
    Filters all = given != nullptr ? *given : Filters{.min_notional_for_market = true, .max_notional_for_market = true};
    tighten_least(all.min_price, listing.price_step());
    tighten_least(all.min_qty, listing.decimal(std::max({market.min_qty, market.qty_step, Lots{1}})));
    tighten_most(all.max_qty, listing.decimal(market.max_qty));
    if (!is_set(all.min_market_qty) && !is_set(all.max_market_qty) && !is_set(all.market_step)) {
        all.min_market_qty = all.min_qty;
        all.max_market_qty = all.max_qty;
        all.market_step = listing.qty_step();
    }
    all.min_notional_for_market |= tighten_least(all.min_notional, {market.min_notional.count, listing.quote.decimals});
    all.max_notional_for_market |= tighten_most(all.max_notional, {market.max_notional.count, listing.quote.decimals});
    if (market.price_band) {
        constexpr Int128 one = 1'000'000;
        for (Decimal* const down : {&all.bid_down, &all.ask_down})
            tighten_least(*down, {one - market.price_band.count, 6});
        for (Decimal* const up : {&all.bid_up, &all.ask_up}) tighten_most(*up, {one + market.price_band.count, 6});
    }
    tighten_most(all.max_orders, market.max_open_orders);
    tighten_most(all.max_iceberg_parts, most_iceberg_parts);
    for (auto* const least : {&all.min_trailing_above, &all.min_trailing_below}) *least = std::max(*least, 1U);
    for (auto* const most : {&all.max_trailing_above, &all.max_trailing_below})
        tighten_most(*most, most_trailing_delta);
    return all;
}

Result<bool> read_filter(Json entry, Filters& filters) { return FilterReader{entry, filters}.run(); }

void write_market_filters(JsonWriter& json, const Listing& listing, const Filters* filters) {
    const Filters all = with_own_limits(listing, filters);
    json.begin_array();
    begin_filter(json, "PRICE_FILTER").field("minPrice", padded(all.min_price));
    json.field("maxPrice", bound_text(all.max_price)).field("tickSize", padded(listing.price_step())).end_object();
    begin_filter(json, "LOT_SIZE").field("minQty", padded(all.min_qty)).field("maxQty", bound_text(all.max_qty));
    json.field("stepSize", padded(listing.qty_step())).end_object();
    begin_filter(json, "MARKET_LOT_SIZE").field("minQty", padded(all.min_market_qty));
    json.field("maxQty", bound_text(all.max_market_qty)).field("stepSize", padded(all.market_step)).end_object();
    begin_filter(json, "TRAILING_DELTA").field("minTrailingAboveDelta", all.min_trailing_above);
    json.field("maxTrailingAboveDelta", all.max_trailing_above).field("minTrailingBelowDelta", all.min_trailing_below);
    json.field("maxTrailingBelowDelta", all.max_trailing_below).end_object();
    write_band(json, all);
    write_notional(json, all);
    write_counts(json, all, "");
    if (is_set(all.max_position)) {
        begin_filter(json, "MAX_POSITION").field("maxPosition", padded(all.max_position)).end_object();
    }
    json.end_array();
}

void write_venue_filters(JsonWriter& json, const Filters* filters) {
    json.begin_array();
    if (filters != nullptr) write_counts(json, *filters, venue_prefix);
    json.end_array();
}

std::optional<Failure> check_terms(const PlaceOrder& order, const Listing& listing, const Filters& filters,
                                   const AveragePrices& averages) {
    if (!passes_prices(order, listing, filters)) return failures::filter("PRICE_FILTER");
    if (!passes_lot_size(order, listing, filters)) return failures::filter("LOT_SIZE");
    if (filters.max_iceberg_parts != 0 && order.display_qty &&
        Int128{order.display_qty.count} * filters.max_iceberg_parts < order.qty.count) {
        return failures::filter("ICEBERG_PARTS");
    }
    if (!passes_market_lot_size(order, listing, filters)) return failures::filter("MARKET_LOT_SIZE");
    if (!passes_trailing_delta(order, filters)) return failures::filter("TRAILING_DELTA");
    if (!passes_band(order, listing, filters, averages.for_band)) {
        return failures::filter(filters.is_band_by_side ? "PERCENT_PRICE_BY_SIDE" : "PERCENT_PRICE");
    }
    if (!passes_notional(order, listing, filters, averages.for_notional)) {
        return failures::filter(filters.is_min_notional ? "MIN_NOTIONAL" : "NOTIONAL");
    }
    return std::nullopt;
}

bool needs_whole_tally(const OrderTally& added, const Filters& filters) noexcept {
    return std::ranges::any_of(count_filters, [&](const CountFilter& each) {
        return each.count != nullptr && each.count != &OrderTally::orders && added.*each.count != 0 &&
               filters.*each.limit != 0;
    });
}

std::optional<Failure> check_tally(const OrderTally& open, const OrderTally& added, const Filters& filters,
                                   std::string_view prefix) {
    for (const CountFilter& each : count_filters) {
        if (each.count == nullptr || added.*each.count == 0 || filters.*each.limit == 0) continue;
        if (open.*each.count + added.*each.count > filters.*each.limit) {
            return failures::filter(fmt::format("{}{}", prefix, each.type));
        }
    }
    return std::nullopt;
}

}  // namespace pitside::binance

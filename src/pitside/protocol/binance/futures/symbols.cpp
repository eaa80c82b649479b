#include "pitside/protocol/binance/futures/symbols.hpp"

#include <fmt/format.h>

#include "pitside/model/notation.hpp"
#include "pitside/protocol/binance/filters.hpp"
#include "pitside/protocol/binance/futures/account_reports.hpp"
#include "pitside/protocol/binance/futures/terms.hpp"

namespace pitside::binance::futures {
namespace {

/// Binance's, for a contract that is never delivered.
constexpr std::int64_t delivery_date = 4'133'404'800'000;
constexpr Rate whole{1'000'000};

std::string_view contract_status_of(const Market& market, const MarkPrice& mark) noexcept {
    if (market.state == MarketState::delisted) return mark.open_interest ? "SETTLING" : "CLOSE";
    if (market.state != MarketState::trading) return "TRADING_HALT";
    return mark.price ? "TRADING" : "PENDING_TRADING";
}

std::string most_text(Decimal most) { return to_string(most.mantissa != 0 ? most : shown_for_no_bound); }

void write_filters(JsonWriter& json, const Listing& listing, const Filters* filters) {
    const Market& market = listing.market;
    const Filters all = with_own_limits(listing, filters);
    const auto begin = [&](std::string_view type) -> JsonWriter& {
        return json.begin_object().field("filterType", type);
    };
    const auto write_lot_size = [&](std::string_view type, Decimal least, Decimal most, Decimal step) {
        begin(type).field("minQty", to_string(least)).field("maxQty", most_text(most));
        json.field("stepSize", to_string(step.mantissa != 0 ? step : listing.qty_step())).end_object();
    };
    json.begin_array();
    begin("PRICE_FILTER").field("minPrice", to_string(all.min_price)).field("maxPrice", most_text(all.max_price));
    json.field("tickSize", to_string(listing.price_step())).end_object();
    write_lot_size("LOT_SIZE", all.min_qty, all.max_qty, listing.qty_step());
    write_lot_size("MARKET_LOT_SIZE", all.min_market_qty, all.max_market_qty, all.market_step);
    if (all.max_orders != 0) begin("MAX_NUM_ORDERS").field("limit", all.max_orders).end_object();
    if (all.max_stops != 0) begin("MAX_NUM_ALGO_ORDERS").field("limit", all.max_stops).end_object();
    begin("MIN_NOTIONAL").field("notional", to_string(all.min_notional)).end_object();
    begin("PERCENT_PRICE").field("multiplierUp", to_string(whole + market.price_band));
    json.field("multiplierDown", to_string(whole - market.price_band)).field("multiplierDecimal", "6").end_object();
    json.end_array();
}

}  // namespace

void write_symbol(JsonWriter& json, const Listing& listing, const Filters* filters, const MarginTier& first_tier,
                  const MarkPrice& mark) {
    const Market& market = listing.market;
    json.begin_object()
        .field("symbol", listing.symbol())
        .field("pair", listing.symbol())
        .field("contractType", "PERPETUAL")
        .field("deliveryDate", delivery_date)
        .field("onboardDate", 0)
        .field("status", contract_status_of(market, mark))
        .field("maintMarginPercent", to_string(Decimal{first_tier.maintenance.count, 4}))
        .field("requiredMarginPercent", to_string(Decimal{whole.count / first_tier.max_leverage, 4}))
        .field("baseAsset", listing.base.name.view())
        .field("quoteAsset", listing.quote.name.view())
        .field("marginAsset", listing.quote.name.view())
        .field("pricePrecision", market.tick.scale)
        .field("quantityPrecision", market.lot.scale)
        .field("baseAssetPrecision", std::max<int>(listing.base.decimals, PaddedDecimal::usual_decimals))
        .field("quotePrecision", listing.quote.decimals)
        .field("underlyingType", "COIN")
        .field("triggerProtect", to_string(market.price_band))
        .field("liquidationFee", to_string(market.liquidation_fee))
        .field("marketTakeBound", to_string(market.price_band));
    json.key("underlyingSubType").literal("[]");
    write_filters(json.key("filters"), listing, filters);
    for (const auto& [name, words] : {std::pair{"orderTypes", std::span<const std::string_view>{kind_words}},
                                      std::pair{"timeInForce", std::span<const std::string_view>{tif_words}}}) {
        json.key(name).begin_array();
        for (const std::string_view word : words) json.value(word);
        json.end_array();
    }
    json.end_object();
}

void write_brackets(JsonWriter& json, const Listing& listing, std::span<const MarginTier> tiers) {
    json.begin_object().field("symbol", listing.symbol()).key("brackets").begin_array();
    MarginTier below;
    // What the tiers below this one ask less than its rate would.
    Units discount;
    for (int number = 0; const MarginTier& tier : tiers) {
        const Int128 rise = (tier.maintenance - below.maintenance).count;
        discount +=
            Units{below.up_to.count / whole.count * rise + below.up_to.count % whole.count * rise / whole.count};
        json.begin_object().field("bracket", ++number).field("initialLeverage", tier.max_leverage);
        json.key("notionalCap").literal(cap_text(tier.up_to, listing.quote));
        json.key("notionalFloor").literal(to_string(below.up_to, listing.quote));
        json.key("maintMarginRatio").literal(to_string(tier.maintenance));
        json.key("cum").literal(to_string(discount, listing.quote)).end_object();
        below = tier;
    }
    json.end_array().end_object();
}

Result<InlineList<TierTerms, max_tiers>> read_brackets(Json brackets) {
    if (brackets.kind() != Json::Kind::array || brackets.size() == 0 || brackets.size() > max_tiers) {
        return Error{fmt::format("\"brackets\" must be a list of 1 to {}", max_tiers)};
    }
    InlineList<TierTerms, max_tiers> tiers;
    for (const Json bracket : brackets) {
        const auto cap = bracket["notionalCap"].decimal();
        const std::uint64_t leverage = bracket["initialLeverage"].count().value_or(0);
        const auto rate = count_of<Rate>(bracket["maintMarginRatio"].decimal().value_or(Decimal{}), {1, 6});
        if (!cap || cap->mantissa <= 0 || leverage == 0 || leverage > UINT32_MAX || rate < Rate{}) {
            return Error{fmt::format(
                "brackets[{}] needs a notionalCap, an initialLeverage and a maintMarginRatio, each above zero",
                tiers.size())};
        }
        tiers.push_back({*cap, static_cast<std::uint32_t>(leverage), rate});
    }
    return tiers;
}

}  // namespace pitside::binance::futures

#include "pitside/protocol/binance/exchange_info.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pitside/model/named_fields.hpp"
#include "pitside/model/notation.hpp"
#include "pitside/protocol/binance/filters.hpp"
#include "pitside/protocol/binance/futures/symbols.hpp"
#include "pitside/protocol/binance/terms.hpp"

namespace pitside::binance {
namespace {

constexpr int most_decimals = 18;
constexpr Decimal usual_fee{1, 3};
constexpr Decimal usual_futures_maker_fee{2, 4};
constexpr Decimal usual_futures_taker_fee{5, 4};
constexpr Rate whole{1'000'000};

void write_words(JsonWriter& json, std::string_view name, std::span<const std::string_view> words) {
    json.key(name).begin_array();
    for (const std::string_view word : words) json.value(word);
    json.end_array();
}

/// Reads one entry of `symbols`, and keeps its first fault.
class SymbolReader {
public:
    explicit SymbolReader(Json symbol) {
        add.market = name(symbol, "symbol");
        add.base = name(symbol, "baseAsset");
        add.quote = name(symbol, "quoteAsset");
        add.settings.maker_fee = add.settings.taker_fee = usual_fee;
        if (const Json status = symbol["status"]; status && status.text() != "TRADING") {
            add.settings.state =
                status == "BREAK" || status == "CANCEL_ONLY" ? MarketState::cancel_only : MarketState::halted;
        }
        for (const Json filter : symbol["filters"]) take(filter);
        if (add.tick.mantissa <= 0) fail("it needs a PRICE_FILTER with a tickSize above zero");
        if (add.lot.mantissa <= 0) fail("it needs a LOT_SIZE with a stepSize above zero");
        take_limits();
        if (symbol["contractType"]) take_contract(symbol);

        base_decimals = std::max<std::int64_t>(symbol["baseAssetPrecision"].integer().value_or(8), add.lot.scale);
        quote_decimals = std::max<std::int64_t>(
            {symbol["quoteAssetPrecision"].integer().value_or(8), add.tick.scale + add.lot.scale,
             add.settings.min_notional.value_or(Decimal{}).scale, add.settings.max_notional.value_or(Decimal{}).scale});
        if (std::max(base_decimals, quote_decimals) > most_decimals) {
            fail(fmt::format("an asset would need more than {} decimals", most_decimals));
        }
    }

    AddMarket add;
    Filters filters;
    std::int64_t base_decimals = 0;
    std::int64_t quote_decimals = 0;
    std::vector<std::string> unenforced;
    std::string fault;

private:
    void fail(std::string cause) {
        if (fault.empty()) fault = std::move(cause);
    }

    Symbol name(Json symbol, std::string_view member) {
        const Symbol found{symbol[member].text()};
        if (found.empty()) fail(fmt::format("\"{}\" must be a name of 1 to {} bytes", member, Symbol::capacity));
        return found;
    }

    void take(Json filter) {
        const auto is_known = read_filter(filter, filters);
        if (!is_known) return fail(is_known.error().message);
        const Json type = filter["filterType"];
        if (!*is_known) unenforced.emplace_back(type.text());
        if (type == "PRICE_FILTER") add.tick = filter["tickSize"].decimal().value_or(Decimal{});
        if (type == "LOT_SIZE") add.lot = filter["stepSize"].decimal().value_or(Decimal{});
    }

    void take_contract(Json symbol) {
        add.kind = MarketKind::perpetual;
        add.market = Symbol{fmt::format("{}{}", add.market.view(), perpetual_suffix)};
        if (add.market.empty())
            fail(fmt::format("its symbol may have {} bytes", Symbol::capacity - perpetual_suffix.size()));
        MarketSettings& settings = add.settings;
        settings.maker_fee = usual_futures_maker_fee;
        settings.taker_fee = usual_futures_taker_fee;
        settings.liquidation_fee = symbol["liquidationFee"].decimal();
        if (!settings.price_band) settings.price_band = symbol["marketTakeBound"].decimal();
    }

    /// Those of the filters that a market can have as its own limits.
    void take_limits() {
        const auto given = [](Decimal bound) { return bound.mantissa == 0 ? std::nullopt : std::optional{bound}; };
        const auto in_lots = [&](Decimal qty) {
            const auto lots = count_steps(qty, add.lot);
            return lots && *lots < INT64_MAX / 2 ? given(qty) : std::nullopt;
        };
        MarketSettings& settings = add.settings;
        settings.min_qty = in_lots(filters.min_qty);
        settings.max_qty = in_lots(filters.max_qty);
        settings.min_notional = given(filters.min_notional);
        settings.max_notional = given(filters.max_notional);
        if (filters.max_orders != 0) settings.max_open_orders = filters.max_orders;

        // A price band is as wide above as below, around the last trade.
        const auto below = count_steps(filters.bid_down, {1, 6});
        const auto above = count_steps(filters.bid_up, {1, 6});
        if (!filters.is_band_by_side && filters.band_minutes == 0 && below && above && *below > 0 &&
            *below < whole.count && *above - whole.count == whole.count - *below) {
            settings.price_band = Decimal{whole.count - *below, 6};
        }
    }
};

/// It is linear, and never delivered.
bool is_perpetual_contract(Json symbol) noexcept {
    const Json margin = symbol["marginAsset"];
    const bool is_linear = !margin || margin.text() == symbol["quoteAsset"].text();
    return is_linear && symbol["contractType"].text().ends_with("PERPETUAL");
}

void write_tiers(JsonWriter& json, const AddMarket& add) {
    json.key("tiers").begin_array();
    for (const TierTerms& tier : add.tiers) {
        json.begin_object().field("up_to", to_string(tier.up_to)).field("max_leverage", tier.max_leverage);
        json.field("maintenance", to_string(tier.maintenance)).end_object();
    }
    json.end_array();
}

void write_script_line(std::string& script, const SetFilters& set) {
    JsonWriter json{script};
    json.begin_object().field("op", "set_filters");
    if (set.market) json.field("market", set.market->view());
    visit_named_fields(set.filters, [&]<class Value>(std::string_view name, const Value& value) {
        if (value == Value{}) return;
        if constexpr (std::same_as<Value, Decimal>) {
            json.field(name, to_string(value));
        } else {
            json.field(name, value);
        }
    });
    json.end_object();
    script += '\n';
}

}  // namespace

void write_symbol(JsonWriter& json, const Listing& listing, const Filters* filters, bool with_permission_sets) {
    json.field("symbol", listing.symbol())
        .field("status", status_of(listing.market))
        .field("baseAsset", listing.base.name.view())
        .field("baseAssetPrecision", listing.base.decimals)
        .field("quoteAsset", listing.quote.name.view())
        .field("quotePrecision", listing.quote.decimals)
        .field("quoteAssetPrecision", listing.quote.decimals)
        .field("baseCommissionPrecision", listing.base.decimals)
        .field("quoteCommissionPrecision", listing.quote.decimals);
    write_words(json, "orderTypes", kind_words);
    for (const char* const allowed : {"icebergAllowed", "ocoAllowed", "otoAllowed", "quoteOrderQtyMarketAllowed",
                                      "allowTrailingStop", "cancelReplaceAllowed", "amendAllowed"}) {
        json.field(allowed, true);
    }
    json.field("isSpotTradingAllowed", listing.market.state != MarketState::delisted);
    for (const char* const absent : {"opoAllowed", "pegInstructionsAllowed", "isMarginTradingAllowed"}) {
        json.field(absent, false);
    }
    write_market_filters(json.key("filters"), listing, filters);
    json.key("permissions").literal("[]").key("permissionSets").literal(with_permission_sets ? R"([["SPOT"]])" : "[]");
    json.field("defaultSelfTradePreventionMode", word_for(SelfTradeMode{}));
    write_words(json, "allowedSelfTradePreventionModes", stp_words);
}

Result<ExchangeInfo> ExchangeInfo::read(Json answer) {
    const Json body = answer["result"] ? answer["result"] : answer;
    const Json symbols = body.kind() == Json::Kind::array ? body : body["symbols"];
    if (symbols.kind() != Json::Kind::array || symbols.size() == 0) {
        return Error{"it has no \"symbols\"; save the whole answer of /api/v3/exchangeInfo or /fapi/v1/exchangeInfo"};
    }
    std::vector<Json> entries;
    std::ranges::copy(symbols, std::back_inserter(entries));
    auto info = of_symbols(entries);
    // USD-M's rate limits are not the venue's: it has its own.
    if (!info || entries.front()["contractType"]) return info;
    Filters of_venue;
    for (const std::string_view list : {"exchangeFilters", "rateLimits"}) {
        for (const Json entry : body[list]) {
            const auto is_known = read_filter(entry, of_venue);
            if (!is_known) return Error{fmt::format("{}: {}", list, is_known.error().message)};
            if (*is_known) continue;
            info->unenforced[entry["filterType"] ? std::string{entry["filterType"].text()}
                                                 : fmt::format("{} per {} {}", entry["rateLimitType"].text(),
                                                               entry["intervalNum"].text(), entry["interval"].text())];
        }
    }
    if (of_venue != Filters{}) info->filters.push_back({std::nullopt, of_venue});
    return info;
}

Result<ExchangeInfo> ExchangeInfo::of_symbols(std::span<const Json> symbols) {
    ExchangeInfo info;
    std::map<std::string, std::int64_t> decimals;
    for (const Json symbol : symbols) {
        if (symbol["contractType"] && !is_perpetual_contract(symbol)) {
            info.left_out.emplace_back(symbol["symbol"].text());
            continue;
        }
        const SymbolReader reader{symbol};
        if (!reader.fault.empty()) {
            return Error{fmt::format("symbols[{}], {}: {}", info.markets.size() + info.left_out.size(),
                                     quote(symbol["symbol"].text()), reader.fault)};
        }
        const AddMarket& market = info.markets.emplace_back(reader.add);
        info.filters.push_back({market.market, reader.filters});
        for (const auto& [asset, needed] :
             {std::pair{market.base, reader.base_decimals}, std::pair{market.quote, reader.quote_decimals}}) {
            if (market.kind == MarketKind::perpetual && asset != market.quote) continue;
            std::int64_t& known = decimals[std::string{asset.view()}];
            known = std::max(known, needed);
        }
        for (const std::string& filter : reader.unenforced) info.unenforced[filter].emplace_back(market.market.view());
    }
    if (info.markets.empty()) return Error{"it has no spot market and no linear perpetual"};
    for (const auto& [asset, count] : decimals)
        info.assets.push_back({Symbol{asset}, static_cast<std::uint8_t>(count)});
    return info;
}

void ExchangeInfo::add(const ExchangeInfo& other) {
    for (const AddAsset& asset : other.assets) {
        const auto known = std::ranges::find(assets, asset.asset, &AddAsset::asset);
        known == assets.end() ? assets.push_back(asset)
                              : void(known->decimals = std::max(known->decimals, asset.decimals));
    }
    const auto of_venue = other.filters.begin() + std::ssize(other.markets);
    filters.insert(filters.begin() + std::ssize(markets), other.filters.begin(), of_venue);
    filters.insert(filters.end(), of_venue, other.filters.end());
    markets.insert(markets.end(), other.markets.begin(), other.markets.end());
}

bool ExchangeInfo::are_brackets(Json answer) noexcept { return answer["brackets"] || answer.at(0)["brackets"]; }

Status ExchangeInfo::take_brackets(Json answer) {
    std::map<std::string, Json, std::less<>> by_name;
    const auto note = [&](Json entry) {
        by_name.emplace(fmt::format("{}{}", entry["symbol"].text(), perpetual_suffix), entry);
    };
    answer["brackets"] ? note(answer) : void(std::ranges::for_each(answer, note));
    for (AddMarket& market : markets) {
        const auto found = by_name.find(market.market.view());
        if (found == by_name.end() || market.kind != MarketKind::perpetual) continue;
        const auto tiers = futures::read_brackets(found->second["brackets"]);
        if (!tiers) return Error{fmt::format("{}: {}", quote(found->second["symbol"].text()), tiers.error().message)};
        market.tiers = *tiers;
    }
    return {};
}

std::string ExchangeInfo::to_script() const {
    std::string script;
    for (const AddAsset& add : assets) {
        JsonWriter json{script};
        json.begin_object().field("op", "asset").field("asset", add.asset.view()).field("decimals", add.decimals);
        json.end_object();
        script += '\n';
    }
    for (std::size_t index = 0; const AddMarket& add : markets) {
        const Filters& own = filters[index++].filters;
        JsonWriter json{script};
        const auto amount = [&](std::string_view name, const std::optional<Decimal>& value) {
            if (value) json.field(name, to_string(*value));
        };
        const MarketSettings& settings = add.settings;
        json.begin_object().field("op", "market").field("market", add.market.view());
        json.field("base", add.base.view()).field("quote", add.quote.view());
        amount("tick", add.tick);
        amount("lot", add.lot);
        amount("maker_fee", settings.maker_fee);
        amount("taker_fee", settings.taker_fee);
        amount("min_qty", settings.min_qty);
        amount("max_qty", settings.max_qty);
        // A market's own limits hold for market orders too.
        if (own.min_notional_for_market) amount("min_notional", settings.min_notional);
        if (own.max_notional_for_market) amount("max_notional", settings.max_notional);
        amount("price_band", settings.price_band);
        amount("liquidation_fee", settings.liquidation_fee);
        if (add.kind != MarketKind::spot) json.field("kind", to_string(add.kind));
        if (!add.tiers.empty()) write_tiers(json, add);
        if (settings.max_open_orders) json.field("max_open_orders", *settings.max_open_orders);
        if (settings.state) json.field("status", to_string(*settings.state));
        json.end_object();
        script += '\n';
    }
    for (const SetFilters& set : filters) write_script_line(script, set);
    return script;
}

}  // namespace pitside::binance

#include "pitside/venue/gateway/binance/methods/reading.hpp"

#include <set>

#include "pitside/protocol/binance/exchange_info.hpp"
#include "pitside/protocol/binance/interval.hpp"

namespace pitside::venue::binance_gateway {
namespace {

/// The shard that has the market of this symbol, if any has.
ShardState& shard_with(Call& call, std::string_view symbol) noexcept {
    return call.dialect().is_futures ? call.shard_state() : call.shards.of(symbol);
}

std::vector<PlacedMarket> all_markets(Call& call) {
    std::vector<PlacedMarket> markets;
    const bool is_futures = call.dialect().is_futures;
    for (ShardState& shard_state : call.shards) {
        const Catalog& catalog = shard_state.core().catalog();
        for (const auto& [id, market] : catalog.markets()) {
            const std::string_view symbol = binance::symbol_of(market);
            if (market.is_perpetual() != is_futures || &shard_with(call, symbol) != &shard_state) continue;
            if (!is_futures || binance::market_of(catalog, symbol, true) == &market)
                markets.push_back({&shard_state, id});
        }
    }
    return markets;
}

std::vector<PlacedMarket> read_named_markets(Call& call) {
    Parameters& parameters = call.parameters;
    const auto symbol = parameters.text("symbol");
    const auto symbols = parameters.list("symbols");
    if (symbol && symbols) parameters.refuse(failures::bad_combination());
    if (!symbol && !symbols) return all_markets(call);

    const std::vector<std::string> names = symbol ? std::vector{std::string{*symbol}} : *symbols;
    std::vector<PlacedMarket> markets;
    for (const std::string& name : names) {
        ShardState& shard_state = shard_with(call, name);
        const Market* const market = find_market(shard_state.core().catalog(), parameters, name);
        if (market != nullptr) markets.push_back({&shard_state, market->id});
    }
    if (std::set(names.begin(), names.end()).size() != names.size()) {
        parameters.refuse({-1151, "Symbol is present multiple times in the list."});
    }
    return markets;
}

Period read_within(Parameters& parameters, Duration longest, Failure otherwise) {
    const Period period = Period::read(parameters);
    if (period.from && period.to && *period.to - *period.from > longest + std::chrono::milliseconds{1}) {
        parameters.refuse(std::move(otherwise));
    }
    return period;
}

}  // namespace

std::vector<PlacedMarket> read_markets(Call& call) {
    Parameters& parameters = call.parameters;
    const auto status = parameters.choice("symbolStatus", binance::status_words, -1122, "Invalid symbolStatus.");
    std::vector<PlacedMarket> markets = read_named_markets(call);
    std::erase_if(markets, [&](const PlacedMarket& market) {
        return status && binance::status_words[*status] != binance::status_of(market.listing().market);
    });
    if (markets.empty() && parameters.has("symbol")) {
        parameters.refuse({-1220, "The symbol's status does not match the requested symbolStatus."});
    }
    return markets;
}

std::vector<PlacedMarket> read_live_markets(Call& call) {
    std::vector<PlacedMarket> markets = read_markets(call);
    std::erase_if(markets, [&](const PlacedMarket& market) {
        if (market.shard_state->shard.is_up()) return false;
        if (call.parameters.has("symbols")) call.parameters.refuse(market.shard_state->outage());
        return true;
    });
    return markets;
}

const Market* find_market(const Catalog& catalog, Parameters& parameters, std::string_view symbol) {
    if (const Market* const market = binance::market_of(catalog, symbol, parameters.dialect.is_futures)) return market;
    const bool is_legal = symbol.size() <= 20 &&
                          symbol.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.") == std::string_view::npos;
    parameters.refuse(is_legal || parameters.dialect.is_futures ? Failure{-1121, "Invalid symbol."}
                                                                : failures::illegal("symbol", "^[A-Z0-9-_.]{1,20}$"));
    return nullptr;
}

std::optional<Listing> read_listing(Call& call, std::string_view name) {
    Parameters& parameters = call.parameters;
    const Catalog& catalog = call.core().catalog();
    const auto symbol = parameters.text(parameters.required(name));
    const Market* const market = symbol ? find_market(catalog, parameters, *symbol) : nullptr;
    if (market != nullptr) return Listing::of(catalog, market->id);
    call.fail(*parameters.fault());
    return std::nullopt;
}

MarketId read_optional_market(Call& call) {
    const auto symbol = call.parameters.text("symbol");
    const Market* const market = symbol ? find_market(call.core().catalog(), call.parameters, *symbol) : nullptr;
    return market == nullptr ? MarketId::none : market->id;
}

Duration read_zone(Parameters& parameters) {
    const auto zone = binance::parse_zone(parameters.text("timeZone").value_or("0"));
    if (!zone) parameters.refuse(failures::invalid("timeZone"));
    return zone.value_or(Duration{});
}

Period Period::read(Parameters& parameters) {
    Period period{parameters.time("startTime"), parameters.time("endTime")};
    if (period.to) period.to = std::chrono::floor<std::chrono::milliseconds>(*period.to) + std::chrono::milliseconds{1};
    if (period.from && period.to && *period.from >= *period.to) {
        parameters.refuse({-1023, "Start time is greater than end time."});
    }
    return period;
}

Period Period::read_day(Parameters& parameters) {
    return read_within(parameters, std::chrono::days{1}, {-1127, "More than 24 hours between startTime and endTime."});
}

Period Period::read_week(Parameters& parameters) {
    return read_within(parameters, std::chrono::weeks{1}, {-4165, "Maximum time interval is 7 days."});
}

Paging Period::paging(bool newest_first, std::size_t limit) const noexcept {
    return {{from.value_or(Timestamp{})}, {to.value_or(Timestamp{})}, newest_first, static_cast<std::uint32_t>(limit)};
}

}  // namespace pitside::venue::binance_gateway

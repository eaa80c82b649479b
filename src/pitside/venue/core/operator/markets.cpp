#include "pitside/model/notation.hpp"
#include "pitside/venue/core/admin.hpp"
#include "pitside/venue/core/auction/call.hpp"
#include "pitside/venue/core/clearing/perpetual/commands.hpp"
#include "pitside/venue/core/clearing/perpetual/margin.hpp"
#include "pitside/venue/core/clearing/perpetual/watch.hpp"
#include "pitside/venue/core/orders/mass_cancel.hpp"
#include "pitside/venue/core/settings.hpp"

// A market's life, from its listing to its delisting.

namespace pitside::venue::core {
namespace {

/// With its assets and steps checked, and before its settings.
Result<Market, Reason> new_market(const Shard& shard, const AddMarket& command) noexcept {
    const bool is_perpetual = command.kind == MarketKind::perpetual;
    const Asset* const base = is_perpetual ? nullptr : find_asset(shard, command.base);
    const Asset* const quote = find_asset(shard, command.quote);
    if (quote == nullptr || (base == nullptr && !is_perpetual)) return Reason::unknown_asset;
    Market market{.id = shard.markets.next_id(),
                  .name = command.market,
                  .base = is_perpetual ? AssetId::none : base->id,
                  .quote = quote->id,
                  .tick = command.tick,
                  .lot = command.lot,
                  .kind = command.kind};
    if (is_perpetual) {
        market.base_name = command.base;
        market.price_band = default_price_band;
        market.liquidation_fee = default_liquidation_fee;
        market.funding_interval = default_funding_interval;
        market.index_timeout = default_index_timeout;
    }
    if (const Reason reason = check_contract(market, shard.catalog); reason != Reason::none) return reason;
    return market;
}

/// The last mark of a market, after which no node makes another.
void set_settlement_price(Shard& shard, PerpetualMarket& market, Ticks price) {
    set_mark(market, price);
    market.mark.time = shard.now;
    market.mark.stale = true;
    market.mark.next_funding = {};
    shard.log.emit(MarkChanged{describe(market)});
    // A pool that this makes due is liquidated at the next mark of another of its markets.
    list_due_pools(shard.perpetuals, market);
    shard.perpetuals.due.clear();
}

}  // namespace

Reason carry_out(Shard& shard, const AddMarket& command) {
    if (!is_valid(command.market)) return Reason::bad_name;
    auto market = new_market(shard, command);
    if (!market) return market.error();
    const Asset& quote = *shard.catalog.asset(market->quote);
    if (const Reason reason = change(*market, command.settings, quote, shard.now); reason != Reason::none)
        return reason;
    const auto tiers = tiers_of(command, market->id, quote);
    if (!tiers) return tiers.error();
    if (shard.catalog.market(command.market.view()) != nullptr) return Reason::duplicate_name;
    if (shard.markets.size() >= shard.capacity.markets) return Reason::at_capacity;

    MarketRecord& record = shard.add_market(*market);
    change_market(shard, record, *market);
    if (record.perpetual != nullptr) record.perpetual->tiers = *tiers;
    for (const MarginTier& tier : tiers->all()) shard.log.emit(TierAdded{tier});
    return Reason::none;
}

Reason carry_out(Shard& shard, const SetMarket& command) {
    MarketRecord* const record = find_market(shard, command.market);
    if (record == nullptr) return Reason::unknown_market;
    if (record->state == MarketState::delisted) return Reason::delisted;
    if (record->is_uncrossing(shard.now)) return Reason::uncrossing;
    Market market = record->settings;
    const Reason reason = change(market, command.settings, *shard.catalog.asset(market.quote), shard.now);
    if (reason != Reason::none) return reason;

    change_market(shard, *record, market);
    return Reason::none;
}

Reason carry_out(Shard& shard, const SetFilters& command) {
    const Market* const market =
        command.market && is_valid(*command.market) ? shard.catalog.market(command.market->view()) : nullptr;
    if (command.market && market == nullptr) return Reason::unknown_market;
    if (!is_valid(command.filters)) return Reason::bad_limit;
    const MarketId id = market == nullptr ? MarketId::none : market->id;
    shard.filters[id] = command.filters;
    if (command.filters == Filters{}) shard.filters.erase(id);
    return Reason::none;
}

Reason carry_out(Shard& shard, const CancelMarket& command) {
    MarketRecord* const record = find_market(shard, command.market);
    if (record == nullptr) return Reason::unknown_market;
    cancel_orders(shard, *record);
    return Reason::none;
}

Reason carry_out(Shard& shard, const Delist& command) {
    MarketRecord* const record = find_market(shard, command.market);
    if (record == nullptr) return Reason::unknown_market;
    if (record->state == MarketState::delisted) return Reason::delisted;
    if (record->is_uncrossing(shard.now)) return Reason::uncrossing;
    PerpetualMarket* const perpetual = record->perpetual;
    if (perpetual == nullptr && command.price) return Reason::bad_terms;
    const Ticks price = ticks_of(command.price.value_or(Decimal{}), record->settings);
    if (perpetual != nullptr && price <= Ticks{}) return Reason::bad_price;
    if (perpetual != nullptr && price.count > perpetual->largest) return Reason::too_large;

    Market market = record->settings;
    market.state = MarketState::delisted;
    market.auction_ends_at = {};
    change_market(shard, *record, market);
    if (perpetual != nullptr) set_settlement_price(shard, *perpetual, price);
    cancel_orders(shard, *record);
    return Reason::none;
}

}  // namespace pitside::venue::core

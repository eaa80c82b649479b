#include "pitside/venue/core/shard.hpp"

namespace pitside::venue::core {

Shard::Shard(ShardId shard_number, std::uint64_t table_seed)
    : hasher{table_seed}, orders{shard_number, hasher, memory}, number{shard_number} {
    add_account({.id = AccountId::fees, .name = Name{"fees"}});
}

AccountRecord& Shard::add_account(const Account& settings) {
    PITSIDE_INVARIANT(settings.id == ledger.accounts.next_id());
    catalog.put(settings);
    return ledger.accounts.add(settings);
}

void Shard::configure(AccountRecord& account, const Account& settings) {
    account.tier = settings.fee_tier.empty() ? nullptr : &ledger.fee_tiers.find(settings.fee_tier.view())->second;
    account.configure(settings);
    catalog.put(settings);
}

MarketRecord& Shard::add_market(const Market& settings) {
    PITSIDE_INVARIANT(settings.id == markets.next_id());
    catalog.put(settings);
    MarketRecord& market =
        markets.add(settings, Valuation{settings, catalog.base_of(settings), *catalog.asset(settings.quote)}, memory);
    auto& holdings = ledger.accounts.find(AccountId::fees)->holdings;
    market.fee_holdings = {{&holdings[settings.base], &holdings[settings.quote]}};
    if (settings.is_perpetual()) perpetuals.add_market(market);
    return market;
}

bool Shard::has_room_for(AssetId asset, Units amount) {
    const auto futures = perpetuals.assets.find(asset);
    const Units brought_in = futures == perpetuals.assets.end() ? Units{} : futures->second.brought_in;
    return ledger.supply[asset] + at_least_zero(brought_in) + amount <= max_units;
}

OrderRef Shard::find_order(Tag tag, AccountId account, const ClientId& id) const noexcept {
    return orders.by_id.find(tag, [&](OrderRef ref) { return is_named(orders[ref], account, id); });
}

Order describe(const Shard& shard, const OrderRecord& order) noexcept {
    const AccountMarket& owner = shard.owner_of(order);
    const RareTerms& rare = shard.orders.rare_of(order);
    return {.account = owner.account_id,
            .market = owner.market_id,
            .number = order.number,
            .id = copy_of(order.id),
            .side = order.side,
            .type = order.flags.type(),
            .tif = order.flags.tif(),
            .stp = order.flags.stp(),
            .post_only = order.flags.post_only(),
            .waiting = order.is_waiting(),
            .pending = rare.pending,
            .trigger = rare.trigger,
            .price = order.is_market() ? Ticks{} : order.price,
            .qty = rare.quote_qty ? Lots{} : order.qty,
            .left = order.left,
            .created = order.created,
            .updated = order.updated,
            .filled = order.qty - order.left - rare.decremented,
            .quote_filled = order.quote_filled,
            .quote_qty = rare.quote_qty,
            .display_qty = rare.display_qty,
            .stop_price = rare.stop_price,
            .trailing_delta = rare.trailing_delta,
            .position_side = rare.position_side,
            .reduce_only = rare.reduce_only,
            .close_position = rare.close_position,
            .trigger_by = rare.trigger_by,
            .expires_at = rare.expires_at,
            .other_leg = rare.other_leg,
            .pair_id = copy_of(rare.pair_id),
            .strategy_type = rare.strategy_type,
            .strategy_id = rare.strategy_id,
            .working_order = rare.working_order};
}

}  // namespace pitside::venue::core

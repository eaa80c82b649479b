#include <algorithm>

#include "pitside/venue/core/admin.hpp"
#include "pitside/venue/core/orders/mass_cancel.hpp"
#include "pitside/venue/core/settings.hpp"

// An account's settings, and what it pays.

namespace pitside::venue::core {
namespace {

bool holds_nothing(const Shard& shard, const AccountRecord& account) noexcept {
    bool is_empty = account.open_orders == 0 && std::ranges::none_of(account.holdings, [](const auto& entry) {
                        return entry.second.free || entry.second.locked;
                    });
    shard.perpetuals.visit_wallets(account.settings.id, [&](const WalletRecord& wallet) {
        is_empty = is_empty && !wallet.balance && std::ranges::none_of(wallet.markets, &MarginAccount::has_position);
    });
    return is_empty;
}

Result<FeeRule, Reason> rule_of(const Shard& shard, const SetFees& command) noexcept {
    if (command.tier.empty() == command.account.empty() || (command.tier.empty() && !command.market))
        return Reason::bad_terms;
    const AccountRecord* const account = find_account(shard, command.account);
    if (command.tier.empty() && account == nullptr) return Reason::unknown_account;
    const MarketRecord* const market = command.market ? find_market(shard, *command.market) : nullptr;
    if (command.market && market == nullptr) return Reason::unknown_market;

    FeeRule rule{command.tier, account == nullptr ? AccountId::none : account->settings.id,
                 market == nullptr ? MarketId::none : market->id};
    if (command.maker_fee) rule.maker_fee = rate_of(*command.maker_fee);
    if (command.taker_fee) rule.taker_fee = rate_of(*command.taker_fee);
    return rule;
}

}  // namespace

Reason put_fee_rule(Shard& shard, const FeeRule& rule) {
    AccountRecord* const account = shard.ledger.accounts.find(rule.account);
    if (account == nullptr && !is_valid(rule.tier)) return Reason::bad_name;
    if (const Reason reason = check_rates(rule.maker_fee, rule.taker_fee); reason != Reason::none) return reason;

    auto& tiers = shard.ledger.fee_tiers;
    if (account == nullptr && !tiers.contains(rule.tier.view())) {
        if (tiers.size() >= max_fee_tiers) return Reason::at_capacity;
        tiers.emplace(rule.tier.view(), FeeSchedule{{MarketId::none, {rule.tier}}});
    }
    FeeSchedule& schedule = account == nullptr ? tiers.find(rule.tier.view())->second : account->fees;
    if (!rule.maker_fee && !rule.taker_fee && rule.market != MarketId::none) {
        schedule.erase(rule.market);
    } else if (schedule.contains(rule.market) || schedule.size() - schedule.count(MarketId::none) < max_fee_rules) {
        schedule[rule.market] = rule;
    } else {
        return Reason::at_capacity;
    }
    if (account != nullptr) account->configure(account->settings);
    return Reason::none;
}

Reason carry_out(Shard& shard, const SetFees& command) {
    const auto rule = rule_of(shard, command);
    if (!rule) return rule.error();
    const Reason reason = put_fee_rule(shard, *rule);
    if (reason == Reason::none) shard.log.emit(FeesChanged{*rule});
    return reason;
}

Reason carry_out(Shard& shard, const SetAccount& command) {
    AccountRecord* const record = find_account(shard, command.account);
    if (record == nullptr) return Reason::unknown_account;
    Account account = record->settings;
    if (const Reason reason = change(account, command); reason != Reason::none) return reason;
    if (!account.fee_tier.empty() && !shard.ledger.fee_tiers.contains(account.fee_tier.view()))
        return Reason::unknown_tier;
    const bool closes = command.closed.value_or(false);
    if (closes && !holds_nothing(shard, *record)) return Reason::in_use;

    if (command.max_open_notional) {
        const Asset* const asset = find_asset(shard, command.asset);
        if (asset == nullptr) return Reason::unknown_asset;
        const auto cap = units_of(*command.max_open_notional, *asset, Reason::bad_limit);
        if (!cap) return cap.error();
        record->holdings[asset->id].max_open_notional = *cap;
    }
    if (command.market_fees) {
        for (const auto& [market, rule] : std::exchange(record->fees, {}))
            shard.log.emit(FeesChanged{{.account = account.id, .market = market}});
    }
    shard.configure(*record, account);
    shard.log.emit(AccountChanged{account});
    if (account.frozen) cancel_orders(shard, *record, Halted::too);
    if (closes) revoke_keys(shard, [&](const Key& key) { return key.account == account.id; });
    return Reason::none;
}

}  // namespace pitside::venue::core

#include "pitside/venue/core/clearing/perpetual/commands.hpp"
#include "pitside/venue/core/clearing/perpetual/margin.hpp"
#include "pitside/venue/core/clearing/perpetual/settlement.hpp"

namespace pitside::venue::core {
namespace {

Reason check_amount(Units amount) noexcept {
    if (amount <= Units{}) return Reason::bad_amount;
    return amount > max_units ? Reason::too_large : Reason::none;
}

Result<MarginAccount*, Reason> margin_account(Shard& shard, AccountId account, MarketId market_id) {
    MarketRecord* const market = shard.markets.find(market_id);
    if (market == nullptr) return Reason::unknown_market;
    if (market->perpetual == nullptr) return Reason::bad_terms;
    const AccountRecord* const record = shard.ledger.accounts.find(account);
    if (record == nullptr) return Reason::unknown_account;
    if (record->settings.frozen) return Reason::account_frozen;
    const AccountMarketRef ref = shard.ledger.find_or_add(account, *market);
    return &shard.perpetuals.account(ref, shard.ledger[ref]);
}

bool is_in_use(const Shard& shard, const MarginAccount& account) noexcept {
    return account.has_position() || !shard.ledger[account.orders].orders.empty();
}

Reason change_leverage(MarginAccount& account, std::uint32_t leverage) noexcept {
    const Tiers& tiers = account.market->tiers;
    if (leverage == 0 || leverage > tiers.max_leverage()) return Reason::bad_limit;
    if (exposure_of(account.positions[0]) + exposure_of(account.positions[1]) > tiers.cap(leverage)) {
        return Reason::leverage_cap;
    }
    const std::uint32_t before = account.leverage;
    if (leverage < before && account.is_isolated() && account.has_position()) return Reason::in_use;
    account.set_leverage(leverage);
    if (leverage >= before || value_of(*account.wallet).available >= Units{}) return Reason::none;
    account.set_leverage(before);
    return Reason::insufficient_margin;
}

/// What could leave an isolated position's margin.
Units spare_margin(const PositionRecord& position) noexcept {
    return position.margin - at_least_zero(-unrealised_profit(position)) - position.reserves -
           initial_margin(*position.owner, value_at_mark(position));
}

/// From the spot balance, or with a negative amount to it.
void transfer(Shard& shard, WalletRecord& wallet, Wallet other, Units amount) {
    AccountRecord& account = *wallet.account;
    SettlementAsset& asset = *wallet.asset;
    const AccountId id = account.settings.id;
    Holding& holding = account.holdings[asset.id];
    holding.free -= amount;
    shard.ledger.supply[asset.id] -= amount;
    asset.brought_in += amount;
    (other == Wallet::insurance ? asset.insurance : wallet.balance) += amount;

    shard.log.add(Posting{.account = id, .asset = asset.id, .kind = PostingKind::transfer, .amount = -amount});
    shard.log.add(Posting{.account = other == Wallet::insurance ? AccountId::fees : id,
                          .asset = asset.id,
                          .wallet = other,
                          .kind = PostingKind::transfer,
                          .amount = amount});
    shard.log.emit(
        FundsTransferred{++account.last_event, other, amount, wallet.balance, describe(id, asset.id, holding)});
    wallet.lower_bound_by(at_least_zero(-amount));
    shard.perpetuals.touch({&wallet});
}

}  // namespace

Reason carry_out(Shard& shard, const TransferFunds& command) {
    const auto& [account_id, asset, amount, from, to] = command;
    if (shard.catalog.asset(asset) == nullptr) return Reason::unknown_asset;
    const bool leaves_spot = from == Wallet::spot && (to == Wallet::futures || to == Wallet::insurance);
    if (!leaves_spot && (from != Wallet::futures || to != Wallet::spot)) return Reason::bad_terms;
    if (const Reason reason = check_amount(amount); reason != Reason::none) return reason;
    AccountRecord* const account = shard.ledger.accounts.find(account_id);
    if (account == nullptr) return Reason::insufficient_funds;
    if (account->settings.frozen) return Reason::account_frozen;

    WalletRecord& wallet = shard.perpetuals.wallet(*account, asset);
    if (amount > (leaves_spot ? account->holdings[asset].free : value_of(wallet).withdrawable)) {
        return Reason::insufficient_funds;
    }
    if (!leaves_spot && shard.ledger.supply[asset] + amount > max_units) return Reason::too_large;
    transfer(shard, wallet, leaves_spot ? to : from, leaves_spot ? amount : -amount);
    return Reason::none;
}

Reason carry_out(Shard& shard, const SetMargin& command) {
    const auto found = margin_account(shard, command.account, command.market);
    if (!found) return found.error();
    MarginAccount& account = **found;
    if (command.mode.has_value() == command.leverage.has_value() || !is_known(command.mode.value_or(MarginMode{}))) {
        return Reason::bad_terms;
    }
    if (command.leverage) {
        if (const Reason reason = change_leverage(account, *command.leverage); reason != Reason::none) return reason;
    } else if (command.mode != account.mode) {
        if (is_in_use(shard, account)) return Reason::in_use;
        account.mode = *command.mode;
    }
    shard.log.emit(MarginChanged{++account.wallet->account->last_event, describe(account)});
    return Reason::none;
}

Reason carry_out(Shard& shard, const SetPositionMode& command) {
    if (!is_known(command.mode)) return Reason::bad_terms;
    AccountRecord* const record = shard.ledger.accounts.find(command.account);
    if (record == nullptr) return Reason::unknown_account;
    if (record->settings.frozen) return Reason::account_frozen;
    const auto visit_markets = [&](auto visit) {
        shard.perpetuals.visit_wallets(command.account, [&](const WalletRecord& wallet) {
            for (MarginAccount* const account : wallet.markets) visit(*account);
        });
    };
    bool in_use = false;
    visit_markets([&](const MarginAccount& account) { in_use = in_use || is_in_use(shard, account); });
    if (in_use && command.mode != record->position_mode) return Reason::in_use;

    visit_markets([&](MarginAccount& account) { account.set_position_mode(command.mode); });
    Account settings = record->settings;
    settings.position_mode = command.mode;
    shard.configure(*record, settings);
    shard.log.emit(AccountChanged{settings});
    return Reason::none;
}

Reason carry_out(Shard& shard, const MoveMargin& command) {
    const auto found = margin_account(shard, command.account, command.market);
    if (!found) return found.error();
    const Units amount = command.amount;
    if (amount < -max_units) return Reason::too_large;
    if (const Reason reason = check_amount(magnitude(amount)); reason != Reason::none) return reason;
    MarginAccount& account = **found;
    PositionRecord& position = account[command.position_side];
    if (!account.is_isolated() || !position.qty || position.side != command.position_side) return Reason::no_position;
    if (magnitude(amount) > (amount > Units{} ? value_of(*account.wallet).withdrawable : spare_margin(position))) {
        return Reason::insufficient_margin;
    }
    const PositionLedger ledger{shard, position};
    ledger.move_margin(amount);
    ledger.report(PositionCause::margin, amount);
    return Reason::none;
}

}  // namespace pitside::venue::core

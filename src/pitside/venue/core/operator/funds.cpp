#include "pitside/venue/core/admin.hpp"
#include "pitside/venue/core/settings.hpp"

// Deposits and withdrawals.

namespace pitside::venue::core {
namespace {

/// The terms of a deposit or a withdrawal, as given. Its account is `none` if there is no such.
Result<Movement, Reason> movement_of(const Shard& shard, const auto& command, int sign) noexcept {
    const Asset* const asset = find_asset(shard, command.asset);
    if (asset == nullptr) return Reason::unknown_asset;
    if (!is_valid(command.account) || (!command.reference.empty() && !is_valid(command.reference))) {
        return Reason::bad_name;
    }
    const auto amount = units_of(command.amount, *asset, Reason::bad_amount);
    if (!amount) return amount.error();
    if (!*amount) return Reason::bad_amount;
    const AccountRecord* const account = find_account(shard, command.account);
    return Movement{Units{amount->count * sign}, account == nullptr ? AccountId::none : account->settings.id, asset->id,
                    command.reference};
}

void carry_out_movement(Shard& shard, AccountRecord& account, Movement movement) {
    movement.account = account.settings.id;
    if (!movement.reference.empty()) shard.references.remember(movement);
    move_funds(shard, account, movement.asset, movement.amount, movement.reference);
}

PostingKind posting_kind_of(FundsCause cause, Units amount) noexcept {
    if (cause == FundsCause::external) return amount < Units{} ? PostingKind::withdrawal : PostingKind::deposit;
    return cause == FundsCause::bust ? PostingKind::bust : PostingKind::adjustment;
}

}  // namespace

void move_funds(Shard& shard, AccountRecord& account, AssetId asset, Units amount, const Name& reference,
                FundsCause cause) {
    Holding& holding = account.holdings[asset];
    holding.free += amount;
    shard.ledger.supply[asset] += amount;
    PITSIDE_INVARIANT(holding.free >= Units{} && holding.free + holding.locked <= shard.ledger.supply[asset]);
    shard.log.add(Posting{
        .account = account.settings.id, .asset = asset, .kind = posting_kind_of(cause, amount), .amount = amount});
    shard.log.emit(FundsMoved{++account.last_event, amount, shard.now, reference,
                              describe(account.settings.id, asset, holding), cause});
}

Reason carry_out(Shard& shard, const Deposit& command) {
    const auto movement = movement_of(shard, command, 1);
    if (!movement) return movement.error();
    if (const auto answer = shard.references.check(*movement)) return *answer;
    if (!shard.has_room_for(movement->asset, movement->amount)) return Reason::too_large;
    AccountRecord* const account = find_or_open_account(shard, command.account);
    if (account == nullptr) return Reason::at_capacity;
    if (account->settings.closed) return Reason::account_closed;
    carry_out_movement(shard, *account, *movement);
    return Reason::none;
}

Reason carry_out(Shard& shard, const Withdraw& command) {
    const auto movement = movement_of(shard, command, -1);
    if (!movement) return movement.error();
    if (const auto answer = shard.references.check(*movement)) return *answer;
    AccountRecord* const account = shard.ledger.accounts.find(movement->account);
    if (account == nullptr) return Reason::insufficient_funds;
    if (account->settings.frozen) return Reason::account_frozen;
    if (account->holdings[movement->asset].free < -movement->amount) return Reason::insufficient_funds;
    carry_out_movement(shard, *account, *movement);
    return Reason::none;
}

}  // namespace pitside::venue::core

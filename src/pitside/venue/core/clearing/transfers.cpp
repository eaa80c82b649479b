#include "pitside/venue/core/clearing/transfers.hpp"

#include <algorithm>

#include "pitside/venue/core/admin.hpp"
#include "pitside/venue/core/settings.hpp"

namespace pitside::venue::core {
namespace {

/// A transfer that comes back goes by the name under which it left.
Name reference_of(const ShardTransfer& transfer) {
    return Name{transfer.returns == 0 ? transfer_name(transfer.from, transfer.to, transfer.number)
                                      : transfer_name(transfer.to, transfer.from, transfer.returns)};
}

const ShardTransfer& send_off(Shard& shard, ShardTransfer transfer) {
    Channel& channel = shard.channels[transfer.to];
    transfer.from = shard.number;
    transfer.number = channel.sent() + 1;
    transfer.time = shard.now;
    return channel.unsettled.emplace_back(transfer);
}

Reason credit_transfer(Shard& shard, const ShardTransfer& transfer) {
    const Asset* const asset = find_asset(shard, transfer.asset);
    if (asset == nullptr) return Reason::unknown_asset;
    const auto amount = units_of(transfer.amount, *asset, Reason::bad_amount);
    if (!amount) return amount.error();
    if (!shard.has_room_for(asset->id, *amount)) return Reason::too_large;
    AccountRecord* const account = find_or_open_account(shard, transfer.account);
    if (account == nullptr) return Reason::at_capacity;
    if (account->settings.closed && transfer.returns == 0) return Reason::account_closed;
    move_funds(shard, *account, asset->id, *amount, reference_of(transfer));
    return Reason::none;
}

}  // namespace

bool is_valid(const ShardTransfer& transfer) noexcept {
    return transfer.from != transfer.to && transfer.number != 0 && is_valid(transfer.account) &&
           is_valid(transfer.asset) && transfer.amount.mantissa > 0 && transfer.amount.mantissa <= max_units.count &&
           transfer.amount.scale <= max_decimals;
}

Reason carry_out(Shard& shard, const SendFunds& command) {
    if (command.to == shard.number) return Reason::bad_terms;
    if (!is_valid(command.id)) return Reason::bad_id;
    const Asset* const asset = find_asset(shard, command.asset);
    if (asset == nullptr) return Reason::unknown_asset;
    const auto amount = units_of(command.amount, *asset, Reason::bad_amount);
    if (!amount) return amount.error();
    if (!*amount) return Reason::bad_amount;
    AccountRecord* const account = find_account(shard, command.account);
    if (account == nullptr) return Reason::insufficient_funds;
    if (const Receipt* const earlier = shard.receipts.find(account->settings.id, command.id)) {
        const bool is_same = earlier->amount == *amount && earlier->asset == asset->id && earlier->to == command.to;
        return is_same ? Reason::none : Reason::duplicate_reference;
    }
    if (account->settings.frozen) return Reason::account_frozen;
    if (account->holdings[asset->id].free < *amount) return Reason::insufficient_funds;
    if (shard.channels[command.to].unsettled.size() >= max_unsettled_transfers) return Reason::at_capacity;

    const ShardTransfer& sent = send_off(shard, {.to = command.to,
                                                 .account = command.account,
                                                 .asset = command.asset,
                                                 .amount = {amount->count, asset->decimals}});
    shard.receipts.remember({*amount, sent.number, account->settings.id, asset->id, command.id, command.to});
    move_funds(shard, *account, asset->id, -*amount, reference_of(sent));
    return Reason::none;
}

Reason carry_out(Shard& shard, const ReceiveFunds& command) {
    const ShardTransfer& transfer = command.transfer;
    if (transfer.to != shard.number || !is_valid(transfer) || transfer.number > max_transfer_number)
        return Reason::bad_terms;
    const auto known = shard.channels.find(transfer.from);
    const std::uint64_t received = known == shard.channels.end() ? 0 : known->second.received;
    if (transfer.number <= received) return Reason::none;
    if (transfer.number - 1 != std::max(received, command.settled)) return Reason::request_gap;

    if (const Reason reason = credit_transfer(shard, transfer); reason != Reason::none) {
        // One that has come back has nowhere else to go, and waits until there is room.
        if (transfer.returns != 0) return reason;
        // A full channel takes it all the same, or two full channels could wait for each other for ever.
        ShardTransfer back = transfer;
        back.to = transfer.from;
        back.returns = transfer.number;
        send_off(shard, back);
    }
    if (transfer.returns != 0) shard.receipts.mark_returned(transfer.from, transfer.returns);
    Channel& channel = shard.channels[transfer.from];
    channel.lost += transfer.number - 1 - received;
    channel.received = transfer.number;
    return Reason::none;
}

Reason carry_out(Shard& shard, const SettleFunds& command) {
    if (command.to == shard.number || command.number > max_transfer_number) return Reason::bad_terms;
    Channel& channel = shard.channels[command.to];
    for (; channel.settled < command.number && !channel.unsettled.empty(); ++channel.settled)
        channel.unsettled.pop_front();
    if (channel.settled < command.number) {
        channel.lost += command.number - channel.settled;
        channel.settled = command.number;
    }
    return Reason::none;
}

}  // namespace pitside::venue::core

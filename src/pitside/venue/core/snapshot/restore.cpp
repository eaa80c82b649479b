#include <fmt/core.h>

#include <set>

#include "pitside/protocol/native/codec.hpp"
#include "pitside/venue/core/admin.hpp"
#include "pitside/venue/core/clearing/transfers.hpp"
#include "pitside/venue/core/core.hpp"
#include "pitside/venue/core/orders/trading.hpp"
#include "pitside/venue/core/settings.hpp"
#include "pitside/venue/core/snapshot/restore_operations.hpp"
#include "pitside/venue/core/snapshot/restore_perpetuals.hpp"

namespace pitside::venue {
namespace core {
namespace {

PlaceOrder terms_of(const Order& order) noexcept {
    return {.account = order.account,
            .market = order.market,
            .id = order.id,
            .side = order.side,
            .type = order.type,
            .tif = order.tif,
            .stp = order.stp,
            .post_only = order.post_only,
            .trigger = order.trigger,
            .position_side = order.position_side,
            .reduce_only = order.reduce_only,
            .close_position = order.close_position,
            .trigger_by = order.trigger_by,
            .price = order.price,
            .qty = order.qty,
            .strategy_id = order.strategy_id,
            .quote_qty = order.quote_qty,
            .display_qty = order.display_qty,
            .stop_price = order.stop_price,
            .trailing_delta = order.trailing_delta,
            .strategy_type = order.strategy_type,
            .expires_at = order.expires_at};
}

bool is_price_or_zero(Ticks price) noexcept { return Range<Ticks>{{}, max_ticks}.contains(price); }
bool is_amount_or_zero(Units amount) noexcept { return Range<Units>{{}, max_units}.contains(amount); }

/// Whether an order with sound terms could have come to this state.
bool is_possible(const saved::OrderEntry& entry, const MarketRecord& market) noexcept {
    const Order& order = entry.order;
    if (!Range<Lots>{{order.close_position ? 0 : 1}, order.qty}.contains(order.left) ||
        !Range<Lots>{{}, order.qty - order.left}.contains(order.filled) ||
        !Range<Units>{{}, max_quote_filled + max_quote_filled}.contains(order.quote_filled)) {
        return false;
    }
    if (order.pending && (!order.waiting || entry.trailing || order.working_order == OrderNumber::none ||
                          order.working_order >= order.number)) {
        return false;
    }
    if (!order.waiting) {
        const Lots most_shown = order.display_qty ? order.display_qty : order.left;
        const Lots most_hidden = order.display_qty ? order.left - Lots{1} : Lots{};
        return order.type == OrderType::limit && (order.tif == TimeInForce::gtc || order.tif == TimeInForce::gtd) &&
               Range<Lots>{{}, most_hidden}.contains(entry.hidden) && order.left - entry.hidden <= most_shown;
    }
    const bool has_trigger =
        entry.trailing ? static_cast<bool>(order.trailing_delta) : static_cast<bool>(order.stop_price);
    return (has_trigger || order.pending) && !order.quote_qty && order.left == order.qty && !entry.hidden &&
           is_price_or_zero(entry.best_seen) && is_price_or_zero(entry.basis) && market.fits(entry.basis, order.qty);
}

/// Fills a new shard from saved records. Each `take` is false for a record that no core could have written, since a
/// state that breaks the core's assumptions could crash it later.
class Restorer {
public:
    explicit Restorer(Shard& shard) : shard_{shard} {}

    bool add(const saved::Record& record) {
        const bool is_in_place = std::exchange(is_first_, false) == std::holds_alternative<saved::Start>(record) &&
                                 (outcomes_due_ != 0) == std::holds_alternative<Outcome>(record);
        return is_in_place && std::visit([this](const auto& entry) { return take(entry); }, record);
    }

private:
    bool take(const saved::Start& start) {
        if (start.time < Timestamp{} || start.last_age > INT64_MAX ||
            !Range<std::uint64_t>{shard_.orders.last_number, shard_.orders.max_number}.contains(
                start.last_order_number)) {
            return false;
        }
        shard_.log.resume(start.seq, start.hash);
        shard_.now = start.time;
        shard_.orders.last_number = start.last_order_number;
        shard_.orders.last_age = start.last_age;
        shard_.last_checkpoint = start.last_checkpoint;
        return carry_out(shard_, RaiseRules{start.rules_version}) == Reason::none &&
               carry_out(shard_, start.capacity) == Reason::none;
    }

    bool take(const Asset& asset) {
        if (!is_next(asset, shard_.catalog.assets().size()) || asset.decimals > max_decimals ||
            shard_.catalog.asset(asset.name.view()) != nullptr) {
            return false;
        }
        shard_.catalog.put(asset);
        return true;
    }

    bool take(const saved::MarketEntry& entry) {
        const Market& market = entry.market;
        if (!is_next(market, shard_.markets.size()) || shard_.catalog.market(market.name.view()) != nullptr ||
            check_contract(market, shard_.catalog) != Reason::none || check_settings(market) != Reason::none ||
            !is_price_or_zero(entry.last_price)) {
            return false;
        }
        MarketRecord& record = shard_.add_market(market);
        record.last_book_update = entry.last_book_update;
        record.last_trade = entry.last_trade;
        record.last_price = entry.last_price;
        record.configure(market);
        return true;
    }

    bool take(const saved::FiltersEntry& entry) {
        return (entry.market == MarketId::none || shard_.markets.find(entry.market) != nullptr) &&
               is_valid(entry.filters) && shard_.filters.emplace(entry.market, entry.filters).second;
    }

    bool take(const saved::AccountEntry& entry) {
        const Account& account = entry.account;
        if (check_settings(account) != Reason::none) return false;
        if (!account.fee_tier.empty() && !shard_.ledger.fee_tiers.contains(account.fee_tier.view())) return false;
        const Account* const namesake = shard_.catalog.account(account.name.view());
        if (namesake == nullptr && is_next(account, shard_.ledger.accounts.size())) {
            shard_.add_account(account);
        } else if (namesake == nullptr || namesake->id != AccountId::fees || account.id != AccountId::fees) {
            return false;
        }
        AccountRecord& record = *shard_.ledger.accounts.find(account.id);
        shard_.configure(record, account);
        record.last_event = entry.last_event;
        record.searches_again_at = entry.searches_again_at;
        return true;
    }

    bool take(const saved::Funds& funds) {
        AccountRecord* const account = shard_.ledger.accounts.find(funds.account);
        if (account == nullptr || shard_.catalog.asset(funds.asset) == nullptr ||
            !Range<Units>{{}, largest_supply(funds.asset)}.contains(funds.free) ||
            !is_amount_or_zero(funds.max_open_notional)) {
            return false;
        }
        Holding& holding = account->holdings[funds.asset];
        holding.free += funds.free;
        holding.max_open_notional = funds.max_open_notional;
        return add_supply(funds.asset, funds.free);
    }

    bool take(const saved::OrderEntry& entry) {
        const Order& saved = entry.order;
        MarketRecord* const market = shard_.markets.find(saved.market);
        const Tag tag = shard_.hasher(saved.account, saved.id);
        if (market == nullptr || shard_.ledger.accounts.find(saved.account) == nullptr ||
            saved.account == AccountId::fees || check_fields(terms_of(saved), *market, Timestamp{}) != Reason::none ||
            !is_possible(entry, *market) || shard_.find_order(tag, saved.account, saved.id) != OrderRef::none ||
            static_cast<std::uint64_t>(saved.number) > shard_.orders.last_number || saved.number == OrderNumber::none ||
            shard_.orders.find(saved.number) != OrderRef::none || shard_.orders.open_count >= max_order_capacity) {
            return false;
        }
        shard_.log.start(shard_.log.seq());  // nobody is told of the last order's postings
        return with_clearing(*market, [&]<class Clearing>(std::type_identity<Clearing>) {
            const auto order = draft<Clearing>(shard_, *market, terms_of(saved), nullptr);
            if constexpr (Clearing::has_positions) {
                if (!restore_position_terms(order, entry)) return false;
            }
            return reopen(order, tag, entry);
        });
    }

    bool reopen(const auto& order, Tag tag, const saved::OrderEntry& entry) {
        const Order& saved = entry.order;
        if (order.is_market()) order->price = entry.basis;
        order->stage = Stage::entering;
        order->left = saved.left;
        order->number = saved.number;
        order->created = saved.created;
        order->updated = saved.updated;
        order->quote_filled = saved.quote_filled;
        shard_.orders.by_number.restore(saved.number, order.ref, shard_.orders.last_number);
        join_owner(order);
        unqueued_ += saved.waiting ? 0 : 1;

        // The saved free balance is what was left after the order's lock, so it is put back.
        const Leg leg = leg_paid_by(order->side);
        Holding& holding = *order.owner.holdings[leg];
        const Units free = holding.free;
        enrol(order, tag, order.hold());
        if (!take_rare_terms(order, entry) || (saved.is_leg() && !join_pair(order))) return false;
        return add_supply(order.market.assets[leg], free - std::exchange(holding.free, free));
    }

    bool take_rare_terms(const auto& order, const saved::OrderEntry& entry) {
        const Order& saved = entry.order;
        const Lots decremented = saved.qty - saved.left - saved.filled;
        if (!order.has_rare_terms() && !decremented && saved.other_leg == OrderNumber::none && !saved.pending)
            return true;
        RareTerms& rare = order.edit_rare();
        rare.hidden = entry.hidden;
        rare.decremented = decremented;
        rare.other_leg = saved.other_leg;
        rare.pair_id = saved.pair_id;
        rare.working_order = saved.working_order;
        rare.pending = saved.pending;
        if (!rare.needs_age()) return true;
        if (entry.age > shard_.orders.last_age || !ages_.insert(entry.age).second) return false;
        rare.age = entry.age;
        if (saved.pending) {
            order->stage = Stage::pending;
        } else if (saved.waiting) {
            order->stage = entry.trailing ? Stage::trailing : Stage::waiting;
            park(order, entry.best_seen);
        }
        file_by_age(order);
        return true;
    }

    /// A pair lasts for as long as both legs are open, so it is joined when the second arrives.
    bool join_pair(const auto& leg) {
        const OrderRef other_ref = shard_.orders.find(leg.rare().other_leg);
        if (other_ref == OrderRef::none) return true;
        const auto other = leg.other(other_ref);
        if (other_ref == leg.ref || other.rare().other_leg != leg->number || other->owner != leg->owner ||
            other.rare().working_order != leg.rare().working_order || other.rare().pending != leg.rare().pending ||
            other->side != leg->side || other->qty != leg->qty || leg->left != leg->qty || other->left != other->qty ||
            (!leg.is_waiting() && !other.is_waiting())) {
            return false;
        }
        leg.edit_rare().partner = other_ref;
        other.edit_rare().partner = leg.ref;
        leg.release(overlap_of(leg, other, leg->left));
        return true;
    }

    bool take(const saved::Queued& queued) {
        const OrderRef ref = shard_.orders.find(queued.order);
        OrderRecord& order = shard_.orders[ref];
        if (ref == OrderRef::none || order.stage != Stage::entering) return false;
        Book& book = shard_.owner_of(order).market->book;
        const bool may_cross = shard_.owner_of(order).market->auction != nullptr;
        if ((!may_cross && book.would_take(order.side, order.price)) ||
            !book.has_room(order.side, order.price, order.left)) {
            return false;
        }
        book.append(shard_.orders, ref, {order.side, order.price},
                    with_order(shard_, ref, [](const auto& handle) { return handle.slice(); }));
        with_order(shard_, ref, [&](const auto& handle) { handle.count_resting({}, order.left); });
        const PerpetualMarket* const perpetual = shard_.owner_of(order).market->perpetual;
        if (perpetual != nullptr && shard_.position_of(order).resting_lots[order.side].count > 2 * perpetual->largest)
            return false;
        order.stage = Stage::resting;
        --unqueued_;
        return true;
    }

    bool take(const Key& key) {
        return is_known(key.rights) && shard_.ledger.accounts.find(key.account) != nullptr && shard_.keys.add(key);
    }

    bool take(const Session& session) {
        if (session.id == SessionId::none || shard_.sessions.find(session.id) != nullptr || !is_known(session.rights)) {
            return false;
        }
        session_ = &shard_.sessions.open(session);
        placed_ = session_->placed.get();
        outcomes_due_ = std::min<std::uint64_t>(session.last_request, remembered_outcomes);
        session_->session.last_request -= outcomes_due_;
        session_->outcomes.resize(std::min<std::uint64_t>(session_->session.last_request, remembered_outcomes));
        return true;
    }

    bool take(const Outcome& outcome) {
        --outcomes_due_;
        session_->remember(outcome);
        return is_known(outcome.reason);
    }

    bool take(const saved::InSession& entry) {
        const OrderRef ref = shard_.orders.find(entry.order);
        if (placed_ == nullptr || ref == OrderRef::none || shard_.orders[ref].flags.cancel_on_disconnect())
            return false;
        shard_.orders[ref].flags.set_cancel_on_disconnect();
        shard_.session_orders.add(*placed_, ref);
        return true;
    }

    bool take(const saved::Abandoned&) {
        placed_ = &shard_.pending_cancels.abandon(std::make_unique<ConnectionOrders>());
        return true;
    }

    bool take(const saved::Canceling& entry) {
        const OrderRef last = shard_.orders.find(entry.last);
        if (entry.last != OrderNumber::none &&
            (last == OrderRef::none || !shard_.owner_of(shard_.orders[last]).is_of(entry.account, entry.market))) {
            return false;
        }
        const std::uint64_t arrival = last == OrderRef::none ? 0 : shard_.orders.arrival(last);
        return shard_.pending_cancels.of_accounts.emplace(std::pair{entry.account, entry.market}, arrival).second;
    }

    bool take(const Movement& movement) {
        if (!is_valid(movement.reference) || shard_.references.find(movement.reference) != nullptr) return false;
        shard_.references.remember(movement);
        return true;
    }

    bool take(const saved::ChannelEntry& entry) {
        return entry.other != shard_.number && entry.settled <= 2 * max_transfer_number &&
               shard_.channels.emplace(entry.other, Channel{entry.received, entry.settled, {}, entry.lost}).second;
    }

    bool take(const ShardTransfer& transfer) {
        const auto channel = shard_.channels.find(transfer.to);
        if (channel == shard_.channels.end() || transfer.from != shard_.number || !is_valid(transfer) ||
            transfer.number != channel->second.sent() + 1) {
            return false;
        }
        channel->second.unsettled.push_back(transfer);
        return true;
    }

    bool take(const Receipt& receipt) {
        if (!is_valid(receipt.id) || shard_.receipts.find(receipt.account, receipt.id) != nullptr) return false;
        shard_.receipts.remember(receipt);
        return true;
    }

    bool take(const OneOf<MarginTier, saved::MarkEntry, saved::SettlementEntry, saved::WalletEntry, MarginSettings,
                          PerpetualPosition, saved::AuctionEntry, saved::Deferred, saved::RecentPrice, saved::Busted,
                          saved::CancelingMarket, FeeRule, SecretState> auto& entry) {
        return restore(shard_, entry);
    }

    [[nodiscard]] bool take(const saved::End&) const {
        return unqueued_ == 0 && are_perpetuals_whole(shard_) && are_calls_whole(shard_);
    }

    static bool is_next(const auto& entry, std::size_t count) noexcept {
        return static_cast<std::size_t>(entry.id) == count + 1 && is_valid(entry.name);
    }

    /// Fees that a bankrupt pool has paid can take it past what may be deposited.
    [[nodiscard]] Units largest_supply(AssetId asset) const noexcept {
        const auto futures = shard_.perpetuals.assets.find(asset);
        return max_units +
               (futures == shard_.perpetuals.assets.end() ? Units{} : at_least_zero(-futures->second.brought_in));
    }

    bool add_supply(AssetId asset, Units amount) {
        return (shard_.ledger.supply[asset] += amount) <= largest_supply(asset);
    }

    Shard& shard_;
    bool is_first_ = true;
    std::set<Age> ages_;
    std::size_t unqueued_ = 0;
    SessionRecord* session_ = nullptr;
    ConnectionOrders* placed_ = nullptr;
    std::uint64_t outcomes_due_ = 0;
};

}  // namespace
}  // namespace core

Result<Core> Core::restore(Options options, Bytes bytes) {
    namespace saved = core::saved;
    native::Reader reader{bytes};
    if (std::uint32_t version = 0; !reader.get(version) || version != saved::version) {
        return Error{fmt::format("the saved state has version {}, and this release reads {}", version, saved::version)};
    }
    Core restored{options};
    core::Restorer restorer{*restored.shard_};
    for (saved::Record record; !std::holds_alternative<saved::End>(record);) {
        const std::size_t offset = bytes.size() - reader.rest().size();
        if (!reader.get(record)) {
            return Error{fmt::format("the saved state's record at byte {} {}", offset, describe(reader.fault()))};
        }
        if (!restorer.add(record)) {
            return Error{
                fmt::format("the saved state's record at byte {} is not one that shard {} could have written "
                            "under rules up to version {}",
                            offset, options.shard, newest_rules)};
        }
    }
    if (!reader.empty()) return Error{fmt::format("the saved state has {} bytes after its end", reader.rest().size())};
    return restored;
}

}  // namespace pitside::venue

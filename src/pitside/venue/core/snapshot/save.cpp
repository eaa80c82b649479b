#include <vector>

#include "pitside/protocol/native/codec.hpp"
#include "pitside/venue/core/clearing/perpetual/margin.hpp"
#include "pitside/venue/core/core.hpp"
#include "pitside/venue/core/shard.hpp"
#include "pitside/venue/core/snapshot/saved_state.hpp"

namespace pitside::venue {
namespace core {
namespace {

/// Gathers records into pieces.
class Output {
public:
    explicit Output(FunctionRef<void(Bytes)> write) : write_{write} { writer_.put(saved::version); }

    void put(const saved::Record& record) {
        if (writer_.end() - buffer_.data() >= piece_size) flush();
        writer_.put(record);
    }

    void flush() {
        write_(Bytes{buffer_.data(), writer_.end()});
        writer_ = native::Writer{buffer_.data()};
    }

private:
    static constexpr std::ptrdiff_t piece_size = 256 << 10;

    FunctionRef<void(Bytes)> write_;
    std::vector<std::byte> buffer_ = std::vector<std::byte>(piece_size + native::max_encoded_size);
    native::Writer writer_{buffer_.data()};
};

saved::OrderEntry entry_of(const Shard& shard, const OrderRecord& order) noexcept {
    const RareTerms& rare = shard.orders.rare_of(order);
    const bool trailing = order.stage == Stage::trailing;
    const MarketRecord& market = *shard.owner_of(order).market;
    const Triggers& triggers = rare.trigger_by == TriggerBy::mark ? market.perpetual->by_mark : market.by_last;
    return {.order = describe(shard, order),
            .hidden = rare.hidden,
            .age = rare.age,
            .basis = order.is_market() ? order.price : Ticks{},
            .trailing = trailing || (order.stage == Stage::triggered && !rare.pending && !rare.stop_price),
            .best_seen = trailing ? triggers.trails[order.side].best_seen(rare.age) : Ticks{},
            .reserve = rare.reserve};
}

void save_perpetual_markets(const Perpetuals& perpetuals, Output& out) {
    for (const auto& market : perpetuals.markets) {
        for (const MarginTier& tier : market->tiers.all()) out.put(tier);
        out.put(saved::MarkEntry{market->mark, market->index});
    }
    for (const auto& [id, asset] : perpetuals.assets) {
        if (asset.insurance || asset.brought_in) out.put(saved::SettlementEntry{id, asset.insurance, asset.brought_in});
    }
}

void save_wallet(const WalletRecord& wallet, Output& out) {
    if (wallet.balance) out.put(saved::WalletEntry{wallet.account->settings.id, wallet.asset->id, wallet.balance});
    for (const MarginAccount* const account : wallet.markets) {
        if (account->is_isolated() || account->leverage != account->market->tiers.first_leverage()) {
            out.put(describe(*account));
        }
        for (const PositionRecord& position : account->positions) {
            if (position.qty) out.put(describe(position));
        }
    }
}

void save_account(const Shard& shard, const AccountRecord& account, Output& out) {
    out.put(saved::AccountEntry{account.settings, account.last_event, account.searches_again_at});
    for (const auto& [market, rule] : account.fees) out.put(rule);
    for (const auto& [asset, holding] : account.holdings) {
        if (!holding.free && !holding.max_open_notional) continue;
        out.put(saved::Funds{account.settings.id, asset, holding.free, holding.max_open_notional});
    }
    shard.perpetuals.visit_wallets(account.settings.id, [&](const WalletRecord& wallet) { save_wallet(wallet, out); });
    ByArrival orders;
    shard.ledger.visit_markets(account, [&](AccountMarketRef owner) { orders.add(shard.orders, shard.ledger, owner); });
    while (!orders.is_done()) out.put(entry_of(shard, shard.orders[orders.step(shard.orders, shard.ledger)]));
}

void save_call(const Shard& shard, const Auction& auction, Output& out) {
    out.put(saved::AuctionEntry{auction.published, auction.publishes_at, auction.has_ended, auction.price});
    for (const OrderNumber number : auction.deferred) {
        if (shard.orders.find(number) != OrderRef::none) out.put(saved::Deferred{number});
    }
}

void save_past(const MarketRecord& market, Output& out) {
    for (const Side side : {Side::buy, Side::sell}) {
        for (const auto& [second, price] : market.recent_prices[side].oldest_first())
            out.put(saved::RecentPrice{market.id, side, second, price});
    }
    for (const std::uint64_t trade : market.busted) out.put(saved::Busted{market.id, trade});
}

void save_queues(const Shard& shard, const Ladder& ladder, Output& out) {
    ladder.visit([&](Rank, const Queue& queue) {
        for (OrderRef ref = queue.orders.first; ref != OrderRef::none; ref = shard.orders[ref].in_queue.next) {
            out.put(saved::Queued{shard.orders[ref].number});
        }
        return true;
    });
}

void save_placed(const Shard& shard, const ConnectionOrders& placed, Output& out) {
    for (OrderRef ref = placed.orders.first; ref != OrderRef::none; ref = shard.session_orders.next(ref)) {
        out.put(saved::InSession{shard.orders[ref].number});
    }
}

void save_session(const Shard& shard, const SessionRecord& record, Output& out) {
    out.put(record.session);
    for (std::size_t later = record.outcomes.size(); later-- > 0;) {
        const Outcome outcome = record.recall(record.session.last_request - later);
        out.put(Outcome{.reason = outcome.reason, .order = outcome.order});
    }
    save_placed(shard, *record.placed, out);
}

void save_pending_cancels(const Shard& shard, Output& out) {
    for (const auto& [market, cancel] : shard.pending_cancels.of_markets)
        out.put(saved::CancelingMarket{market, cancel.last, cancel.next_account});
    for (const auto& placed : shard.pending_cancels.of_sessions) {
        out.put(saved::Abandoned{});
        save_placed(shard, *placed, out);
    }
    for (const auto& [names, last_arrival] : shard.pending_cancels.of_accounts) {
        OrderRef ref = shard.ledger[shard.ledger.find(names.first, names.second)].orders.last;
        while (ref != OrderRef::none && shard.orders.arrival(ref) > last_arrival)
            ref = shard.orders[ref].in_owner.previous;
        out.put(saved::Canceling{names.first, names.second,
                                 ref == OrderRef::none ? OrderNumber::none : shard.orders[ref].number});
    }
}

}  // namespace
}  // namespace core

void Core::save(FunctionRef<void(Bytes)> write) const {
    namespace saved = core::saved;
    const core::Shard& shard = *shard_;
    core::Output out{write};
    out.put(saved::Start{seq(), time(), hash(), shard.rules_version, shard.orders.last_number, shard.orders.last_age,
                         shard.last_checkpoint, capacity()});
    for (const auto& [id, asset] : shard.catalog.assets()) out.put(asset);
    for (const auto& market : shard.markets) {
        out.put(saved::MarketEntry{market->settings, market->last_book_update, market->last_trade, market->last_price});
    }
    save_perpetual_markets(shard.perpetuals, out);
    for (const auto& [market, filters] : shard.filters) out.put(saved::FiltersEntry{market, filters});
    visit_fee_rules(AccountId::none, [&](const FeeRule& rule) { out.put(rule); });
    for (const auto& account : shard.ledger.accounts) save_account(shard, *account, out);
    for (const auto& market : shard.markets) {
        save_past(*market, out);
        if (market->auction != nullptr) save_call(shard, *market->auction, out);
        for (const Side side : {Side::buy, Side::sell}) save_queues(shard, market->book.side(side), out);
    }
    if (shard.secret.generation != 0) out.put(shard.secret);
    for (const auto& [id, key] : shard.keys.all()) out.put(key);
    for (const auto& [id, session] : shard.sessions.all()) save_session(shard, session, out);
    save_pending_cancels(shard, out);
    for (const core::Movement& movement : shard.references.oldest_first()) out.put(movement);
    for (const auto& [other, channel] : shard.channels) {
        out.put(saved::ChannelEntry{other, channel.received, channel.settled, channel.lost});
        for (const ShardTransfer& transfer : channel.unsettled) out.put(transfer);
    }
    for (const Receipt& receipt : shard.receipts.oldest_first()) out.put(receipt);
    out.put(saved::End{});
    out.flush();
}

}  // namespace pitside::venue

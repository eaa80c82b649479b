#include "pitside/venue/core/core.hpp"

#include "pitside/venue/core/order_cursor.hpp"
#include "pitside/venue/core/orders/mass_cancel.hpp"
#include "pitside/venue/core/orders/trading.hpp"

namespace pitside::venue {

Core::Core(Options options) : shard_{std::make_unique<core::Shard>(options.shard, options.table_seed)} {}
Core::Core(Core&&) noexcept = default;
Core& Core::operator=(Core&&) noexcept = default;
Core::~Core() = default;

ShardId Core::shard() const noexcept { return shard_->number; }
Sequence Core::seq() const noexcept { return shard_->log.seq(); }
Timestamp Core::time() const noexcept { return shard_->now; }
std::uint64_t Core::hash() const noexcept { return shard_->log.hash(); }
Checkpoint Core::next_checkpoint() const noexcept { return shard_->last_checkpoint; }
std::uint32_t Core::rules_version() const noexcept { return shard_->rules_version; }
std::optional<Timestamp> Core::next_expiry() const noexcept {
    const std::optional<Timestamp> expiry = shard_->orders.expiries.next();
    if (shard_->auction_timers.empty()) return expiry;
    return std::min(expiry.value_or(Timestamp::max()), shard_->auction_timers.begin()->first);
}

const Catalog& Core::catalog() const noexcept { return shard_->catalog; }
std::uint64_t Core::open_order_count() const noexcept { return shard_->orders.open_count; }
bool Core::is_closing_orders() const noexcept {
    const core::AuctionTimers& timers = shard_->auction_timers;
    return core::is_closing_orders(*shard_) || (!timers.empty() && timers.begin()->first <= time());
}

bool Core::has_slices_left(MarketId market) const noexcept {
    const auto* const record = shard_->markets.find(market);
    return record != nullptr && (record->is_uncrossing(time()) || shard_->pending_cancels.of_markets.contains(market));
}

SecretState Core::secret() const noexcept { return shard_->secret; }

bool Core::is_canceling(AccountId account) const noexcept { return core::is_canceling(*shard_, account); }

std::uint64_t Core::open_order_count(std::optional<AccountId> account, MarketId market) const noexcept {
    const auto count_of = [](const auto* record) { return record == nullptr ? 0 : record->open_orders; };
    if (!account) return market == MarketId::none ? open_order_count() : count_of(shard_->markets.find(market));
    if (market == MarketId::none) return count_of(shard_->ledger.accounts.find(*account));
    return shard_->ledger[shard_->ledger.find(*account, market)].open_order_count();
}

std::optional<Key> Core::key(KeyId id) const noexcept {
    const auto found = shard_->keys.all().find(id);
    if (found == shard_->keys.all().end()) return std::nullopt;
    return found->second;
}

std::optional<Session> Core::session(SessionId id) const noexcept {
    const auto found = shard_->sessions.all().find(id);
    if (found == shard_->sessions.all().end()) return std::nullopt;
    return found->second.session;
}

std::optional<Order> Core::order(AccountId account, const ClientId& id) const noexcept {
    const OrderRef ref = shard_->find_order(shard_->hasher(account, id), account, id);
    if (ref == OrderRef::none) return std::nullopt;
    return describe(*shard_, shard_->orders[ref]);
}

std::optional<Order> Core::order(OrderNumber number) const noexcept {
    const OrderRef ref = shard_->orders.find(number);
    if (ref == OrderRef::none) return std::nullopt;
    return describe(*shard_, shard_->orders[ref]);
}

Lots Core::shown(OrderNumber number) const noexcept {
    const OrderRef ref = shard_->orders.find(number);
    const core::OrderRecord& order = shard_->orders[ref];
    if (ref == OrderRef::none || order.stage != core::Stage::resting) return {};
    return order.left - shard_->orders.rare_of(order).hidden;
}

Balance Core::balance(AccountId account, AssetId asset) const noexcept {
    const auto* const record = shard_->ledger.accounts.find(account);
    if (record == nullptr) return {account, asset};
    const auto found = record->holdings.find(asset);
    return found == record->holdings.end() ? Balance{account, asset} : describe(account, asset, found->second);
}

std::uint64_t Core::last_account_seq(AccountId account) const noexcept {
    const auto* const record = shard_->ledger.accounts.find(account);
    return record == nullptr ? 0 : record->last_event;
}

std::uint64_t Core::last_book_update(MarketId market) const noexcept {
    const auto* const record = shard_->markets.find(market);
    return record == nullptr ? 0 : record->last_book_update;
}

std::uint64_t Core::last_trade(MarketId market) const noexcept {
    const auto* const record = shard_->markets.find(market);
    return record == nullptr ? 0 : record->last_trade;
}

Reason Core::check(const PlaceOrder& order) const noexcept {
    const core::MarketRecord* const record = shard_->markets.find(order.market);
    if (const Reason reason = core::check_order(order, record, time()); reason != Reason::none) return reason;
    const core::MarketRecord& market = *record;
    const Reason reason =
        core::check_size(market, order.price ? order.price : order.stop_price, order.qty, order.quote_qty);
    const bool enters_now = order.price && !order.stop_price && !order.trailing_delta;
    return reason == Reason::none && enters_now && !market.band.contains(order.price) ? Reason::outside_band : reason;
}

Ticks Core::last_price(MarketId market) const noexcept {
    const auto* const record = shard_->markets.find(market);
    return record == nullptr ? Ticks{} : record->last_price;
}

bool Core::is_busted(MarketId market, std::uint64_t trade) const noexcept {
    const auto* const record = shard_->markets.find(market);
    return record != nullptr && record->busted.contains(trade);
}

std::optional<Indication> Core::indication(MarketId market) const noexcept {
    const auto* const record = shard_->markets.find(market);
    if (record == nullptr || record->state != MarketState::auction) return std::nullopt;
    return record->auction->published;
}

FeeRates Core::fee_rates(AccountId account, MarketId market) const noexcept {
    const auto* const record = shard_->markets.find(market);
    if (record == nullptr) return {};
    const Market& settings = record->settings;
    const auto* const payer = shard_->ledger.accounts.find(account);
    if (payer == nullptr) return {settings.maker_fee, settings.taker_fee};
    return {payer->maker_rate(settings), payer->taker_rate(settings)};
}

void Core::visit_fee_rules(AccountId account, Visitor<FeeRule> visit) const {
    const auto visit_schedule = [&](const core::FeeSchedule& schedule) {
        for (const auto& [market, rule] : schedule) visit(rule);
    };
    if (const auto* const record = shard_->ledger.accounts.find(account)) visit_schedule(record->fees);
    if (account != AccountId::none) return;
    for (const auto& [name, schedule] : shard_->ledger.fee_tiers) visit_schedule(schedule);
}

const Channels& Core::channels() const noexcept { return shard_->channels; }

const Filters* Core::filters(MarketId market) const noexcept {
    const auto found = shard_->filters.find(market);
    return found == shard_->filters.end() ? nullptr : &found->second;
}

const Channel& Core::channel(ShardId other) const noexcept {
    static const Channel unused;
    const auto found = shard_->channels.find(other);
    return found == shard_->channels.end() ? unused : found->second;
}

std::optional<Receipt> Core::receipt(AccountId account, const ClientId& id) const noexcept {
    const Receipt* const found = shard_->receipts.find(account, id);
    if (found == nullptr) return std::nullopt;
    return *found;
}

SetCapacity Core::capacity() const noexcept {
    const core::Capacity& capacity = shard_->capacity;
    const auto share = [&](std::uint32_t value) { return capacity.has_shares ? std::optional{value} : std::nullopt; };
    return {capacity.orders,
            capacity.accounts,
            capacity.markets,
            capacity.sessions,
            share(capacity.account_orders),
            share(capacity.cancel_slice),
            share(capacity.search_rate)};
}

void Core::visit_keys(Visitor<Key> visit) const {
    for (const auto& [id, key] : shard_->keys.all()) visit(key);
}

std::optional<Key> Core::key_after(KeyId id) const noexcept {
    const auto found = shard_->keys.all().upper_bound(id);
    if (found == shard_->keys.all().end()) return std::nullopt;
    return found->second;
}

void Core::visit_sessions(Visitor<Session> visit) const {
    for (const auto& [id, record] : shard_->sessions.all()) visit(record.session);
}

void Core::visit_named_sessions(AccountId account, Visitor<Session> visit) const {
    for (const core::SessionRecord* const record : shard_->sessions.named_of(account)) visit(record->session);
}

void Core::visit_balances(AccountId account, Visitor<Balance> visit) const {
    const auto* const record = shard_->ledger.accounts.find(account);
    if (record == nullptr) return;
    for (const auto& [asset, holding] : record->holdings) {
        if (holding.free || holding.locked || holding.max_open_notional) visit(describe(account, asset, holding));
    }
}

void Core::visit_orders(AccountId account, Visitor<Order> visit) const { visit_orders(account, MarketId::none, visit); }

void Core::visit_orders(AccountId account, MarketId market, Visitor<Order> visit) const {
    OrderCursor{*this, account, market}.advance(SIZE_MAX, visit);
}

void Core::visit_orders(MarketId market, Visitor<Order> visit) const {
    OrderCursor{*this, std::nullopt, market}.advance(SIZE_MAX, visit);
}

void Core::visit_levels(MarketId market, Side side, std::size_t limit, Visitor<Level> visit,
                        std::optional<Ticks> behind) const {
    const auto* const record = shard_->markets.find(market);
    if (record == nullptr || !is_known(side) || limit == 0) return;
    const auto visit_queue = [&](core::Rank rank, const core::Queue& queue) {
        visit({side, core::price_of(rank), queue.shown});
        return --limit != 0;
    };
    record->book.side(side).visit(visit_queue, behind ? core::rank_of(side, *behind) + 1 : -core::no_rank);
}

}  // namespace pitside::venue

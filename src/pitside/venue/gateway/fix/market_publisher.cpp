#include "pitside/venue/gateway/fix/market_publisher.hpp"

#include <algorithm>

#include "pitside/base/overloaded.hpp"
#include "pitside/protocol/fix/codes.hpp"
#include "pitside/protocol/fix/securities.hpp"
#include "pitside/venue/gateway/fix/session.hpp"

namespace pitside::venue {
namespace {

using Interest = FixSubscription::Kind;

/// An order that is removed is named by its id alone, as it may have a new price by now.
void put_entry(fix::Writer& fields, const BookChange& change, const Market& market, bool names_market) {
    const bool is_order = change.order != OrderNumber::none;
    const bool is_removed = change.kind == BookChange::Kind::removed;
    fields.put(fix::tag::md_entry_type, change.entry.side == Side::buy ? '0' : '1');
    if (is_order) fields.put(fix::tag::md_entry_id, static_cast<std::uint64_t>(change.order));
    if (names_market) fields.put(fix::tag::symbol, market.name);
    if (!is_order || !is_removed) fields.put(fix::tag::md_entry_px, change.entry.price.count, market.tick);
    if (!is_removed) fields.put(fix::tag::md_entry_size, change.entry.qty.count, market.lot);
}

void put_trade(fix::Writer& fields, BookChange::Kind kind, const auto& trade, const Market& market,
               const fix::TimeText& time) {
    fields.put(fix::tag::md_update_action, static_cast<char>(kind))
        .put(fix::tag::md_entry_type, '2')
        .put(fix::tag::symbol, market.name);
    fields.put(fix::tag::md_entry_px, trade.price.count, market.tick)
        .put(fix::tag::md_entry_size, trade.qty.count, market.lot);
    fields.put(fix::tag::md_entry_date, time.date()).put(fix::tag::md_entry_time, time.time_of_day());
    fields.put(fix::tag::trade_id, trade.number).put(fix::tag::aggressor_side, fix::code_of(trade.taker_side));
}

fix::Writer begin_increment(const FixSubscription& subscription, std::size_t entries) {
    fix::Writer message = subscription.session->begin(fix::type::market_data_incremental);
    return message.put(fix::tag::md_req_id, subscription.request_id).put(fix::tag::no_md_entries, entries);
}

}  // namespace

void FixMarketPublisher::start(FixSubscription& subscription) {
    subscription.kind == Interest::status ? send_status(subscription, false) : send_snapshot(subscription);
    if (subscription.is_snapshot_only) return;
    Watched& watched = markets_[subscription.market];
    watched.subscriptions.push_back(&subscription);
    const bool needs_prices = subscription.kind == Interest::levels && subscription.depth == 0 &&
                              (subscription.has_bids || subscription.has_offers);
    if (!needs_prices || std::exchange(watched.keeps_prices, true)) return;
    for (const Side side : {Side::buy, Side::sell}) {
        core().visit_levels(subscription.market, side, SIZE_MAX,
                            [&](const Level& level) { watched.prices.emplace(side, level.price); });
    }
}

void FixMarketPublisher::stop(FixSubscription& subscription) {
    const auto found = markets_.find(subscription.market);
    if (found == markets_.end()) return;
    std::erase(found->second.subscriptions, &subscription);
    if (found->second.subscriptions.empty()) markets_.erase(found);
}

std::vector<Level> FixMarketPublisher::levels_for(const FixSubscription& subscription) const {
    std::vector<Level> levels;
    for (const Side side : {Side::buy, Side::sell}) {
        if (!subscription.wants(side)) continue;
        core().visit_levels(subscription.market, side, subscription.depth == 0 ? SIZE_MAX : subscription.depth,
                            [&](const Level& level) { levels.push_back(level); });
    }
    return levels;
}

void FixMarketPublisher::send_snapshot(FixSubscription& subscription) {
    std::vector<BookChange> entries;
    if (subscription.kind == Interest::orders) {
        core().visit_orders(subscription.market, [&](const Order& order) {
            if (order.waiting || !subscription.wants(order.side)) return;
            entries.push_back(
                {BookChange::Kind::added, {order.side, order.price, core().shown(order.number)}, order.number});
        });
    } else {
        std::vector<Level> levels = levels_for(subscription);
        append_differences({}, levels, entries);
        if (subscription.depth != 0) subscription.sent = std::move(levels);
    }
    const Market& market = *core().catalog().market(subscription.market);
    fix::Writer message = subscription.session->begin(fix::type::market_data_snapshot);
    message.put(fix::tag::md_req_id, subscription.request_id)
        .put(fix::tag::symbol, market.name)
        .put(fix::tag::no_md_entries, entries.size());
    for (const BookChange& entry : entries) put_entry(message, entry, market, false);
    fix::Framer::finish(message);
}

void FixMarketPublisher::publish(const Effects& effects) {
    changed_.clear();
    const auto on_update = [&](const BookUpdate& update) {
        const auto found = markets_.find(update.market);
        if (found == markets_.end()) return;
        Watched& watched = found->second;
        const std::pair price{update.level.side, update.level.price};
        BookChange::Kind kind = BookChange::Kind::removed;
        if (update.level.qty && watched.keeps_prices) {
            kind = watched.prices.insert(price).second ? BookChange::Kind::added : BookChange::Kind::changed;
        } else {
            watched.prices.erase(price);
        }
        if (watched.levels.empty()) changed_.push_back(update.market);
        watched.levels.push_back({kind, update.level});
    };
    effects.visit(Overloaded{on_update,
                             Ignore<OrderAccepted, OrderChanged, OrderQueued, OrderClosed, Execution, Rejected>{},
                             IgnoreNotices{}});
    for (const MarketId market : changed_) publish_book(market, markets_.at(market), effects);
    for (const Notice& notice : effects.notices()) publish_notice(notice);
}

void FixMarketPublisher::publish_book(MarketId market, Watched& watched, const Effects& effects) {
    std::optional<std::span<const BookChange>> orders;
    for (const FixSubscription* const subscription : watched.subscriptions) {
        if (subscription->kind == Interest::status) continue;
        if (subscription->kind == Interest::orders && !orders) orders = order_changes_.of(core(), effects, market);
        const std::span<const BookChange> levels =
            subscription->depth == 0 ? watched.levels : std::span<const BookChange>{};
        send_increment(*subscription, subscription->kind == Interest::orders ? *orders : levels, effects.executions());
    }
    watched.levels.clear();
    watched.has_changed_in_batch = true;
}

void FixMarketPublisher::publish_notice(const Notice& notice) {
    const auto* const changed = std::get_if<MarketChanged>(&notice);
    const auto* const indicated = std::get_if<IndicationChanged>(&notice);
    const auto* const bust = std::get_if<TradeBusted>(&notice);
    MarketId market = bust != nullptr ? bust->trade.market : MarketId::none;
    if (changed != nullptr) market = changed->market.id;
    if (indicated != nullptr) market = indicated->indication.market;
    const auto found = markets_.find(market);
    if (found == markets_.end()) return;

    for (const FixSubscription* const subscription : found->second.subscriptions) {
        if (bust == nullptr && subscription->kind == Interest::status) send_status(*subscription, true);
        if (bust == nullptr || !subscription->has_trades) continue;
        fix::Writer message = begin_increment(*subscription, 1);
        put_trade(message, BookChange::Kind::removed, bust->trade, *core().catalog().market(market),
                  fix::TimeText{bust->trade.place.time});
        fix::Framer::finish(message);
    }
}

void FixMarketPublisher::on_batch_end() {
    std::vector<BookChange> changes;
    for (auto& [market, watched] : markets_) {
        if (!std::exchange(watched.has_changed_in_batch, false)) continue;
        for (FixSubscription* const subscription : watched.subscriptions) {
            if (subscription->depth == 0) continue;
            std::vector<Level> levels = levels_for(*subscription);
            changes.clear();
            append_differences(subscription->sent, levels, changes);
            if (changes.empty()) continue;
            subscription->sent = std::move(levels);
            subscription->is_incremental ? send_increment(*subscription, changes, {}) : send_snapshot(*subscription);
        }
    }
}

void FixMarketPublisher::send_increment(const FixSubscription& subscription, std::span<const BookChange> changes,
                                        std::span<const Execution> trades) {
    const auto wants_change = [&](const BookChange& change) { return subscription.wants(change.entry.side); };
    const auto wants_trade = [&](const Execution& trade) {
        return subscription.has_trades && trade.market == subscription.market;
    };
    const auto entries = std::ranges::count_if(changes, wants_change) + std::ranges::count_if(trades, wants_trade);
    if (entries == 0) return;

    const Market& market = *core().catalog().market(subscription.market);
    time_.set(core().time());
    fix::Writer message = begin_increment(subscription, static_cast<std::size_t>(entries));
    for (const Execution& trade : trades) {
        if (wants_trade(trade)) put_trade(message, BookChange::Kind::added, trade, market, time_);
    }
    for (const BookChange& change : changes) {
        if (wants_change(change))
            put_entry(message.put(fix::tag::md_update_action, static_cast<char>(change.kind)), change, market, true);
    }
    fix::Framer::finish(message);
}

void FixMarketPublisher::send_status(const FixSubscription& subscription, bool is_unsolicited) {
    const fix::Reply status =
        fix::security_status(subscription.request_id, *core().catalog().market(subscription.market),
                             core().indication(subscription.market), is_unsolicited);
    fix::Framer::finish(subscription.session->begin(status.type).raw(status.fields));
}

}  // namespace pitside::venue

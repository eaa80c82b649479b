#include "pitside/trader/feed/handler.hpp"

#include <fmt/core.h>

#include "pitside/base/log.hpp"

namespace pitside::feed {

Result<Plan> Plan::of(const Options& options) {
    auto venue = venue_named(options.venue);
    if (!venue) return venue.error();
    auto symbols = Symbols::of(options.symbols);
    if (!symbols) return symbols.error();
    if (options.connections == 0 || options.connections > venue->max_connections) {
        return Error{fmt::format("a feed of {} takes 1 to {} connections, not {}", venue->name, venue->max_connections,
                                 options.connections)};
    }
    if (options.depth == 0 || options.depth > Book::max_levels) {
        return Error{fmt::format("a book's depth is from 1 to {}, not {}", Book::max_levels, options.depth)};
    }
    Plan plan{*venue, options, *std::move(symbols)};
    Channels& channels = plan.options.channels;
    if (!channels.quotes && !channels.depth && !channels.trades) return Error{"a feed needs quotes, depth or trades"};
    channels.depth = channels.depth || (channels.quotes && !venue->has_quotes);
    return plan;
}

Handler::Handler(Plan plan, Listener& listener)
    : plan_{std::move(plan)},
      adapter_{plan_.venue.make({plan_.options, plan_.symbols})},
      context_{
          plan_.venue, plan_.options, plan_.symbols, *adapter_, listener, counters_, plan_.options.connections > 1} {
    if (context_.racing) race_.emplace();
    add_keepers();
}

void Handler::add_keepers() {
    while (keepers_.size() < symbols().size()) keepers_.emplace_back(context_, static_cast<SymbolId>(keepers_.size()));
    if (race_) seen_trades_.resize(keepers_.size());
}

Result<Handler::Outcome> Handler::on_message(std::size_t connection, std::string_view message, Timestamp received) {
    const Origin origin{connection, race_ ? adapter_->identity(message) : 0};
    // The same bytes twice on one connection are two messages.
    if (const Race::Winner* const first = race_ ? race_->find(origin.identity) : nullptr;
        first != nullptr && first->connection != connection &&
        (first->number == 0 || keepers_[first->symbol].numbering().follow(connection, first->number))) {
        return Outcome{Outcome::Kind::duplicate, received - first->received};
    }
    decoded_.clear();
    if (const Status decoded = adapter_->decode(message, decoded_); !decoded) return decoded.error();
    const Outcome outcome = deliver(origin, received);
    if (race_ && outcome.kind == Outcome::Kind::win) remember(origin, received);
    return outcome;
}

Result<Handler::Outcome> Handler::on_fetched(std::string_view target, std::string_view body, Timestamp received) {
    decoded_.clear();
    if (const Status decoded = adapter_->decode_fetched(target, body, decoded_); !decoded) return decoded.error();
    return deliver({}, received);
}

Handler::Outcome Handler::deliver(Origin origin, Timestamp received) {
    if (keepers_.size() != symbols().size()) add_keepers();
    const Channels& channels = options().channels;
    bool news = false;
    for (Trade& trade : std::span{decoded_.trades}.first(channels.trades ? decoded_.trades.size() : 0)) {
        if (race_ && !seen_trades_[trade.symbol].add(trade.id)) continue;
        trade.times.received = received;
        context_.listener.on_trade(trade);
        ++counters_.trades;
        news = true;
    }
    for (Quote& quote : std::span{decoded_.quotes}.first(channels.quotes ? decoded_.quotes.size() : 0)) {
        quote.times.received = received;
        news = keepers_[quote.symbol].take(quote) || news;
    }
    for (Update& update : decoded_.updates().first(channels.depth ? decoded_.updates().size() : 0)) {
        update.times.received = received;
        note_delay(update, origin);
        news = keepers_[update.symbol].take(update, origin) || news;
    }
    const bool stale = decoded_.has_data() && !news;
    if (!stale || !race_) ++counters_.messages;
    return {news ? Outcome::Kind::win : (stale ? Outcome::Kind::stale : Outcome::Kind::other)};
}

void Handler::remember(Origin origin, Timestamp received) {
    Race::Winner winner{origin.identity, received, 0, 0, static_cast<std::uint32_t>(origin.connection)};
    for (const Update& update : decoded_.updates()) {
        // A snapshot's bytes may come again in answer to a later request.
        if (update.snapshot || winner.number != 0) return;
        if (update.numbered) continue;
        winner.number = update.sequence;
        winner.symbol = update.symbol;
    }
    race_->add(winner);
}

void Handler::note_delay(const Update& update, Origin origin) {
    // A slow connection's copy says nothing of how late the feed is.
    Keeper& own = keepers_[update.symbol];
    const bool newest =
        update.numbered ? update.sequence > own.book().sequence() : own.numbering().leads(origin.connection);
    if (!newest || update.snapshot || update.times.exchange == Timestamp{}) return;
    const Duration delay = update.times.received - update.times.exchange;
    counters_.delay.record(delay);
    const bool late = is_late(update.times, options());
    if (late == std::exchange(context_.behind, late)) return;
    // The update's own book changes its state once it has it.
    for (Keeper& keeper : keepers_) {
        if (late || &keeper != &own) keeper.show_state();
    }
    if (late && !std::exchange(warned_of_delay_, true)) {
        log::warning(
            fmt::format("{}'s updates come {:.1f} s after the time that they bear, so its books are stale: check "
                        "this machine's clock, or raise max-delay",
                        venue().name, std::chrono::duration<double>{delay}.count()));
    }
}

Status Handler::recall(std::string_view message) {
    decoded_.clear();
    return adapter_->decode(message, decoded_);
}

void Handler::restore(Update& checkpoint) {
    add_keepers();
    if (options().channels.depth) keepers_[checkpoint.symbol].take(checkpoint, {});
}

void Handler::on_time(Timestamp now) {
    for (Keeper& keeper : keepers_) keeper.on_time(now);
}

void Handler::doubt(std::size_t connection) {
    for (Keeper& keeper : keepers_) keeper.doubt(connection);
}

void Handler::interrupt() {
    context_.behind = false;
    for (Keeper& keeper : keepers_) keeper.interrupt();
    if (race_) race_->clear();
    std::ranges::fill(seen_trades_, SeenTrades{});
}

}  // namespace pitside::feed

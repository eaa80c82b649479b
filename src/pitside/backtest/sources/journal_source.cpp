#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>
#include <unordered_map>

#include "pitside/backtest/sources/sources.hpp"
#include "pitside/base/overloaded.hpp"
#include "pitside/trader/connector/connector.hpp"
#include "pitside/trader/connector/native_terms.hpp"
#include "pitside/venue/journal/journal_reader.hpp"
#include "pitside/venue/journal/snapshots/snapshot.hpp"

namespace pitside::backtest {
namespace {

/// A market of the journal, and how many of its instrument's ticks and lots make one of its own.
struct JournalMarket {
    MarketId id{};
    std::int64_t ticks = 1;
    std::int64_t lots = 1;
};

std::int64_t subdivide(trader::Increment& step, const std::optional<trader::Increment>& given, std::string_view flag) {
    constexpr std::int64_t most_parts = 1'000'000;
    if (!given) return 1;
    if (step.units() % given->units() != 0 || step.units() / given->units() > most_parts) {
        throw BadInput{fmt::format("{} {} must divide the data's own, {}, into at most {} parts", flag,
                                   to_string(given->exact()), to_string(step.exact()), most_parts)};
    }
    return static_cast<std::int64_t>(std::exchange(step, *given).units() / given->units());
}

/// What does not fit becomes an amount that the core rejects.
template <class Counted>
Counted scaled(Counted amount, std::int64_t factor) noexcept {
    if (__builtin_mul_overflow(amount.count, factor, &amount.count)) amount.count = INT64_MAX;
    return amount;
}

venue::Core first_core(const venue::DataDirectory& directory) {
    return venue::restore_earliest_core(directory, 0, std::random_device{}()).or_throw();
}

/// Reruns a journal, and tells what traded and what was shown in its books. A command cannot be used as it is, as its
/// outcome hung on funds and sessions that ours would upset.
class FlowExtractor final : public EventReader {
public:
    FlowExtractor(const venue::DataDirectory& directory, venue::Until until, std::span<const JournalMarket> markets)
        : core_{first_core(directory)},
          reader_{venue::JournalReader::open(directory, core_).or_throw()},
          until_{until},
          markets_{markets} {
        for (const JournalMarket& market : markets) {
            const Market* const listed = core_.catalog().market(market.id);
            if (listed == nullptr) continue;
            core_.visit_orders(market.id, [&](const Order& order) {
                if (!order.waiting)
                    queue(order, order.display_qty ? std::min(order.display_qty, order.left) : order.left);
            });
            if (listed->state != MarketState::trading) show_state(*listed);
        }
    }

    std::span<const MarketEvent> next() override {
        const auto observe = [&](const Command&, Outcome, const venue::Effects& effects) { follow(effects); };
        while (events_.empty() && reader_.step(until_, observe).or_throw()) {
        }
        batch_.clear();
        std::swap(batch_, events_);
        return batch_;
    }

private:
    struct Copy {
        Ticks price;
        /// The order's total, and what the book shows of it.
        Lots qty;
        Lots shown;
    };

    void follow(const venue::Effects& effects) {
        effects.visit(Overloaded{
            [&](const venue::Execution& trade) {
                halted_.contains(trade.market) ? uncross(trade, effects)
                                               : execute(trade, effects.order(trade.maker).number);
            },
            [&](const venue::OrderQueued& queued) { queue(effects.order(queued), queued.shown); },
            [&](const venue::OrderChanged& changed) { change(effects.order(changed)); },
            [&](const venue::OrderClosed& closed) { remove(effects.order(closed)); },
            [&](const MarketChanged& changed) { show_state(changed.market); },
            Ignore<venue::OrderAccepted, BookUpdate, Rejected, FundsMoved, AssetAdded, AccountChanged, KeyAdded,
                   KeyRevoked>{},
            IgnorePerpetuals{},
            IgnoreOperations{},
        });
        effects.visit([&]<class Effect>(const Effect& effect) {
            if constexpr (std::same_as<Effect, FundingSettled>) fund(effect.mark);
        });
    }

    void fund(const MarkPrice& mark) {
        // From 8 decimals to an event's 12.
        const std::int64_t rate = std::int64_t{mark.funding_rate.count} * 10'000;
        send(mark.market, {.price = mark.price, .id = static_cast<std::uint64_t>(rate), .kind = EventKind::funding});
    }

    void send(MarketId market, MarketEvent event) {
        const auto found = std::ranges::find(markets_, market, &JournalMarket::id);
        if (found == markets_.end()) return;
        event.exchange = event.received = core_.time();
        event.market = static_cast<trader::InstrumentId>(found - markets_.begin());
        event.flags |= MarketEvent::last;
        if (begun_.insert(market).second && !halted_.contains(market)) send(market, {.kind = EventKind::resume});
        event.price = scaled(event.price, found->ticks);
        event.qty = scaled(event.qty, found->lots);
        events_.push_back(event);
    }

    void send(EventKind kind, const Order& order, Lots qty) {
        const auto id = static_cast<std::uint64_t>(order.number);
        send(order.market, {.price = order.price, .qty = qty, .id = id, .kind = kind, .side = order.side});
    }

    void show_state(const Market& market) {
        const bool trades = market.state == MarketState::trading;
        if (halted_.contains(market.id) != trades) return;
        if (!trades) halted_.insert(market.id);
        send(market.id, {.kind = trades ? EventKind::resume : EventKind::suspend, .cause = feed::BookFault::halted});
        if (trades) halted_.erase(market.id);
    }

    void execute(const venue::Execution& trade, OrderNumber maker) {
        send(trade.market,
             {.price = trade.price, .qty = trade.qty, .kind = EventKind::trade, .side = trade.taker_side});
        const auto found = resting_.find(maker);
        if (found == resting_.end()) return;
        found->second.shown -= trade.qty;
        send(trade.market, {.qty = trade.qty, .id = static_cast<std::uint64_t>(maker), .kind = EventKind::execution});
    }

    /// In an auction both orders were resting. One that is filled is removed when it closes.
    void uncross(const venue::Execution& trade, const venue::Effects& effects) {
        send(trade.market,
             {.price = trade.price, .qty = trade.qty, .kind = EventKind::trade, .flags = MarketEvent::no_taker});
        for (const venue::OrderFill& fill : {trade.maker, trade.taker}) {
            if (fill.progress.left) change(effects.order(fill));
        }
    }

    /// Each slice of an iceberg is an order of its own.
    void queue(const Order& order, Lots shown) {
        remove(order);
        resting_[order.number] = {order.price, order.qty, shown};
        send(EventKind::add, order, shown);
    }

    void remove(const Order& order) {
        if (resting_.erase(order.number) > 0) send(EventKind::remove, order, {});
    }

    void change(const Order& order) {
        const auto found = resting_.find(order.number);
        if (found == resting_.end()) return;
        Copy& copy = found->second;
        if (order.price != copy.price || order.qty > std::exchange(copy.qty, order.qty)) return remove(order);
        if (order.left < copy.shown) send(EventKind::modify, order, copy.shown = order.left);
    }

    venue::Core core_;
    venue::JournalReader reader_;
    venue::Until until_;
    std::span<const JournalMarket> markets_;
    std::unordered_map<OrderNumber, Copy> resting_;
    std::set<MarketId> begun_;
    std::set<MarketId> halted_;
    /// Those that are gathering, and those that were last given out.
    std::vector<MarketEvent> events_;
    std::vector<MarketEvent> batch_;
};

class JournalSource final : public Source {
public:
    JournalSource(const venue::DataDirectory& directory, const WantedMarkets& wanted) : directory_{directory} {
        title = "the journal in " + directory.root();
        venue::Core core = first_core(directory);
        std::map<MarketId, std::uint64_t> activity;
        const auto survey = [&](const Command&, Outcome, const venue::Effects& effects) {
            if (activity.empty()) first = core.time();
            for (const Event& event : effects.events()) {
                if (const auto* const update = std::get_if<BookUpdate>(&event)) ++activity[update->market];
            }
        };
        venue::JournalReader::open(directory, core).or_throw().run({}, survey).or_throw();
        // The venue may be running, and every run is to see the same.
        until_.seq = core.seq();
        last = core.time();

        std::vector<std::string_view> names;
        std::vector<std::uint64_t> counts;
        for (const auto& [id, market] : core.catalog().markets()) {
            names.push_back(market.name.view());
            counts.push_back(activity[id]);
        }
        const auto busiest = static_cast<std::size_t>(std::ranges::max_element(counts) - counts.begin());
        for (const std::size_t place : trader::choose_markets(wanted.names, names, busiest)) {
            if (counts[place] == 0) {
                throw BadInput{fmt::format("there is nothing to trade on: the book of {} never changes in {}",
                                           quote(names[place]), printable(title))};
            }
            list(*core.catalog().market(names[place]), core.catalog(), wanted.terms[instruments.size()]);
        }
    }

    [[nodiscard]] std::unique_ptr<EventReader> read(EventClock /*clock*/, EventKinds /*without*/) const override {
        return std::make_unique<FlowExtractor>(directory_, until_, markets_);
    }

private:
    void list(const Market& market, const Catalog& catalog, const trader::GivenTerms& given) {
        trader::Instrument& instrument = instruments.emplace_back(trader::instrument_of(market, catalog));
        markets_.push_back({market.id, subdivide(instrument.tick, given.tick, "--tick"),
                            subdivide(instrument.lot, given.lot, "--lot")});
        instrument.min_qty = scaled(instrument.min_qty, markets_.back().lots);
        trader::impose(given, instrument);
        books.push_back(BookData::orders);
        has_funding = has_funding || market.is_perpetual();
    }

    venue::DataDirectory directory_;
    venue::Until until_;
    std::vector<JournalMarket> markets_;
};

}  // namespace

std::unique_ptr<Source> journal_source(const venue::DataDirectory& directory, const WantedMarkets& wanted) {
    return std::make_unique<JournalSource>(directory, wanted);
}

}  // namespace pitside::backtest

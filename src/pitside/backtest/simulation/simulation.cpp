#include "pitside/backtest/simulation/simulation.hpp"

#include <algorithm>
#include <deque>

#include "pitside/backtest/results/recorder.hpp"
#include "pitside/backtest/simulation/exchange.hpp"
#include "pitside/trader/paper/delay_line.hpp"

namespace pitside::backtest {
namespace {

/// The books of a market of orders come from the core, so only the others are read a second time.
std::unique_ptr<EventReader> read_as_received(const Source& source, const Conditions& conditions) {
    if (std::ranges::all_of(source.books, [](BookData data) { return data == BookData::orders; })) return nullptr;
    return source.read(EventClock::received, conditions.unused_events(source));
}

}  // namespace

/// The exchange, the trader, and the lines between them, under one clock.
class Simulation::State final : SimulatedExchange::Link, trader::Trader::Host {
public:
    State(const Source& source, trader::StrategySet strategies, const Conditions& conditions, const Sampling& sampling)
        : strategies_{std::move(strategies)},
          instruments_{source.instruments},
          venues_{conditions.by_venue()},
          feed_latency_{std::ranges::min_element(venues_, {}, &Conditions::feed_latency)->feed_latency},
          exchange_{source, conditions, *this},
          feed_{read_as_received(source, conditions)},
          requests_{venues_.size()},
          answers_{venues_.size()},
          news_{venues_.size()},
          trader_{{source.instruments, strategies_, open_accounts(), *this, false}},
          // Zero would stand for "never".
          now_{std::max(source.first, Timestamp{Duration{1}})},
          recorder_{source, trader_, sampling, now_} {
        for (trader::InstrumentId id = 0; id < source.books.size(); ++id) {
            markets_.emplace_back(source.books[id], conditions.quotes);
            if (source.books[id] == BookData::orders) trader_.show_own_orders(id);
        }
        plan_feed();
        while (step(now_ - Duration{1})) {
        }
        for (trader::VenueId venue = 0; venue < venues_.size(); ++venue) trader_.on_connected(false, venue);
    }

    [[nodiscard]] trader::Desk& desk(std::uint32_t strategy) noexcept { return trader_.desk(strategy); }

    bool elapse(Duration length) {
        trader_.catch_up();
        const Timestamp until = now_ + std::clamp<Duration>(length, {}, Timestamp::max() - now_ - Duration{1});
        while (step(std::min(until, end_of_data()))) {
        }
        const bool in_time = until <= end_of_data();
        advance_to(std::min(until, end_of_data()));
        trader_.catch_up();
        return in_time && !trader_.orders().stopped();
    }

    Findings finish(FunctionRef<void(std::uint64_t)> progress) {
        constexpr std::uint64_t steps_between_progress = 1 << 14;
        trader_.catch_up();
        for (std::uint64_t steps = 1; step(end_of_data()); ++steps) {
            if (steps % steps_between_progress == 0) progress(exchange_.events_played());
        }
        advance_to(end_of_data());
        const Timestamp end = now_;
        // With its orders gone, the last book is other people's alone, and gives a fair mark.
        trader_.stop();
        while (next_on_lines() != Timestamp::max() || !trader_.orders().live().empty()) {
            PITSIDE_INVARIANT(step(Timestamp::max() - Duration{1}));
        }
        return recorder_.finish(end, now_, exchange_.events_played());
    }

private:
    struct FundingDue {
        trader::InstrumentId instrument = 0;
        double rate = 0;
        double price = 0;
    };
    struct Answer {
        trader::Report report;
        /// Of the exchange's book, just before.
        double mid = 0;
    };

    /// The way to one venue.
    class Route final : public trader::RequestSink {
    public:
        Route(State& state, trader::VenueId venue) noexcept : state_{state}, venue_{venue} {}
        virtual ~Route() = default;

        void send(std::span<const trader::Request> requests) override { state_.send(venue_, requests); }

        std::optional<trader::Refusal> refuses(std::size_t orders) override {
            if (state_.venues_[venue_].order_limit.has_room(orders, state_.now_)) return std::nullopt;
            return trader::Refusal::venue_order_limit;
        }

    private:
        State& state_;
        trader::VenueId venue_;
    };

    std::vector<trader::AccountLink> open_accounts() {
        std::vector<trader::AccountLink> accounts;
        accounts.reserve(venues_.size());
        for (trader::VenueId venue = 0; venue < venues_.size(); ++venue) {
            accounts.push_back({&routes_.emplace_back(*this, venue), nullptr, venues_[venue].account.funding()});
        }
        return accounts;
    }

    [[nodiscard]] trader::VenueId venue_of(trader::InstrumentId id) const noexcept { return instruments_[id].venue; }

    [[nodiscard]] Timestamp now() const override { return now_; }

    /// When the recorder had the last event. It is not known before the exchange has played that.
    [[nodiscard]] Timestamp end_of_data() const noexcept {
        if (exchange_.next_due() != Timestamp::max()) return Timestamp::max() - Duration{1};
        return std::max(exchange_.last_received(), last_played_);
    }

    [[nodiscard]] Timestamp next_on_lines() const noexcept {
        return std::min({requests_.next_due(), answers_.next_due(), news_.next_due(), feed_due_});
    }

    void advance_to(Timestamp time) {
        now_ = std::max(now_, time);
        recorder_.observe(now_);
    }

    /// Does the next thing, if that is due by then. What is recorded goes first, so that a tie is never in our favour.
    bool step(Timestamp limit) {
        const Timestamp due = std::min({exchange_.next_due(), next_on_lines(), wake_at_});
        if (due > limit) return false;
        advance_to(due);
        if (due == exchange_.next_due()) {
            last_played_ = now_;
            exchange_.play_next();
        } else if (due == requests_.next_due()) {
            arrive(requests_.pop());
        } else if (due == answers_.next_due()) {
            std::visit([this](const auto& news) { deliver(news); }, answers_.pop());
        } else if (due == feed_due_) {
            play_feed();
        } else if (due == news_.next_due()) {
            deliver(news_.pop());
        } else {
            wake_at_ = Timestamp::max();
            trader_.wake();
        }
        return true;
    }

    void plan_feed() noexcept {
        const Timestamp received = feed_.next_time();
        feed_due_ = received == Timestamp::max() ? received : received + feed_latency_;
    }

    void play_feed() {
        feed_.play([this](std::span<const MarketEvent> events) -> std::size_t {
            MarketReplay& market = markets_[events.front().market];
            if (market.data() == BookData::orders) return 1;
            if (venues_.size() > 1 && venues_[venue_of(events.front().market)].feed_latency > feed_latency_) {
                publish(events.front());
                return 1;
            }
            if (events.front().kind == EventKind::level) return market.apply_levels(events, trader_);
            deliver(events.front());
            return 1;
        });
        plan_feed();
    }

    void deliver(const MarketEvent& event) {
        if (event.kind == EventKind::trade) {
            if (const auto trade = trade_of(event, trader_.book(event.market))) trader_.on_trade(*trade);
        } else if (event.kind == EventKind::resume || event.kind == EventKind::suspend) {
            recorder_.on_state(event);
        }
        markets_[event.market].apply(event, trader_);
    }

    void deliver(const Answer& answer) {
        mid_of_answer_ = answer.mid;
        trader_.on_report(answer.report, venue_of(answer.report.instrument));
    }
    void deliver(const FundingDue& due) { trader_.on_funding_rate(due.instrument, due.rate, due.price); }

    void arrive(const trader::Request& request) {
        if (request.places()) {
            const trader::NewOrder& terms = request.terms;
            recorder_.on_arrival(request.order, now_,
                                 exchange_.book(terms.instrument).quantity_at(terms.side, terms.price));
        }
        exchange_.take(request, now_);
    }

    void answer(trader::InstrumentId instrument, const std::variant<Answer, FundingDue>& news) {
        const trader::VenueId venue = venue_of(instrument);
        answers_.push(venue, now_ + venues_[venue].order_latency.response(now_), news);
    }

    void publish(const MarketEvent& event) override {
        const trader::VenueId venue = venue_of(event.market);
        news_.push(venue, event.received + venues_[venue].feed_latency, event);
    }

    void report(const trader::Report& report) override {
        answer(report.instrument, Answer{report, exchange_.mid(report.instrument)});
    }

    /// It follows the fills that came before it, and so meets the position that the exchange had.
    void settle_funding(trader::InstrumentId instrument, double rate, double price) override {
        answer(instrument, FundingDue{instrument, rate, price});
    }

    void send(trader::VenueId venue, std::span<const trader::Request> requests) {
        const Timestamp due = now_ + venues_[venue].order_latency.entry(now_);
        for (const trader::Request& request : requests) {
            if (request.places()) venues_[venue].order_limit.count_order(now_);
            recorder_.on_request(request, now_);
            requests_.push(venue, due, request);
        }
    }

    void wake_at(Timestamp time) override { wake_at_ = time; }

    void on_fill(std::uint32_t owner, const trader::OwnFill& fill) override {
        recorder_.on_fill(owner, fill, mid_of_answer_, now_);
    }
    void on_order(std::uint32_t owner, const trader::OwnOrder& order) override {
        if (order.done()) recorder_.on_close(owner, order, now_);
    }
    void on_signal(std::uint32_t owner, std::string_view name, double value) override {
        recorder_.on_signal(owner, name, value);
    }

    trader::StrategySet strategies_;
    std::span<const trader::Instrument> instruments_;
    /// By venue.
    std::vector<Conditions> venues_;
    std::deque<Route> routes_;
    /// The least of any venue.
    Duration feed_latency_;
    SimulatedExchange exchange_;
    EventCursor<&MarketEvent::received> feed_;
    /// As the trader knows them.
    std::vector<MarketReplay> markets_;
    trader::DelayLines<trader::Request> requests_;
    trader::DelayLines<std::variant<Answer, FundingDue>> answers_;
    /// What the core publishes, and the events of a venue whose feed is slower.
    trader::DelayLines<MarketEvent> news_;
    trader::Trader trader_;
    Timestamp now_;
    Recorder recorder_;
    Timestamp feed_due_ = Timestamp::max();
    Timestamp wake_at_ = Timestamp::max();
    Timestamp last_played_ = now_;
    double mid_of_answer_ = 0;
};

Simulation::Simulation(const Source& source, trader::StrategySet strategies, const Conditions& conditions,
                       const Sampling& sampling)
    : state_{std::make_unique<State>(source, std::move(strategies), conditions, sampling)} {}

Simulation::Simulation(Simulation&& other) noexcept = default;
Simulation& Simulation::operator=(Simulation&& other) noexcept = default;
Simulation::~Simulation() = default;

bool Simulation::elapse(Duration length) { return state_->elapse(length); }

trader::Desk& Simulation::desk(std::uint32_t strategy) noexcept { return state_->desk(strategy); }

Findings Simulation::finish(FunctionRef<void(std::uint64_t)> progress) && {
    return std::exchange(state_, nullptr)->finish(progress);
}

}  // namespace pitside::backtest

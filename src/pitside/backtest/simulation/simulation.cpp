#include "pitside/backtest/simulation/simulation.hpp"

#include <algorithm>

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
class Simulation::State final : SimulatedExchange::Link, trader::RequestSink, trader::Trader::Host {
public:
    State(const Source& source, trader::StrategySet strategies, const Conditions& conditions, const Sampling& sampling)
        : strategies_{std::move(strategies)},
          conditions_{conditions},
          exchange_{source, conditions, *this},
          feed_{read_as_received(source, conditions)},
          trader_{{source.instruments,
                   strategies_,
                   *this,
                   *this,
                   nullptr,
                   false,
                   {.base = conditions.account.base_balance, .quote = conditions.account.quote_balance}}},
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
        trader_.on_connected(false);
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
            std::visit([this](const auto& answer) { deliver(answer); }, answers_.pop());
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
        feed_due_ = received == Timestamp::max() ? received : received + conditions_.feed_latency;
    }

    void play_feed() {
        feed_.play([this](std::span<const MarketEvent> events) -> std::size_t {
            MarketReplay& market = markets_[events.front().market];
            if (events.front().kind == EventKind::level) return market.apply_levels(events, trader_);
            if (market.data() != BookData::orders) deliver(events.front());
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
        trader_.on_report(answer.report);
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

    [[nodiscard]] Timestamp answer_due() const noexcept { return now_ + conditions_.order_latency.response(now_); }

    void publish(const MarketEvent& event) override { news_.push(event.received + conditions_.feed_latency, event); }

    void report(const trader::Report& report) override {
        answers_.push(answer_due(), Answer{report, exchange_.mid(report.instrument)});
    }

    /// It follows the fills that came before it, and so meets the position that the exchange had.
    void settle_funding(trader::InstrumentId instrument, double rate, double price) override {
        answers_.push(answer_due(), FundingDue{instrument, rate, price});
    }

    void send(std::span<const trader::Request> requests) override {
        const Timestamp due = now_ + conditions_.order_latency.entry(now_);
        for (const trader::Request& request : requests) {
            if (request.places()) conditions_.order_limit.count_order(now_);
            recorder_.on_request(request, now_);
            requests_.push(due, request);
        }
    }

    std::optional<trader::Refusal> refuses(std::size_t orders) override {
        if (conditions_.order_limit.has_room(orders, now_)) return std::nullopt;
        return trader::Refusal::venue_order_limit;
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
    Conditions conditions_;
    SimulatedExchange exchange_;
    EventCursor<&MarketEvent::received> feed_;
    /// As the trader knows them.
    std::vector<MarketReplay> markets_;
    trader::DelayLine<trader::Request> requests_;
    trader::DelayLine<std::variant<Answer, FundingDue>> answers_;
    /// What the core publishes.
    trader::DelayLine<MarketEvent> news_;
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

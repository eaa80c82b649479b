#include "pitside/venue/history/history.hpp"

#include <fmt/core.h>

#include <utility>

#include "pitside/base/log.hpp"
#include "pitside/venue/history/audit/busts.hpp"
#include "pitside/venue/history/relay.hpp"

namespace pitside::venue {
namespace {

using history::PendingQuery;

constexpr std::chrono::milliseconds retry_interval{20};
constexpr std::chrono::milliseconds slow_search{100};
constexpr std::chrono::milliseconds relay_interval{250};

/// Each node has a file of its own, and all share a database.
std::unique_ptr<Consumer> make_writer(const history::StoreOpener& open, const HistoryOptions& options,
                                      const Readers& readers, const std::shared_ptr<history::WriterState>& state) {
    using namespace history;
    if (options.store != HistoryStore::postgres) return std::make_unique<Writer>(open, state);
    const auto access = options.filled_by_sink ? Store::Access::read : Store::Access::write;
    return std::make_unique<Relay>(outlet_of(open, access), readers, state,
                                   Relay::Options{"the history database", relay_interval, options.filled_by_sink});
}

}  // namespace

/// All that one search touches. It belongs to a helper thread during `run`, and to the loop's at other times.
class History::Searcher {
public:
    /// With no `open`, it searches only the tail.
    Searcher(history::StoreOpener open, Duration timeout) : open_{std::move(open)}, timeout_{timeout} {}

    void prepare(const PendingQuery& pending, const History& history) {
        subject_ = pending.subject;
        query_ = pending.query;
        step_ = pending.step;
        stored_ = open_ ? history.writer_->stored.load() : 0;
        const bool minds_busts = subject_ == PendingQuery::Subject::candles || query_.without_busted;
        needed_ = step_ ? query_.from_number : minds_busts ? history.last_bust_ : 0;
        if (subject_ == PendingQuery::Subject::orders) {
            orders_ = history.orders_.view(query_.account.id, query_.market);
        } else if (subject_ == PendingQuery::Subject::trades) {
            trades_ = history.trades_.view(query_.account.id, query_.market);
        }
        const Catalog& source = history.sequencer_.core().catalog();
        history::learn_new(catalog_, catalog_.assets(), source.assets());
        history::learn_new(catalog_, catalog_.markets(), source.markets());
    }

    void run() {
        const Instant start = std::chrono::steady_clock::now();
        deadline_ = start + timeout_;
        const auto read_page = [this](const history::Selection& selection) { return read(selection); };
        const history::StoredRows stored{stored_, catalog_, read_page};
        if (stored_ < needed_) {
            outcome_ = history::Unanswered{
                true, fmt::format("history has yet to store commands {} to {}", stored_ + 1, needed_)};
        } else if (!step_) {
            find_rows(stored);
        } else if (const auto more = step_(stored)) {
            outcome_ = PendingQuery::Answer{.has_more = *more};
        } else {
            outcome_ = history::Unanswered{false, more.error().message};
        }
        took_ = std::chrono::steady_clock::now() - start;
    }

    [[nodiscard]] Duration took() const noexcept { return took_; }

    Result<PendingQuery::Answer, history::Unanswered> take_outcome() {
        orders_ = {};
        trades_ = {};
        step_ = {};
        return std::move(outcome_);
    }

    /// Any thread may call this.
    void cancel() noexcept { canceled_ = true; }

private:
    void find_rows(const history::StoredRows& stored) {
        const auto keep = [&](auto found, auto member) {
            if (!found) return void(outcome_ = found.error());
            outcome_ = PendingQuery::Answer{};
            (*outcome_).*member = std::move(*found);
        };
        using Subject = PendingQuery::Subject;
        using Answer = PendingQuery::Answer;
        const auto keep_stored = [&]<class Record>(history::Table table, std::vector<Record> Answer::* member) {
            keep(history::search_stored<Record>(table, query_, stored), member);
        };
        switch (subject_) {
        case Subject::orders: keep(search(query_, orders_, stored), &Answer::orders); break;
        case Subject::trades:
            keep(query_.without_busted && needed_ != 0 ? search_standing_trades(query_, trades_, stored)
                                                       : search(query_, trades_, stored),
                 &Answer::trades);
            break;
        case Subject::candles: keep(search_candles(query_, stored), &Answer::candles); break;
        case Subject::transfers: keep_stored(history::Table::transfers, &Answer::transfers); break;
        case Subject::postings: keep_stored(history::Table::postings, &Answer::postings); break;
        case Subject::liquidations: keep_stored(history::Table::liquidations, &Answer::liquidations); break;
        case Subject::fundings: keep_stored(history::Table::fundings, &Answer::fundings); break;
        }
    }

    Result<history::Page> read(const history::Selection& selection) {
        if (!store_ || store_->superseded()) {
            store_.reset();
            auto opened = open_(history::Store::Access::read,
                                [this] { return canceled_ || std::chrono::steady_clock::now() > deadline_; });
            if (!opened) return opened.error();
            store_ = std::move(*opened);
        }
        auto page = store_->read(selection);
        if (!page) store_.reset();
        if (page && page->cursor.seq < needed_) return Error{"the store has gone back"};
        return page;
    }

    history::StoreOpener open_;
    Duration timeout_;
    Instant deadline_;
    Duration took_{};
    std::atomic<bool> canceled_ = false;
    std::unique_ptr<history::Store> store_;
    Catalog catalog_;

    PendingQuery::Subject subject_{};
    history::Query query_;
    history::Step step_;
    Sequence stored_ = 0;
    /// The command that the store must have reached.
    Sequence needed_ = 0;
    history::TailView<PastOrder> orders_;
    history::TailView<PastTrade> trades_;
    Result<PendingQuery::Answer, history::Unanswered> outcome_ = history::Unanswered{};
};

History::History(transport::Loop& loop, Sequencer& sequencer, history::StoreOpener open, const HistoryOptions& options)
    : orders_{options.tail_rows},
      trades_{options.tail_rows},
      loop_{loop},
      sequencer_{sequencer},
      options_{options},
      writer_{std::make_shared<history::WriterState>()},
      reader_{sequencer.readers().add("history", make_writer(open, options, sequencer.readers(), writer_))},
      tail_lane_{std::make_unique<Searcher>(nullptr, options.query_timeout)},
      store_lane_{std::make_unique<Searcher>(std::move(open), options.query_timeout)},
      retry_timer_{loop, [this] { retry(); }},
      backpressure_interval_{
          TokenRate::per_second(options.store == HistoryStore::sqlite ? options.backpressure_rate : 0).interval} {}

History::~History() {
    store_lane_.searcher->cancel();
    for (const Lane* const lane : {&tail_lane_, &store_lane_}) {
        if (lane->searching) loop_.abandon(*lane->searching);
    }
}

void History::ask(const std::shared_ptr<PendingQuery>& pending) {
    const Sequence recovered_from = sequencer_.last_applied() - commands_seen_;
    orders_.start_after(recovered_from);
    trades_.start_after(recovered_from);
    last_bust_ = std::max(last_bust_, recovered_from);
    pending->query.as_of = sequencer_.last_applied();
    const AccountId account = pending->query.account.id;
    Lane& lane = suits_tail(*pending) ? tail_lane_ : store_lane_;
    lane.queue.push(account, {pending, account, loop_.now() + options_.query_timeout});
    start_next(lane);
}

/// The tail has no index, so it is tried alone only if it has all the rows, or the store is slow.
bool History::suits_tail(const PendingQuery& pending) const noexcept {
    if (pending.step || pending.subject >= PendingQuery::Subject::candles) return false;
    if (store_lane_.was_slow || (store_lane_.searching && loop_.now() - store_lane_.started > slow_search)) return true;
    const history::Query& query = pending.query;
    return (pending.subject == PendingQuery::Subject::orders ? orders_.dropped(query.account.id, query.market)
                                                             : trades_.dropped(query.account.id, query.market)) == 0;
}

void History::start_next(Lane& lane) {
    while (!lane.searching && !lane.queue.empty()) {
        const Waiting waiting = lane.queue.pop();
        const auto pending = waiting.pending.lock();
        if (!pending) continue;
        lane.searcher->prepare(*pending, *this);
        lane.started = loop_.now();
        lane.searching = loop_.offload([searcher = lane.searcher.get()] { searcher->run(); },
                                       [this, &lane, waiting] { on_searched(lane, waiting); });
    }
}

void History::on_searched(Lane& lane, const Waiting& waiting) {
    lane.searching.reset();
    lane.was_slow = lane.searcher->took() > slow_search;
    lane.queue.charge(waiting.account, lane.searcher->took());
    auto outcome = lane.searcher->take_outcome();
    if (const auto pending = waiting.pending.lock()) {
        if (outcome) {
            answer(*pending, std::move(*outcome));
        } else if (&lane == &tail_lane_) {
            store_lane_.queue.push(waiting.account, waiting);
        } else {
            postpone_or_refuse(waiting, *pending, outcome.error());
        }
    }
    start_next(tail_lane_);
    start_next(store_lane_);
}

void History::postpone_or_refuse(const Waiting& waiting, PendingQuery& pending, const history::Unanswered& why) {
    if (!why.lagging) {
        if (std::exchange(last_failure_, why.cause) != why.cause) log::error("a history query failed: " + why.cause);
        answer(pending, Error{"the venue cannot read its history; its log says why"});
    } else if (loop_.now() >= waiting.deadline) {
        answer(pending, Error{why.cause + "; try again later"});
    } else {
        postponed_.push_back(waiting);
        if (!retry_timer_.running()) retry_timer_.start_after(retry_interval);
    }
}

void History::retry() {
    for (const Waiting& waiting : std::exchange(postponed_, {})) store_lane_.queue.push(waiting.account, waiting);
    start_next(store_lane_);
}

void History::answer(PendingQuery& pending, Result<PendingQuery::Answer> answer) {
    ++(answer ? answered_ : refused_);
    pending.answer = std::move(answer);
    pending.on_answered();
}

/// A store that is stalled, or has yet to be found sound, would gain nothing by it.
void History::on_submitted(history::Backpressure::Client& client) noexcept {
    const Sequence stored = writer_->stored;
    if (last_seen_ <= stored + options_.backpressure_lag || backpressure_interval_ == Duration{}) return;
    if (stored == 0 || writer_->stalled || sequencer_.readers().broken(reader_)) return;
    backpressure_.count(client, backpressure_interval_, loop_.now());
}

bool History::wind_up() noexcept {
    writer_->hurry = true;
    return writer_->stored >= sequencer_.last_synced() || writer_->stalled || sequencer_.readers().broken(reader_);
}

void History::report(MetricsPage& page) const {
    const bool stalled = writer_->stalled || sequencer_.readers().broken(reader_);
    const Sequence stored = writer_->stored;
    page.gauge("pitside_history_lag_commands", "Applied commands that the history store does not cover yet.",
               static_cast<double>(sequencer_.last_applied() - std::min(stored, sequencer_.last_applied())));
    page.gauge("pitside_history_stalled", "1 while the history store cannot be written.", stalled ? 1 : 0);
    page.counter("pitside_history_rows_total", "Orders, trades and transfers stored.", writer_->rows);
    page.counter("pitside_history_paced_commands_total",
                 "Commands that came above the rate that a lagging store allows.", backpressure_.paced());
    for (const auto& [outcome, count] : {std::pair{"answered", answered_}, std::pair{"refused", refused_}}) {
        page.counter("pitside_history_queries_total", "Queries for past orders and trades.", count,
                     {{"outcome", outcome}});
    }
}

}  // namespace pitside::venue

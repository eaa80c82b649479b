#pragma once

#include <functional>
#include <memory>

#include "pitside/base/overloaded.hpp"
#include "pitside/transport/io/loop.hpp"
#include "pitside/venue/history/backpressure.hpp"
#include "pitside/venue/history/fair_queue.hpp"
#include "pitside/venue/history/options.hpp"
#include "pitside/venue/history/search.hpp"
#include "pitside/venue/sequencer/sequencer.hpp"

namespace pitside::venue {
namespace history {

struct WriterState;

/// A query on its way. It is dropped if its asker lets go of it.
struct PendingQuery {
    enum class Subject : std::uint8_t { orders, trades, candles, transfers, postings, liquidations, fundings };

    struct Answer {
        std::vector<PastOrder> orders;
        std::vector<PastTrade> trades;
        std::vector<Candle> candles;
        std::vector<Transfer> transfers;
        std::vector<PastPosting> postings;
        std::vector<PastLiquidation> liquidations;
        std::vector<PastFunding> fundings;
        /// Of a step.
        bool has_more = false;
    };

    Subject subject{};
    Query query;
    /// Called in a later turn, once `answer` is set.
    std::function<void()> on_answered;
    /// An error is fit for the client, who may try again later.
    std::optional<Result<Answer>> answer;
    /// In place of a search, once the store has reached the command `query.from_number`.
    Step step;
};

}  // namespace history

/// A node's history: the writer on a reader's thread, the tail on the loop's, and queries on the loop's helpers. All
/// of this is called on the loop's thread, and none of it blocks.
class History {
public:
    /// Before the sequencer is opened.
    History(transport::Loop& loop, Sequencer& sequencer, history::StoreOpener open, const HistoryOptions& options);
    History(const History&) = delete;
    History& operator=(const History&) = delete;
    ~History();

    /// Each command, from the start of recovery.
    void on_applied(Sequence seq, const Effects& effects) {
        ++commands_seen_;
        last_seen_ = seq;
        history::for_each_record(seq, effects,
                                 Overloaded{
                                     [this](const PastOrder& order) { orders_.add(order); },
                                     [this](const PastTrade& trade) { trades_.add(trade); },
                                 });
        for (const Notice& notice : effects.notices()) {
            if (std::holds_alternative<TradeBusted>(notice)) last_bust_ = seq;
            if (std::holds_alternative<PositionChanged>(notice)) backpressure_.count_position_change();
        }
    }

    /// The answer shows every command applied so far. An account or market that the query names must exist.
    void ask(const std::shared_ptr<history::PendingQuery>& pending);

    /// For each command that a client has sent. While the store lags, that may put off the client's next.
    void on_submitted(history::Backpressure::Client& client) noexcept;

    /// For a node that stops: asks the writer to store what is left, and says whether there is nothing to wait for.
    [[nodiscard]] bool wind_up() noexcept;

    void report(MetricsPage& page) const;

private:
    struct Waiting {
        std::weak_ptr<history::PendingQuery> pending;
        AccountId account{};
        Instant deadline;
    };
    class Searcher;

    /// One search at a time, which leaves the other helpers to the journal.
    struct Lane {
        std::unique_ptr<Searcher> searcher;
        history::FairQueue<Waiting> queue;
        std::optional<transport::WorkId> searching;
        Instant started;
        /// The last search was.
        bool was_slow = false;
    };

    [[nodiscard]] bool suits_tail(const history::PendingQuery& pending) const noexcept;
    void start_next(Lane& lane);
    void on_searched(Lane& lane, const Waiting& waiting);
    void postpone_or_refuse(const Waiting& waiting, history::PendingQuery& pending, const history::Unanswered& why);
    void retry();
    void answer(history::PendingQuery& pending, Result<history::PendingQuery::Answer> answer);

    history::Tail<PastOrder> orders_;
    history::Tail<PastTrade> trades_;
    std::uint64_t commands_seen_ = 0;
    Sequence last_seen_ = 0;
    /// No later command has busted a trade.
    Sequence last_bust_ = 0;

    transport::Loop& loop_;
    Sequencer& sequencer_;
    HistoryOptions options_;
    std::shared_ptr<history::WriterState> writer_;
    std::size_t reader_;

    /// The first never touches the store, so a store that hangs holds up only the queries that need it.
    Lane tail_lane_;
    Lane store_lane_;
    std::vector<Waiting> postponed_;
    transport::Timer retry_timer_;

    history::Backpressure backpressure_;
    /// Zero if there is to be none.
    Duration backpressure_interval_;

    std::string last_failure_;
    std::uint64_t answered_ = 0;
    std::uint64_t refused_ = 0;
};

}  // namespace pitside::venue

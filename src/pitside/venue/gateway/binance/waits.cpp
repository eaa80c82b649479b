#include "pitside/venue/gateway/binance/waits.hpp"

#include <algorithm>

#include "pitside/venue/gateway/access.hpp"
#include "pitside/venue/gateway/binance/slices.hpp"

namespace pitside::venue::binance_gateway {
namespace {

// History answers one query at a time, so a longer line would only run into the deadline. No account may fill it, nor
// may all who have no key together, and one that has nothing in it may always join.
constexpr std::size_t longest_line = 1024;
constexpr std::size_t longest_own_line = 256;

/// For the cluster, and for candle series. Each call in one holds its parameters, even when its client has gone.
constexpr std::size_t longest_wait = 4096;

/// Counts the call among those that wait. If it is false, there are too many, and the call has failed.
bool join_line(Call& call, std::size_t& line) {
    if (line == longest_wait) {
        call.fail(failures::busy());
        return false;
    }
    ++line;
    return true;
}

/// The markets that are left, with the next one last.
void await_candles(Call& call, const std::shared_ptr<std::vector<PlacedMarket>>& left, Next next) {
    const auto pass_whole = [left](Call&) {
        if (left->empty() || left->back().series() == nullptr) return false;
        left->pop_back();
        return true;
    };
    in_slices(call, pass_whole, [left, next = std::move(next)](Call& asked) {
        if (left->empty()) return next(asked);
        if (!join_line(asked, asked.shards.awaiting_candles)) return;
        const PlacedMarket awaited = left->back();
        awaited.data().candles().when_whole(
            awaited.id, [held = asked.shared_from_this(), left, next](const Status& read) {
                --held->shards.awaiting_candles;
                go_on(*held, [&](Call& waited) {
                    read ? await_candles(waited, left, next) : waited.fail(failures::unavailable(read.error().message));
                });
            });
    });
}

}  // namespace

Failure failure_for(SubmitError refusal) {
    switch (refusal) {
    case SubmitError::backlog_full: return failures::busy();
    case SubmitError::old_rules: return failures::unavailable(old_rules_text);
    case SubmitError::disk_full: return failures::unavailable(disk_full_text);
    default: return failures::unavailable("the node is stopping, or cut off from its cluster");
    }
}

void go_on(Call& call, FunctionRef<void(Call&)> next) {
    if (call.is_answered()) return;
    const Instant began = call.thread_shares.now();
    next(call);
    call.share().charge(began);
}

void submit(Call& call, const Action& action, binance::Attempt attempt, const Submitted& next) {
    if (!call.may_submit(action)) return;
    auto applied = [held = call.shared_from_this(), attempt, next](const Command&, Outcome outcome,
                                                                   const Effects& effects) {
        if (held->is_answered()) return;
        // A repeat has no events to make an answer of.
        if (outcome.repeated || outcome.reason == Reason::already_applied) return held->fail(failures::fate_unknown());
        if (outcome.reason != Reason::none) return next(*held, held->failure_of(outcome.reason, attempt));
        next(*held, Applied{outcome, &effects});
    };
    const ServedShard& shard = call.shard_state().shard;
    const SubmitError refusal =
        shard.sequencer().request(call.shards.served.key_on(shard, call.key.id), action, std::move(applied));
    if (refusal != SubmitError::none) return next(call, failure_for(refusal));
    call.share().on_submitted(shard, shard.sequencer().last_submitted());
}

void ask_history(Call& call, HistoryClient::Subject subject, const history::Query& query,
                 std::function<void(Call&, const HistoryClient::Answer&)> next, Next otherwise) {
    const auto give_up = [held = call.shared_from_this(), otherwise = std::move(otherwise)](const Failure& failure) {
        otherwise ? otherwise(*held) : held->fail(failure);
    };
    HistoryClient& history = call.shard_state().history;
    if (!history.has_history()) return give_up(failures::unsupported("this venue keeps no history"));
    const std::size_t own = history.waiting_of(query.account.id);
    if (own >= longest_own_line || (own != 0 && history.waiting() >= longest_line)) return give_up(failures::busy());
    history.ask(
        subject, query,
        [held = call.shared_from_this(), next = std::move(next), give_up](const Result<HistoryClient::Answer>& found) {
            go_on(*held, [&](Call& asked) {
                found ? next(asked, *found) : give_up(failures::unavailable(found.error().message));
            });
        });
}

void after_read_barrier(Call& call, Next next) {
    if (!join_line(call, call.shards.awaiting_cluster)) return;
    call.shard_state().shard.sequencer().after_read_barrier([held = call.shared_from_this(), next = std::move(next)] {
        --held->shards.awaiting_cluster;
        go_on(*held, next);
    });
}

void when_all_are_known(Call& call, Next next) {
    if (!join_line(call, call.shards.awaiting_cluster)) return;
    call.shards.served.when_known([held = call.shared_from_this(), next = std::move(next)] {
        --held->shards.awaiting_cluster;
        if (!held->shards.served.is_any_up()) return held->fail(failures::unavailable(out_of_sync_text));
        go_on(*held, next);
    });
}

void when_candles_are_whole(Call& call, std::vector<PlacedMarket> markets, Next next) {
    std::ranges::reverse(markets);
    await_candles(call, std::make_shared<std::vector<PlacedMarket>>(std::move(markets)), std::move(next));
}

}  // namespace pitside::venue::binance_gateway

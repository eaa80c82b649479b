#pragma once

#include <functional>

#include "pitside/venue/gateway/binance/call.hpp"

// What a call can wait for. If it has had its answer by then, what was to come next is dropped.
namespace pitside::venue::binance_gateway {

/// A command that was carried out. The effects are borrowed.
struct Applied {
    Outcome outcome;
    const Effects* effects = nullptr;
};

using Next = std::function<void(Call&)>;
using Submitted = Callback<void(Call&, const Result<Applied, Failure>&)>;

[[nodiscard]] Failure failure_for(SubmitError refusal);

/// Runs what a call has waited for, at its client's expense.
void go_on(Call& call, FunctionRef<void(Call&)> next);

/// A failure means that the command was not carried out. If that is not known, the call fails and `next` is dropped.
void submit(Call& call, const Action& action, binance::Attempt attempt, const Submitted& next);

// If these cannot go on, the call fails, unless there is an `otherwise`.
void ask_history(Call& call, HistoryClient::Subject subject, const history::Query& query,
                 std::function<void(Call&, const HistoryClient::Answer&)> next, Next otherwise = {});
void after_read_barrier(Call& call, Next next);
/// See `Shards::when_known`.
void when_all_are_known(Call& call, Next next);
void when_candles_are_whole(Call& call, std::vector<PlacedMarket> markets, Next next);

}  // namespace pitside::venue::binance_gateway

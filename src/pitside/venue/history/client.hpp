#pragma once

#include <list>
#include <map>

#include "pitside/venue/history/history.hpp"

namespace pitside::venue {

/// Queries to history that each have a callback, and no connection to wait in.
class HistoryClient {
public:
    using Subject = history::PendingQuery::Subject;
    using Answer = history::PendingQuery::Answer;

    /// `history` is null if the venue keeps none.
    explicit HistoryClient(History* history) noexcept : history_{history} {}

    [[nodiscard]] bool has_history() const noexcept { return history_ != nullptr; }
    [[nodiscard]] std::size_t waiting() const noexcept { return waiting_.size(); }

    [[nodiscard]] std::size_t waiting_of(AccountId account) const noexcept {
        const auto found = counts_.find(account);
        return found == counts_.end() ? 0 : found->second;
    }

    /// There must be a history. `answered` is called in a later turn, unless this is destroyed first.
    void ask(Subject subject, const history::Query& query, std::function<void(const Result<Answer>&)> answered,
             history::Step step = {}) {
        const auto place = waiting_.insert(waiting_.end(), std::make_shared<history::PendingQuery>());
        ++counts_[query.account.id];
        **place = {subject, query, [this, place, answered = std::move(answered)] {
                       const auto pending = std::move(*place);
                       waiting_.erase(place);
                       if (const AccountId account = pending->query.account.id; --counts_[account] == 0)
                           counts_.erase(account);
                       answered(*pending->answer);
                   }};
        (*place)->step = std::move(step);
        history_->ask(*place);
    }

    /// Repeats the step to its end, each time in a turn of `account`, once the store has reached command `as_of`.
    void run(AccountId account, Sequence as_of, const history::Step& step, std::function<void(const Status&)> done) {
        const auto go_on = [this, account, as_of, step, done = std::move(done)](const Result<Answer>& answer) {
            if (!answer) return done(answer.error());
            answer->has_more ? run(account, as_of, step, done) : done({});
        };
        ask(Subject::transfers, {.account = {account}, .from_number = as_of}, go_on, step);
    }

private:
    History* history_;
    std::list<std::shared_ptr<history::PendingQuery>> waiting_;
    std::map<AccountId, std::size_t> counts_;
};

}  // namespace pitside::venue

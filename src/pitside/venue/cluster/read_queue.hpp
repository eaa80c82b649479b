#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "pitside/model/ids.hpp"

namespace pitside::venue {

/// The queries that wait for a round to confirm the view, and then for that round's commit point to be applied. All
/// that came since the last question share the next.
class ReadQueue {
public:
    void add(std::function<void()> ready) {
        unconfirmed_.push_back({last_question_ + 1, std::move(ready)});
        question_due_ = true;
    }

    /// The number to ask the primary about, if any query has none under way.
    [[nodiscard]] std::optional<std::uint64_t> take_question() noexcept {
        if (!question_due_) return std::nullopt;
        question_due_ = false;
        return ++last_question_;
    }

    /// For a new link: the questions that went over the old one will get no answer.
    void ask_again() noexcept { question_due_ = !unconfirmed_.empty(); }

    void confirm(std::uint64_t question, Sequence committed) {
        for (; !unconfirmed_.empty() && unconfirmed_.front().needs <= question; unconfirmed_.pop_front()) {
            confirmed_.push_back({committed, std::move(unconfirmed_.front().ready)});
        }
    }

    void release(Sequence applied) {
        for (; !confirmed_.empty() && confirmed_.front().needs <= applied; confirmed_.pop_front()) {
            confirmed_.front().ready();
        }
    }

private:
    struct Waiting {
        /// A question's number, and once that is confirmed a command's.
        std::uint64_t needs = 0;
        std::function<void()> ready;
    };

    std::deque<Waiting> unconfirmed_;
    std::deque<Waiting> confirmed_;
    std::uint64_t last_question_ = 0;
    bool question_due_ = false;
};

}  // namespace pitside::venue

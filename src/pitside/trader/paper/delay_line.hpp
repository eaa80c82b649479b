#pragma once

#include <algorithm>
#include <deque>
#include <vector>

#include "pitside/base/time.hpp"

namespace pitside::trader {

/// What goes in comes out in the same order, as on one connection: nothing is due before what is ahead of it.
template <class Item>
class DelayLine {
public:
    void push(Timestamp due, const Item& item) {
        if (items_.empty()) next_due_ = due;
        items_.emplace_back(due, item);
    }

    /// `Timestamp::max()` if it is empty.
    [[nodiscard]] Timestamp next_due() const noexcept { return next_due_; }

    Item pop() {
        Item item = std::move(items_.front().second);
        items_.pop_front();
        next_due_ = items_.empty() ? Timestamp::max() : std::max(next_due_, items_.front().first);
        return item;
    }

private:
    std::deque<std::pair<Timestamp, Item>> items_;
    Timestamp next_due_ = Timestamp::max();
};

/// Several, which do not wait for one another. Of items that are due together, the lower line's comes first.
template <class Item>
class DelayLines {
public:
    explicit DelayLines(std::size_t count) : lines_(count) {}

    void push(std::size_t line, Timestamp due, const Item& item) {
        lines_[line].push(due, item);
        find_next();
    }

    [[nodiscard]] Timestamp next_due() const noexcept { return next_due_; }

    Item pop() {
        Item item = lines_[next_].pop();
        find_next();
        return item;
    }

private:
    void find_next() noexcept {
        next_ =
            static_cast<std::size_t>(std::ranges::min_element(lines_, {}, &DelayLine<Item>::next_due) - lines_.begin());
        next_due_ = lines_[next_].next_due();
    }

    std::vector<DelayLine<Item>> lines_;
    std::size_t next_ = 0;
    Timestamp next_due_ = Timestamp::max();
};

}  // namespace pitside::trader

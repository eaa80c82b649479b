#pragma once

#include <deque>

#include "pitside/base/time.hpp"

namespace pitside::trader {

/// What goes in comes out in the same order, a fixed time later.
template <class Item>
class DelayLine {
public:
    explicit DelayLine(Duration delay) : delay_{delay} {}

    void push(Timestamp now, const Item& item) { items_.emplace_back(now + delay_, item); }

    /// `Timestamp::max()` if it is empty.
    [[nodiscard]] Timestamp next_due() const noexcept {
        return items_.empty() ? Timestamp::max() : items_.front().first;
    }

    Item pop() {
        Item item = std::move(items_.front().second);
        items_.pop_front();
        return item;
    }

private:
    Duration delay_;
    std::deque<std::pair<Timestamp, Item>> items_;
};

}  // namespace pitside::trader

#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "pitside/base/time.hpp"
#include "pitside/venue/core/book/ladder.hpp"

namespace pitside::venue::core {

/// The highest or the lowest prices that a market has had of late, to the second. A price is kept only while no later
/// one is as extreme, so the first that is recent enough is the answer.
class RecentPrices {
public:
    struct Entry {
        /// The last in which it was the market's price, since 1970.
        std::int64_t second = 0;
        Ticks price;
    };

    /// Of `buy` the highest, and of `sell` the lowest.
    explicit RecentPrices(Side side) noexcept : side_{side} {}

    [[nodiscard]] static std::int64_t second_of(Timestamp time) noexcept {
        return time.time_since_epoch() / std::chrono::seconds{1};
    }

    [[nodiscard]] std::span<const Entry> oldest_first() const noexcept { return entries_; }

    /// Among `price` and those that were kept from the second `since` on.
    [[nodiscard]] Ticks extreme(Ticks price, std::int64_t since) const noexcept {
        const auto first = std::ranges::lower_bound(entries_, since, {}, &Entry::second);
        return first == entries_.end() || reaches(price, first->price) ? price : first->price;
    }

    void add(Entry entry) {
        while (!entries_.empty() && reaches(entry.price, entries_.back().price)) entries_.pop_back();
        if (entries_.empty() || entries_.back().second < entry.second) entries_.push_back(entry);
    }

    void forget_before(std::int64_t second) noexcept {
        entries_.erase(entries_.begin(), std::ranges::lower_bound(entries_, second, {}, &Entry::second));
    }

    void clear() noexcept { entries_.clear(); }

private:
    [[nodiscard]] bool reaches(Ticks price, Ticks other) const noexcept {
        return rank_of(side_, price) <= rank_of(side_, other);
    }

    Side side_;
    std::vector<Entry> entries_;
};

}  // namespace pitside::venue::core

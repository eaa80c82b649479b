#include "pitside/venue/gateway/fix/book_changes.hpp"

#include <algorithm>

#include "pitside/base/overloaded.hpp"

namespace pitside::venue {

std::span<const BookChange> OrderChanges::of(const Core& core, const Effects& effects, MarketId market) {
    touched_.clear();
    changes_.clear();
    // An order that is open between commands either rests or waits, and its first effect tells which.
    const auto touch = [&](OrderRef order, bool was_resting) -> Touched* {
        if (effects.market_of(order) != market) return nullptr;
        const auto [place, is_new] = places_.try_emplace(order, touched_.size());
        return is_new ? &touched_.emplace_back(Touched{order, was_resting}) : &touched_[place->second];
    };
    std::size_t queued = 0;
    effects.visit(Overloaded{
        [&](const OrderAccepted& accepted) { touch(accepted.order, false); },
        [&](const OrderChanged& changed) {
            touch(changed.order, !changed.waiting && changed.how != OrderChanged::How::triggered);
        },
        [&](const OrderClosed& closed) { touch(closed.order, !closed.waiting); },
        [&](const OrderQueued& effect) {
            if (Touched* const touched = touch(effect.order, effect.is_new_slice)) touched->queued = ++queued;
        },
        [&](const Execution& execution) {
            touch(execution.maker.order, true);
            touch(execution.taker.order, true);
        },
        Ignore<BookUpdate, Rejected>{},
        IgnoreNotices{},
    });

    std::ranges::sort(touched_, {}, [](const Touched& touched) { return std::pair{touched.queued, touched.order}; });
    for (const Touched& touched : touched_) {
        places_.erase(touched.order);
        const Order order = effects.last_state(touched.order);
        const Level entry{order.side, order.price, core.shown(order.number)};
        const bool keeps_place = touched.queued == 0 && entry.qty;
        if (touched.was_resting)
            changes_.push_back(
                {keeps_place ? BookChange::Kind::changed : BookChange::Kind::removed, entry, order.number});
        if (touched.queued != 0 && entry.qty) changes_.push_back({BookChange::Kind::added, entry, order.number});
    }
    return changes_;
}

void append_differences(std::span<const Level> from, std::span<const Level> to, std::vector<BookChange>& changes) {
    const auto rank = [](const Level& level) {
        return std::pair{level.side, level.side == Side::buy ? -level.price : level.price};
    };
    while (!from.empty() || !to.empty()) {
        const bool has_old = !from.empty() && (to.empty() || rank(from.front()) <= rank(to.front()));
        const bool has_new = !to.empty() && (from.empty() || rank(to.front()) <= rank(from.front()));
        if (!has_new) {
            changes.push_back({BookChange::Kind::removed, from.front()});
        } else if (!has_old || from.front().qty != to.front().qty) {
            changes.push_back({has_old ? BookChange::Kind::changed : BookChange::Kind::added, to.front()});
        }
        from = from.subspan(has_old ? 1 : 0);
        to = to.subspan(has_new ? 1 : 0);
    }
}

}  // namespace pitside::venue

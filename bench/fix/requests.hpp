#pragma once

#include <unordered_map>

#include "bench/core/whole_core.hpp"

namespace pitside::bench {

/// A step of a flow with all that FIX needs to say it: an id of its own, and the order's whole terms.
struct Request {
    Step step;
    /// By which a cancel or an amend names its order.
    std::uint64_t old_id = 0;

    /// One account takes both sides, as a FIX session has only one.
    [[nodiscard]] PlaceOrder order() const noexcept {
        PlaceOrder order = WholeCore::order_of(step);
        order.account = AccountId::none;
        order.stp = SelfTradeMode::none;
        return order;
    }
};

/// It fills the book, takes the flow's steps and empties the book.
[[nodiscard]] inline std::vector<Request> requests_of(const Flow& flow) {
    std::vector<Request> requests;
    std::unordered_map<std::uint64_t, Step> orders;
    for (const auto* const part : {&flow.opening, &flow.steps, &flow.closing}) {
        for (const Step& step : *part) {
            Step& order = orders.try_emplace(step.id, step).first->second;
            const std::uint64_t old_id = std::exchange(order.id, requests.size() + 1);
            order.op = step.op;
            if (step.price != 0) order.price = step.price;
            if (step.qty != 0) order.qty = step.qty;
            requests.push_back({order, old_id});
        }
    }
    return requests;
}

/// Without end.
class RequestCycle {
public:
    explicit RequestCycle(std::span<const Request> requests) noexcept : requests_{requests} {}

    [[nodiscard]] const Request& next() noexcept {
        if (next_ == requests_.size()) next_ = 0;
        return requests_[next_++];
    }

private:
    std::span<const Request> requests_;
    std::size_t next_ = 0;
};

}  // namespace pitside::bench

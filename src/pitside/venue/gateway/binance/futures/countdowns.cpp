#include "pitside/venue/gateway/binance/futures/countdowns.hpp"

#include <algorithm>
#include <memory>

#include "pitside/venue/gateway/binance/waits.hpp"

namespace pitside::venue::binance_gateway::futures {
namespace {

constexpr std::size_t cancels_at_a_time = 64;
constexpr std::chrono::milliseconds retry_pause{100};

struct CancelRun {
    const ServedShard& shard;
    KeyId key{};
    std::vector<CancelOrder> orders;
    std::function<void(const std::optional<Failure>&)> done;
    std::size_t sent = 0;
    std::size_t answered = 0;
    std::optional<Failure> failure;

    static void go_on(const std::shared_ptr<CancelRun>& self) {
        const auto on_applied = [self](const Command&, Outcome outcome, const Effects&) {
            const Reason reason = outcome.reason;
            if (reason != Reason::none && reason != Reason::unknown_order && reason != Reason::condition_unmet) {
                self->failure = usdm::failure_of(reason, binance::Attempt::cancel);
            }
            if (++self->answered == self->sent) go_on(self);
        };
        const std::size_t end = std::min(self->sent + cancels_at_a_time, self->orders.size());
        while (self->sent < end && !self->failure) {
            const SubmitError refusal =
                self->shard.sequencer().request(self->key, self->orders[self->sent], on_applied);
            refusal == SubmitError::none ? void(++self->sent) : void(self->failure = failure_for(refusal));
        }
        if (self->answered == self->sent) self->done(self->failure);
    }
};

}  // namespace

void cancel_each(const ServedShard& shard, KeyId key, std::vector<CancelOrder> orders,
                 std::function<void(const std::optional<Failure>&)> done) {
    CancelRun::go_on(std::make_shared<CancelRun>(CancelRun{shard, key, std::move(orders), std::move(done)}));
}

void Countdowns::set(const Orders& orders, KeyId key, Duration left) {
    if (left == Duration{}) return void(running_.erase(orders));
    const Instant end = loop_.now() + left;
    running_[orders] = {key, end};
    if (end < next_end_) timer_.start_at(next_end_ = end);
}

void Countdowns::pass(Duration time) {
    for (auto& [orders, countdown] : running_) countdown.end -= time;
    expire();
}

void Countdowns::expire() {
    std::vector<std::pair<Orders, KeyId>> ended;
    next_end_ = Instant::max();
    for (const auto& [orders, countdown] : running_) {
        if (countdown.end <= loop_.now()) {
            ended.emplace_back(orders, countdown.key);
        } else {
            next_end_ = std::min(next_end_, countdown.end);
        }
    }
    if (next_end_ != Instant::max()) timer_.start_at(next_end_);
    for (const auto& [orders, key] : ended) cancel(orders, key);
}

/// While the shard is out of reach or takes no commands, it tries again.
void Countdowns::cancel(const Orders& orders, KeyId key) {
    if (!orders.shard->is_up()) return set(orders, key, retry_pause);
    running_.erase(orders);
    std::vector<CancelOrder> cancels;
    orders.shard->core().visit_orders(orders.account, orders.market, [&](const Order& order) {
        if (!order.waiting) cancels.push_back(cancel_of(order));
    });
    cancel_each(*orders.shard, shards_.key_on(*orders.shard, key), std::move(cancels),
                [this, orders, key](const std::optional<Failure>& failure) {
                    if (failure && failure->status == 503 && !running_.contains(orders)) set(orders, key, retry_pause);
                });
}

}  // namespace pitside::venue::binance_gateway::futures

#include "bench/core/baseline.hpp"

#include <algorithm>
#include <cstdlib>

namespace pitside::bench {

void Baseline::run(std::span<const Step> steps, std::vector<Execution>& executions) {
    for (const Step& step : steps) {
        if (step.op == Op::add || step.op == Op::ioc) {
            enter(step, {step.id, step.qty, step.qty}, executions);
        } else if (const auto place = places_.find(step.id); place != places_.end()) {
            step.op == Op::cancel ? remove(step, place) : amend(step, place, executions);
        }
    }
}

void Baseline::enter(const Step& step, Order order, std::vector<Execution>& executions) {
    const std::int64_t key = step.side == Side::buy ? -step.price : step.price;
    Levels& makers = books_[step.market][static_cast<std::size_t>(opposite(step.side))];
    while (order.left != 0 && !makers.empty() && makers.begin()->first <= -key) {
        auto& [maker_key, queue] = *makers.begin();
        Order& maker = queue.front();
        const std::int64_t qty = std::min(order.left, maker.left);
        executions.push_back({maker.id, order.id, std::abs(maker_key), qty});
        order.left -= qty;
        maker.left -= qty;
        if (maker.left != 0) continue;
        places_.erase(maker.id);
        queue.pop_front();
        if (queue.empty()) makers.erase(makers.begin());
    }
    if (order.left == 0 || step.op == Op::ioc) return;
    const auto level = books_[step.market][static_cast<std::size_t>(step.side)].try_emplace(key).first;
    places_.emplace(order.id, Place{level, level->second.insert(level->second.end(), order)});
}

void Baseline::amend(const Step& step, Places::iterator place, std::vector<Execution>& executions) {
    Order& order = *place->second.order;
    if (step.qty != 0) order = {order.id, step.qty, order.left + step.qty - order.qty};
    if (order.left <= 0) return remove(step, place);
    if (step.price == 0 || step.price == std::abs(place->second.level->first)) return;
    const Order moved = order;
    remove(step, place);
    enter(step, moved, executions);
}

void Baseline::remove(const Step& step, Places::iterator place) {
    const auto [level, order] = place->second;
    level->second.erase(order);
    if (level->second.empty()) books_[step.market][static_cast<std::size_t>(step.side)].erase(level);
    places_.erase(place);
}

}  // namespace pitside::bench

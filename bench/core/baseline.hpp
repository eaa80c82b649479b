#pragma once

#include <array>
#include <list>
#include <map>
#include <unordered_map>

#include "bench/core/flow.hpp"

namespace pitside::bench {

/// The textbook order book: a `std::map` of `std::list`s for each side, and a `std::unordered_map` of integer ids. An
/// order knows its level, so a cancel searches no tree. It has no funds, checks or events.
class Baseline {
public:
    explicit Baseline(std::size_t markets) : books_(markets) {}

    void run(std::span<const Step> steps, std::vector<Execution>& executions);

    [[nodiscard]] bool holds(std::uint64_t id) const { return places_.contains(id); }
    [[nodiscard]] std::size_t size() const noexcept { return places_.size(); }

private:
    struct Order {
        std::uint64_t id;
        std::int64_t qty;
        std::int64_t left;
    };

    /// By price, negated for bids.
    using Levels = std::map<std::int64_t, std::list<Order>>;

    struct Place {
        Levels::iterator level;
        std::list<Order>::iterator order;
    };

    using Places = std::unordered_map<std::uint64_t, Place>;

    void enter(const Step& step, Order order, std::vector<Execution>& executions);
    void amend(const Step& step, Places::iterator place, std::vector<Execution>& executions);
    void remove(const Step& step, Places::iterator place);

    std::vector<std::array<Levels, 2>> books_;
    Places places_;
};

}  // namespace pitside::bench

#pragma once

#include <deque>

#include "tests/sim/venue/node_host.hpp"

namespace pitside::sim {

/// All the nodes of a run, and the operator who looks after them.
class Fleet {
public:
    Fleet(Stage& stage, const std::function<void()>& on_loss);

    [[nodiscard]] std::deque<NodeHost>& hosts() noexcept { return hosts_; }
    [[nodiscard]] NodeHost& first() noexcept { return hosts_.front(); }
    [[nodiscard]] NodeHost& any() noexcept;
    /// More often the primary than any other.
    [[nodiscard]] NodeHost& victim() noexcept;

    /// By any node.
    [[nodiscard]] Sequence last_applied() const noexcept;

    /// Every node that may lead is in the in-sync set, with all that it has synced.
    [[nodiscard]] bool is_whole();

    /// And each is at rest, and serves, after the same command.
    [[nodiscard]] bool at_rest();

    /// Tells the referee if the in-sync set is too small, or one of it lacks a command that any node has applied.
    void check_members();

    void calm_down();

private:
    [[nodiscard]] NodeHost& named(const std::string& name) noexcept;
    [[nodiscard]] bool is_sound(const venue::Member& member);
    void promote_if_stuck();

    Stage& stage_;
    std::deque<NodeHost> hosts_;
    bool forced_ = false;
};

}  // namespace pitside::sim

#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tests/sim/venue/stage.hpp"

namespace pitside::venue {
class Node;
}

namespace pitside::sim::shards {

/// A machine that runs a member of one shard, or a front of all, and starts it again whenever it ends.
class Host {
public:
    struct Post {
        std::string name;
        /// Of each cluster that it joins. With several, it is a front.
        std::vector<Etcd*> stores;
        ShardId shard = 0;
        std::string setup;
    };

    enum class Crash : bool { kill, power_cut };

    Host(Stage& stage, std::uint8_t number, Post post);
    ~Host();

    [[nodiscard]] bool is_front() const noexcept { return post_.stores.size() > 1; }
    [[nodiscard]] bool is_member_of(ShardId shard) const noexcept { return !is_front() && post_.shard == shard; }
    [[nodiscard]] Ip ip() const noexcept { return machine_.address(0).ip; }

    /// Null unless it is up.
    [[nodiscard]] const venue::Node* node() const noexcept { return ended_ ? nullptr : node_.get(); }

    /// In a turn of the node's loop, unless it is down, or ends first.
    void with_node(std::function<void(venue::Node&)> work);

    void start();
    void crash(Crash how);
    /// A few calls to the disk from now.
    void crash_soon(Crash how);
    void stop();
    void pause_for(Duration duration) { process_->pause_until(stage_.world.now() + duration); }

    /// While it is held, it is not started again.
    void hold_down(bool held) noexcept { held_ = held; }
    void calm_down() { process_->set_fuse(0, {}); }

private:
    void open_node();
    void step_readers_later();
    void on_ended(const Status& status);
    void end();
    void start_later();

    Stage& stage_;
    Post post_;
    std::string label_;
    Machine machine_;
    bool held_ = false;

    // Of the latest start.
    Process* process_ = nullptr;
    std::vector<std::unique_ptr<Etcd::Client>> stores_;
    std::unique_ptr<venue::Node> node_;
    bool ended_ = true;
};

}  // namespace pitside::sim::shards

#pragma once

#include <map>
#include <memory>

#include "pitside/venue/cluster/view.hpp"

#include "tests/sim/venue/plan.hpp"
#include "tests/sim/world/process.hpp"

namespace pitside::sim {

/// Stands for etcd, with a cluster that has just been made. It is linearisable, and at times down, slow or forgetful.
class Etcd {
public:
    /// One process's way to it.
    class Client final : public venue::ViewStore {
    public:
        /// `on_misled` is called once the node has been given a wrong reading, which it should not have survived.
        Client(Etcd& etcd, Process& process, std::string name, std::function<void()> on_misled)
            : etcd_{etcd}, process_{process}, name_{std::move(name)}, on_misled_{std::move(on_misled)} {}

        void read(Done done) override;
        void swap(std::uint64_t revision, const venue::View& view, Done done) override;
        void enrol(const venue::Registration& registration, Done done) override;

        [[nodiscard]] bool was_misled() const noexcept { return was_misled_; }

    private:
        void call(std::function<void()> change, bool may_be_lost, Done done);

        Etcd& etcd_;
        Process& process_;
        std::string name_;
        std::function<void()> on_misled_;
        std::shared_ptr<void> alive_ = std::make_shared<bool>();
        bool has_view_ = false;
        bool was_misled_ = false;
    };

    enum class Trouble : std::uint8_t { down, slow, forgetful };

    Etcd(World& world, const Plan& plan, ShardId shard = 0);

    /// Nodes are counted from 1.
    [[nodiscard]] static std::string name_of(std::size_t number) { return "n" + std::to_string(number); }

    [[nodiscard]] const venue::View& view() const noexcept { return view_; }
    [[nodiscard]] std::uint64_t directory_of(const std::string& name) { return registrations_[name].member.directory; }

    /// As an operator's command would, too.
    void store(const venue::View& view);

    void suffer(Trouble trouble, Duration duration) { until_[trouble] = world_.now() + duration; }
    /// That node's next reading is wrong.
    void mislead(std::string name) { misled_ = std::move(name); }
    void calm_down();

private:
    [[nodiscard]] bool is(Trouble trouble) { return world_.now() < until_[trouble]; }
    [[nodiscard]] Duration draw_latency();
    [[nodiscard]] venue::ViewReading reading() const;

    World& world_;
    Duration latency_;
    venue::View view_;
    std::uint64_t revision_ = 1;
    std::map<std::string, venue::Registration> registrations_;
    std::map<Trouble, Instant> until_;
    std::string misled_;
};

}  // namespace pitside::sim

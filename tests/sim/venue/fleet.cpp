#include "tests/sim/venue/fleet.hpp"

#include <fmt/core.h>

namespace pitside::sim {

Fleet::Fleet(Stage& stage, const std::function<void()>& on_loss) : stage_{stage} {
    while (hosts_.size() < stage.plan.nodes + stage.plan.followers) {
        hosts_.emplace_back(stage, static_cast<std::uint8_t>(hosts_.size() + 1), on_loss);
    }
}

NodeHost& Fleet::any() noexcept { return hosts_[stage_.world.chance().below(hosts_.size())]; }

NodeHost& Fleet::victim() noexcept {
    return stage_.world.chance().percent(40) ? named(stage_.etcd.view().primary) : any();
}

Sequence Fleet::last_applied() const noexcept {
    Sequence last = 0;
    for (const NodeHost& host : hosts_) last = std::max(last, host.last_applied());
    return last;
}

bool Fleet::is_whole() {
    const std::vector<venue::Member>& members = stage_.etcd.view().in_sync;
    return members.size() == stage_.plan.nodes &&
           std::ranges::all_of(members, [this](const venue::Member& member) { return is_sound(member); });
}

bool Fleet::at_rest() {
    const auto rests = [last = last_applied()](const NodeHost& host) {
        return host.at_rest() && host.last_applied() == last && host.trouble().empty();
    };
    return std::ranges::all_of(hosts_, rests) && (!stage_.plan.is_cluster() || is_whole());
}

void Fleet::check_members() {
    const venue::View& view = stage_.etcd.view();
    if (!stage_.plan.is_cluster() || view.forming) return;
    if (view.in_sync.size() < view.min_in_sync && !forced_) {
        stage_.referee.object(Rule::members_hold_commits, "the in-sync set is below its minimum");
    }
    const Sequence applied = last_applied();
    for (const venue::Member& member : view.in_sync) {
        const Sequence synced = named(member.name).last_synced();
        if (synced >= applied || !is_sound(member)) continue;
        stage_.referee.object(Rule::members_hold_commits,
                              fmt::format("{} is in the in-sync set with command {}, and {} has been applied",
                                          member.name, synced, applied));
    }
}

void Fleet::calm_down() {
    stage_.etcd.calm_down();
    for (NodeHost& host : hosts_) host.calm_down();
    if (stage_.plan.is_cluster()) stage_.world.after(20s, [this] { promote_if_stuck(); });
}

NodeHost& Fleet::named(const std::string& name) noexcept { return *std::ranges::find(hosts_, name, &NodeHost::name); }

bool Fleet::is_sound(const venue::Member& member) {
    return member.directory != 0 && stage_.etcd.directory_of(member.name) == member.directory &&
           !named(member.name).damaged();
}

/// The one case that needs an operator: the only member that is left has cut a torn write, and has nobody to ask.
void Fleet::promote_if_stuck() {
    venue::View view = stage_.etcd.view();
    std::erase_if(view.in_sync, [this](const venue::Member& member) {
        return stage_.etcd.directory_of(member.name) != member.directory;
    });
    if (view.in_sync.size() != 1 || !named(view.in_sync.front().name).in_doubt()) return;
    stage_.world.count("forced promotions");
    forced_ = true;
    view.primary = view.in_sync.front().name;
    ++view.epoch;
    stage_.etcd.store(view);
}

}  // namespace pitside::sim

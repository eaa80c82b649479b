#include "tests/sim/venue/etcd.hpp"

#include <fmt/core.h>

namespace pitside::sim {

void Etcd::Client::read(Done done) {
    if (has_view_ && etcd_.misled_ == name_) {
        etcd_.misled_.clear();
        done = [this, truthful = std::move(done)](Result<venue::ViewReading> reading) {
            if (!reading) return truthful(reading);
            etcd_.world_.note("etcd misleads " + name_);
            etcd_.world_.count("wrong views");
            was_misled_ = true;
            switch (etcd_.world_.chance().below(3)) {
            case 0: ++reading->view->cluster_id; break;
            case 1: reading->revision = reading->view->epoch = 0; break;
            default: reading->view.reset();
            }
            truthful(reading);
            on_misled_();
        };
    }
    call([] {}, false, std::move(done));
}

void Etcd::Client::swap(std::uint64_t revision, const venue::View& view, Done done) {
    const auto change = [&etcd = etcd_, revision, view] {
        if (revision == etcd.revision_) etcd.store(view);
    };
    call(change, true, std::move(done));
}

void Etcd::Client::enrol(const venue::Registration& registration, Done done) {
    call([&etcd = etcd_, registration] { etcd.registrations_[registration.member.name] = registration; }, false,
         std::move(done));
}

void Etcd::Client::call(std::function<void()> change, bool may_be_lost, Done done) {
    if (!process_.alive()) return;
    World& world = etcd_.world_;
    const auto reply = [this, &process = process_, alive = std::weak_ptr{alive_},
                        done = std::move(done)](const Result<venue::ViewReading>& reading) {
        process.post([this, alive, done, reading] {
            if (alive.expired()) return;
            done(reading);
            has_view_ = has_view_ || reading;
        });
    };
    const bool lost = may_be_lost && etcd_.is(Trouble::forgetful) && world.chance().percent(80);
    if (lost || etcd_.is(Trouble::down)) {
        world.after(world.chance().spread(1ms, 1s), [reply] { reply(Error{"etcd does not answer"}); });
        if (lost) world.count("swaps whose answer was lost");
        if (lost) world.after(world.chance().spread(1ms, 3s), std::move(change));
        return;
    }
    world.after(etcd_.draw_latency(), [&etcd = etcd_, change = std::move(change), reply] {
        change();
        etcd.world_.after(etcd.draw_latency(), [reply, reading = etcd.reading()] { reply(reading); });
    });
}

Etcd::Etcd(World& world, const Plan& plan, ShardId shard) : world_{world}, latency_{plan.etcd_latency} {
    std::vector<std::string> names;
    while (names.size() < plan.nodes) names.push_back(name_of(names.size() + 1));
    view_ = venue::founding_view(42 + shard, names);
    view_.shard = shard;
}

void Etcd::store(const venue::View& view) {
    if (view.primary != view_.primary) world_.count("changes of primary");
    view_ = view;
    std::string members;
    for (const venue::Member& member : view.in_sync) members += ' ' + member.name;
    world_.note(fmt::format("view {}: {} leads epoch {}, with{}", ++revision_, view.primary, view.epoch, members));
}

void Etcd::calm_down() {
    until_.clear();
    misled_.clear();
}

Duration Etcd::draw_latency() {
    return is(Trouble::slow) ? world_.chance().spread(10ms, 1s) : world_.chance().spread(latency_ / 8, latency_);
}

venue::ViewReading Etcd::reading() const {
    venue::ViewReading reading{view_, revision_};
    for (const auto& [name, registration] : registrations_) {
        if (registration.member.directory != 0) reading.registrations.push_back(registration);
    }
    return reading;
}

}  // namespace pitside::sim

#pragma once

#include "tests/sim/venue/etcd.hpp"
#include "tests/sim/venue/plan.hpp"
#include "tests/sim/venue/referee.hpp"

namespace pitside::sim {

/// What all the actors of one run share.
struct Stage {
    Stage(std::uint64_t seed, Shape shape, Plant plant, std::FILE* diary)
        : world{seed, diary},
          plan{draw_plan(world.chance(), shape, plant)},
          network{world, plan.network},
          referee{world} {}

    World world;
    const Plan plan;
    Network network;
    Referee referee;
    Etcd etcd{world, plan};
    /// Faults have stopped.
    bool calm = false;
};

}  // namespace pitside::sim

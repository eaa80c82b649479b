#include "bench/support/pinned.hpp"

#include <sched.h>

#include <stdexcept>

namespace pitside::bench {
namespace {

/// As they were before any thread was pinned.
const cpu_set_t& allowed_cores() {
    static const cpu_set_t allowed = [] {
        cpu_set_t set{};
        ::sched_getaffinity(0, sizeof set, &set);
        return set;
    }();
    return allowed;
}

}  // namespace

Pinned::Pinned(As role) {
    if (CPU_COUNT(&allowed_cores()) < 2) throw std::runtime_error{"it needs two cores"};
    int cpu = CPU_SETSIZE;
    for (int left = role == As::load ? 2 : 1; left > 0;) {
        --cpu;
        if (CPU_ISSET(cpu, &allowed_cores())) --left;
    }
    cpu_set_t only{};
    CPU_SET(cpu, &only);
    ::sched_setaffinity(0, sizeof only, &only);
}

Pinned::~Pinned() { ::sched_setaffinity(0, sizeof(cpu_set_t), &allowed_cores()); }

}  // namespace pitside::bench

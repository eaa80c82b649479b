#include "bench/ipc/pair.hpp"

#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <stdexcept>
#include <utility>

#include "bench/support/report.hpp"

namespace pitside::bench {
namespace {

/// Where there is a choice, not neighbours, which may be two threads of one core.
std::array<int, 2> two_cpus() {
    cpu_set_t allowed;
    ::sched_getaffinity(0, sizeof allowed, &allowed);
    std::vector<int> cpus;
    for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
        if (CPU_ISSET(cpu, &allowed)) cpus.push_back(cpu);
    }
    if (cpus.size() < 2) throw std::runtime_error{"it needs two cores"};
    return {cpus[0], cpus[cpus.size() >= 8 ? 2 : cpus.size() - 1]};
}

pid_t start_on(int cpu, FunctionRef<void(Pair&)> work, Pair& pair) {
    constexpr unsigned most_seconds = 60;
    const pid_t child = ::fork();
    if (child < 0) throw std::runtime_error{"cannot fork"};
    if (child > 0) return child;
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    ::alarm(most_seconds);
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(cpu, &only);
    ::sched_setaffinity(0, sizeof only, &only);
    work(pair);
    std::exit(0);
}

bool ends_well(pid_t child) {
    int status = 0;
    return ::waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace

double Pair::measure(Duration length, FunctionRef<void(Pair&)> leader, FunctionRef<void(Pair&)> follower) {
    const auto pair = make_shared_with_children<Pair>();
    pair->length_ = length;
    const auto cpus = two_cpus();
    const pid_t following = start_on(cpus[1], follower, *pair);
    const bool led = ends_well(start_on(cpus[0], leader, *pair));
    pair->finished_ = true;
    if (!ends_well(following) || !led) throw std::runtime_error{"a contestant failed"};
    return median({pair->nanoseconds_.begin(), pair->nanoseconds_.begin() + pair->batches_});
}

bool Pair::start_batch(std::uint64_t batch) {
    const Instant now = std::chrono::steady_clock::now();
    const Instant before = std::exchange(batch_begun_, now);
    if (before == Instant{}) return true;
    // The first batch includes the follower's start, and is not counted.
    if (begun_ == Instant{}) {
        begun_ = now;
        return true;
    }
    nanoseconds_[batches_++] = static_cast<double>((now - before).count()) / static_cast<double>(batch);
    return batches_ < most_batches && now - begun_ < length_;
}

}  // namespace pitside::bench

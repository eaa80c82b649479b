#include <fmt/core.h>
#include <sched.h>
#include <sys/mman.h>

#include <atomic>
#include <system_error>

#include "pitside/base/log.hpp"
#include "pitside/transport/io/system_loop.hpp"

namespace pitside::transport {
namespace {

std::unique_ptr<Loop> make_backend(const LoopSettings& settings) {
    if (settings.backend == Backend::epoll) return make_epoll_loop(settings);
    try {
        return make_uring_loop(settings);
    } catch (const std::system_error& failure) {
        if (settings.backend == Backend::io_uring) throw;
        static std::atomic_flag said;
        if (!said.test_and_set()) log::info(fmt::format("using epoll: io_uring is not available ({})", failure.what()));
        return make_epoll_loop(settings);
    }
}

Error refused(const std::string& what, std::string_view remedy) {
    return {fmt::format("{}; {}", io_error(errno, what).message, remedy)};
}

}  // namespace

Status tune_thread(const LoopSettings& settings) {
    if (settings.cpu) {
        cpu_set_t cpus{};
        CPU_SET(*settings.cpu, &cpus);
        if (::sched_setaffinity(0, sizeof cpus, &cpus) != 0) {
            return refused(fmt::format("cannot run on cpu {}", *settings.cpu),
                           "it must be online and in this process's cpuset");
        }
    }
    if (settings.realtime_priority) {
        const sched_param parameters{static_cast<int>(*settings.realtime_priority)};
        // Threads that this one starts get the ordinary priority.
        if (::sched_setscheduler(0, SCHED_FIFO | SCHED_RESET_ON_FORK, &parameters) != 0) {
            return refused("cannot take a real-time priority", "it needs CAP_SYS_NICE or a higher ulimit -r");
        }
    }
    if (settings.lock_memory && ::mlockall(MCL_CURRENT | MCL_FUTURE) != 0) {
        return refused("cannot lock memory", "it needs CAP_IPC_LOCK or a higher ulimit -l");
    }
    return {};
}

Result<std::unique_ptr<Loop>> make_loop(const LoopSettings& settings) {
    if (const Status valid = validate(settings); !valid) return valid.error();
    try {
        std::unique_ptr<Loop> loop = make_backend(settings);
        if (const Status tuned = tune_thread(settings); !tuned) return tuned.error();
        return loop;
    } catch (const std::system_error& failure) {
        return Error{fmt::format("cannot start the loop: {}", failure.what())};
    }
}

}  // namespace pitside::transport

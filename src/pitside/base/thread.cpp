#include "pitside/base/thread.hpp"

#include <pthread.h>

#include <condition_variable>
#include <csignal>
#include <mutex>

namespace pitside {
namespace {

/// The cores that the process was given, before any loop pinned its thread to one.
const cpu_set_t process_cpus = []() noexcept {
    cpu_set_t cpus{};
    sched_getaffinity(0, sizeof cpus, &cpus);
    return cpus;
}();

/// A new thread inherits its maker's mask.
class SignalsBlocked {
public:
    SignalsBlocked() noexcept {
        sigset_t all;
        sigfillset(&all);
        pthread_sigmask(SIG_BLOCK, &all, &before_);
    }
    SignalsBlocked(const SignalsBlocked&) = delete;
    SignalsBlocked& operator=(const SignalsBlocked&) = delete;
    ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

private:
    sigset_t before_{};
};

}  // namespace

void send_to_other_cores(std::thread::native_handle_type thread) noexcept {
    cpu_set_t cpus = process_cpus;
    cpu_set_t own{};
    sched_getaffinity(0, sizeof own, &own);
    if (CPU_COUNT(&own) == 1 && CPU_COUNT(&cpus) > 1) CPU_CLR(sched_getcpu(), &cpus);
    pthread_setaffinity_np(thread, sizeof cpus, &cpus);
}

std::jthread start_side_thread(std::function<void(const std::stop_token&)> work) {
    const SignalsBlocked blocked;
    std::jthread thread{std::move(work)};
    send_to_other_cores(thread.native_handle());
    return thread;
}

bool pause(std::chrono::nanoseconds duration, const std::stop_token& stop) {
    if (!stop.stop_possible()) return false;
    std::mutex mutex;
    std::unique_lock lock{mutex};
    std::condition_variable_any{}.wait_for(lock, stop, duration, [] { return false; });
    return !stop.stop_requested();
}

}  // namespace pitside

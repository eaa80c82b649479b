#pragma once

#include <chrono>
#include <functional>
#include <stop_token>
#include <thread>

namespace pitside {

/// Lets a new thread run on any core that the process was given, but for one to which the caller is pinned. The caller
/// must do this: on the core of a spinning real-time loop, the thread would never run to move itself.
void send_to_other_cores(std::thread::native_handle_type thread) noexcept;

/// A thread that keeps out of a loop's way: it takes no signals, and runs on the other cores.
[[nodiscard]] std::jthread start_side_thread(std::function<void(const std::stop_token&)> work);

/// Sleeps, unless it is stopped. False if it was, or never could be.
[[nodiscard]] bool pause(std::chrono::nanoseconds duration, const std::stop_token& stop);

}  // namespace pitside

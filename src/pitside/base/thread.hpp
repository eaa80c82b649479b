#pragma once

#include <chrono>
#include <functional>
#include <stop_token>
#include <thread>

namespace pitside {

/// A thread that keeps out of a loop's way: it takes no signals, and may run on any core that the process was given,
/// even if the thread that starts it is pinned to one.
[[nodiscard]] std::jthread start_side_thread(std::function<void(const std::stop_token&)> work);

/// Sleeps, unless it is stopped. False if it was, or never could be.
[[nodiscard]] bool pause(std::chrono::nanoseconds duration, const std::stop_token& stop);

}  // namespace pitside

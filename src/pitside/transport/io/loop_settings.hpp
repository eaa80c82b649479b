#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "pitside/base/result.hpp"

namespace pitside::transport {

enum class Backend : std::uint8_t {
    automatic,  ///< io_uring, or epoll with one log line where io_uring is missing or forbidden.
    io_uring,
    epoll,
};

/// Reads "auto", "io_uring" or "epoll".
[[nodiscard]] Result<Backend> parse_backend(std::string_view name);

/// When the kernel does the work of completing an io_uring operation.
enum class TaskRun : std::uint8_t {
    deferred,     ///< When the loop polls. The fastest; `cooperative` is used where the kernel lacks it.
    cooperative,  ///< At the thread's next system call.
    interrupt,    ///< At once, interrupting the thread.
};

struct LoopSettings {
    Backend backend = Backend::automatic;

    /// io_uring's two rings. Powers of two.
    std::uint32_t submission_entries = 1024;
    std::uint32_t completion_entries = 8192;
    TaskRun task_run = TaskRun::deferred;

    /// The receive buffers, which all sockets share. The count is a power of two.
    std::uint32_t buffer_size = 64 * 1024;
    std::uint32_t buffer_count = 256;

    /// The most completions that one turn handles.
    std::uint32_t completion_batch = 1024;

    /// Once a socket has delivered this many bytes in a turn, the rest wait for the next.
    std::uint32_t bytes_per_turn = 64 * 1024;

    /// A step of a TLS handshake can take a millisecond, so only this many are taken in a turn.
    std::uint32_t handshakes_per_turn = 2;

    /// Locks all of the process's memory, present and future.
    bool lock_memory = false;
    /// Pins the thread that makes the loop.
    std::optional<unsigned> cpu;
    /// Runs that thread under SCHED_FIFO: 1 to 99.
    std::optional<unsigned> realtime_priority;
};

/// Names the first setting that is invalid, and what would work.
Status validate(const LoopSettings& settings);

}  // namespace pitside::transport

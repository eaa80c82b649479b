#include "pitside/transport/io/loop_settings.hpp"

#include <fmt/core.h>
#include <sched.h>

#include <bit>

#include "pitside/base/text.hpp"

namespace pitside::transport {

Result<Backend> parse_backend(std::string_view name) {
    if (name == "auto") return Backend::automatic;
    if (name == "io_uring") return Backend::io_uring;
    if (name == "epoll") return Backend::epoll;
    return Error{quote(name) + " is no I/O back end; there are auto, io_uring and epoll"};
}

Status validate(const LoopSettings& settings) {
    struct Rule {
        std::string_view name;
        std::uint32_t value;
        std::uint32_t least;
        std::uint32_t most;
        bool power_of_two = false;
    };
    for (const Rule& rule : {
             Rule{"submission_entries", settings.submission_entries, 2, 32768, true},
             Rule{"completion_entries", settings.completion_entries, settings.submission_entries, 65536, true},
             Rule{"buffer_size", settings.buffer_size, 1, 16 << 20},
             Rule{"buffer_count", settings.buffer_count, 1, 32768, true},
             Rule{"completion_batch", settings.completion_batch, 1, 65536},
             Rule{"bytes_per_turn", settings.bytes_per_turn, 1, 1 << 30},
             Rule{"handshakes_per_turn", settings.handshakes_per_turn, 1, 65536},
             Rule{"cpu", settings.cpu.value_or(0), 0, CPU_SETSIZE - 1},
             Rule{"realtime_priority", settings.realtime_priority.value_or(1), 1, 99},
         }) {
        const bool in_range = rule.value >= rule.least && rule.value <= rule.most;
        if (in_range && (!rule.power_of_two || std::has_single_bit(rule.value))) continue;
        return Error{fmt::format("{} is {}; it must be {}from {} to {}", rule.name, rule.value,
                                 rule.power_of_two ? "a power of two " : "", rule.least, rule.most)};
    }
    return {};
}

}  // namespace pitside::transport

#pragma once

#include <sys/resource.h>

#include <cstdint>

namespace pitside::cli {

/// The usual soft limit of 1024 is there for `select`, and would bite long before a server's `max_connections`.
/// Returns the limit that now holds.
inline std::uint64_t allow_all_descriptors() noexcept {
    rlimit limit{};
    if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return UINT64_MAX;
    const rlimit raised{limit.rlim_max, limit.rlim_max};
    return ::setrlimit(RLIMIT_NOFILE, &raised) == 0 ? raised.rlim_cur : limit.rlim_cur;
}

}  // namespace pitside::cli

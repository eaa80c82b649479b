#pragma once

#include <sys/resource.h>

namespace pitside::cli {

/// The usual soft limit of 1024 is there for `select`, and would bite long before a server's `max_connections`.
inline void allow_all_descriptors() noexcept {
    rlimit limit{};
    if (::getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    limit.rlim_cur = limit.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &limit);
}

}  // namespace pitside::cli

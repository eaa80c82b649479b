#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "pitside/base/time.hpp"

namespace pitside::venue {

enum class HistoryStore : std::uint8_t { sqlite, off };

/// For a demo: the made-up traders' orders, and their trades with each other, leave the store after a while.
struct Forgetting {
    /// A pattern, as a shell has them. Empty is no account.
    std::string accounts;
    Duration after{};
};

struct HistoryOptions {
    HistoryStore store = HistoryStore::sqlite;
    /// How many of the latest closed orders, and of the latest trades, are also kept in memory.
    std::uint64_t tail_rows = 100'000;
    /// How long a question waits for a store that lags or is slow.
    Duration query_timeout = std::chrono::seconds{2};
    Forgetting forgetting;
};

}  // namespace pitside::venue

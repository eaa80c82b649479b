#pragma once

#include <cstdint>

namespace pitside::test {

/// How often this thread has called `operator new`. Compare two readings.
[[nodiscard]] std::uint64_t allocations() noexcept;

}  // namespace pitside::test

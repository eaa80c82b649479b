#pragma once

#include <string>

#include "pitside/base/result.hpp"

#include "bench/core/race.hpp"

// exchange-core, a matching engine in Java, driven by bench/peers/exchange-core.
namespace pitside::bench {

[[nodiscard]] Status build_exchange_core();

/// In a JVM of its own. `part` is `book`, `inline` or `pipeline`. It takes only synthetic flows.
[[nodiscard]] Contestant exchange_core_contestant(const std::string& part, std::size_t markets);

}  // namespace pitside::bench

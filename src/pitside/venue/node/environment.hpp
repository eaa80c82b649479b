#pragma once

#include "pitside/venue/node/config.hpp"

namespace pitside::venue {

/// Sets what the environment names, and leaves the rest: `journal.durability` is `PITSIDE_JOURNAL_DURABILITY`. An empty
/// variable counts as unset. An error names the variable.
[[nodiscard]] Status read_environment(Config& config);

}  // namespace pitside::venue

#pragma once

#include <vector>

#include "pitside/base/line_reader.hpp"
#include "pitside/model/command.hpp"

namespace pitside::venue {

/// What a new venue starts with if it is given no script: a few markets, and two funded accounts.
[[nodiscard]] LineReader sample_setup();

/// The commands of an order script, as an empty venue would take them at `now`. One that the rules reject is kept,
/// and logged. Throws `BadInput` for a line that is no command.
[[nodiscard]] std::vector<Action> translate_setup(LineReader script, Timestamp now);

}  // namespace pitside::venue

#pragma once

#include <string_view>

#include "pitside/base/result.hpp"

namespace pitside {

/// "cannot VERB WHAT: " and the reason that `errno` holds.
[[nodiscard]] Error cannot(std::string_view verb, std::string_view what);

}  // namespace pitside

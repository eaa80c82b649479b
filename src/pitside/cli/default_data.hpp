#pragma once

#include <string>

#include "pitside/cli/variable.hpp"
#include "pitside/venue/node/config.hpp"

namespace pitside::cli {

/// The directory that `serve` uses without `--data` or a file, so that a tool in the same environment finds its venue.
[[nodiscard]] inline std::string default_data() {
    return variable("PITSIDE_DATA").value_or(std::string{venue::default_data_directory});
}

}  // namespace pitside::cli

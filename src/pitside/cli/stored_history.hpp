#pragma once

#include "pitside/venue/history/store.hpp"
#include "pitside/venue/journal/data_directory.hpp"

namespace pitside::cli {

/// To read, also beside a live venue. Throws if it cannot.
[[nodiscard]] std::unique_ptr<venue::history::Store> open_history(const venue::DataDirectory& directory);

/// How many commands the journal has after `cursor`. Throws if it cannot be read.
[[nodiscard]] std::uint64_t count_unstored(const venue::DataDirectory& directory, Sequence cursor);

}  // namespace pitside::cli

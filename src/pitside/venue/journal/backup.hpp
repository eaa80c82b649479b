#pragma once

#include <span>
#include <string_view>

#include "pitside/base/function_ref.hpp"
#include "pitside/model/ids.hpp"
#include "pitside/venue/journal/data_directory.hpp"

namespace pitside::venue {

struct Backup {
    /// The last command copied: no earlier than the last that was committed when the backup began.
    Sequence seq = 0;
    std::uint64_t bytes = 0;
};

/// Copies a journal with its archive and snapshots, also beside a live venue, to a new or empty directory. Those of
/// `private_files` that exist are copied too, for their owner's eyes only. No venue will open an unfinished copy.
/// `progress` is told the bytes copied so far.
[[nodiscard]] IoResult<Backup> back_up(const DataDirectory& from, const DataDirectory& to,
                                       std::span<const std::string_view> private_files,
                                       FunctionRef<void(std::uint64_t)> progress);

}  // namespace pitside::venue

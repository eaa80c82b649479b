#pragma once

#include <string>
#include <vector>

#include "pitside/base/function_ref.hpp"
#include "pitside/model/ids.hpp"
#include "pitside/venue/journal/data_directory.hpp"

namespace pitside::venue {

struct Verdict {
    /// The commands that were read and applied, and the hash after them.
    Sequence first_seq = 0;
    Sequence last_seq = 0;
    std::uint64_t hash = 0;
    /// Those that are sound, and agree with the journal.
    std::uint64_t good_snapshots = 0;
    /// An interrupted write that the next start will cut. It is no fault.
    std::string unfinished_tail;
    /// Each names a file.
    std::vector<std::string> faults;
};

/// Reruns all of the journal that is kept, archive included, against its checksums, checkpoints and snapshots. It
/// changes nothing. `progress` is told the last command after each batch.
[[nodiscard]] Verdict verify(const DataDirectory& directory, std::uint64_t table_seed,
                             FunctionRef<void(Sequence)> progress);

}  // namespace pitside::venue

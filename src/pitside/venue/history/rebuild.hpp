#pragma once

#include "pitside/venue/history/store.hpp"
#include "pitside/venue/journal/data_directory.hpp"

namespace pitside::venue::history {

struct RebuildOptions {
    /// Go on even if some rows are neither in the journal any more, nor to be had from the old store.
    bool allow_gap = false;
    std::uint64_t table_seed = 0;
};

struct Rebuilt {
    /// The journal is deleted up to this command, so earlier rows were copied from the old store.
    Sequence copied_up_to = 0;
    /// Why some of those are lost, if they are.
    std::string gap;
    Sequence seq = 0;
    /// A venue is running, and puts the new store in place itself.
    bool handed_over = false;
};

/// Makes a data directory's SQLite store anew from the journal. The old one stays until the new one is whole.
/// `progress` is told the last command. Throws if it cannot.
[[nodiscard]] Rebuilt rebuild(const DataDirectory& directory, const RebuildOptions& options,
                              FunctionRef<void(Sequence)> progress);

}  // namespace pitside::venue::history

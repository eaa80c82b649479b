#include "pitside/cli/stored_history.hpp"

#include <algorithm>

#include "pitside/venue/history/sqlite/store.hpp"
#include "pitside/venue/journal/scanner.hpp"

namespace pitside::cli {

std::unique_ptr<venue::history::Store> open_history(const venue::DataDirectory& directory) {
    using namespace venue::history;
    return sqlite::store_at(directory.path(sqlite::file_name))(Store::Access::read, {}).or_throw();
}

std::uint64_t count_unstored(const venue::DataDirectory& directory, Sequence cursor) {
    venue::Scanner scanner = venue::Scanner::open(directory, INT64_MAX).or_throw();
    while (scanner.next().or_throw()) continue;
    return std::max(scanner.link().next_seq - 1, cursor) - cursor;
}

}  // namespace pitside::cli

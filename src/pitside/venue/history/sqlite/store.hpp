#pragma once

#include <string>
#include <string_view>

#include "pitside/venue/history/options.hpp"
#include "pitside/venue/history/store.hpp"

namespace pitside::venue::history::sqlite {

/// In the data directory.
constexpr std::string_view file_name = "history.sqlite";

/// The store in this file. Only one may open it to write, and that one first puts a successor in its place, if one
/// waits.
[[nodiscard]] StoreOpener store_at(std::string path, HistoryOptions options = {});

/// Makes the closed store in `finished` the successor of the one at `path`.
[[nodiscard]] Status hand_over(const std::string& finished, const std::string& path);

/// Writes the store as it is at one moment to a new file, while its writer goes on.
[[nodiscard]] Status copy_store(const std::string& path, const std::string& to, Store::Interrupt interrupt);

/// With the files that SQLite keeps beside it.
[[nodiscard]] Status remove_store(const std::string& path);

}  // namespace pitside::venue::history::sqlite

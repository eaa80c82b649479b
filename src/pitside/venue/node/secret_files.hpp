#pragma once

#include <string>

#include "pitside/transport/io/loop.hpp"

// Secrets that an operator keeps in files, so that they show in no process's arguments. No error quotes one.
namespace pitside::venue {

constexpr std::size_t min_cluster_secret_size = 16;
constexpr std::size_t max_secret_file_size = 4096;

/// Any text. Line ends and the spaces beside them do not count, as an editor or a copy may change those.
[[nodiscard]] Result<std::string> read_cluster_secret(const std::string& path);

/// Writes a random one, for its owner's eyes only. Returns false, and leaves the file alone, if there is one.
[[nodiscard]] Result<bool> make_cluster_secret(const std::string& path, transport::Loop& loop);

/// The file's one line, spaces and all.
[[nodiscard]] Result<std::string> read_password(const std::string& path);

}  // namespace pitside::venue

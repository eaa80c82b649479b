#pragma once

#include <functional>
#include <string>

#include "pitside/base/line_reader.hpp"

// Files that people save: plain, or in gzip or zstd whatever their names, with or without a byte-order mark. A file may
// be a pipe, and every call blocks.
namespace pitside {

struct LineOptions {
    std::size_t longest = LineReader::longest_line;
    /// While a pipe has nothing to give, this is called at once and then a few times a second.
    std::function<void()> while_idle;
};

/// The lines of a file, or for "-" of standard input.
[[nodiscard]] Result<LineReader> read_lines(const std::string& path, LineOptions options = {});

/// All of a file, which may unpack to `longest` bytes. No error quotes any of it.
[[nodiscard]] Result<std::string> read_text(const std::string& path, std::size_t longest);

}  // namespace pitside

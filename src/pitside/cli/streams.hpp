#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "pitside/base/line_reader.hpp"

namespace pitside::cli {

/// As `read_lines`, but throws `BadInput`.
[[nodiscard]] LineReader open_lines(const std::string& path, std::function<void()> while_idle = {});

/// All of a file of settings, which may have up to 1 MiB.
[[nodiscard]] Result<std::string> read_small_file(const std::string& path);

/// To standard output, buffered. A failure shows in `flush_output`.
void print_line(std::string_view line) noexcept;

/// Throws if anything printed so far could not be written.
void flush_output();

}  // namespace pitside::cli

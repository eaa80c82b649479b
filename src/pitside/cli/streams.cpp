#include "pitside/cli/streams.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "pitside/base/text_file.hpp"

namespace pitside::cli {

LineReader open_lines(const std::string& path, std::function<void()> while_idle) {
    return read_lines(path, {.while_idle = std::move(while_idle)}).or_throw<BadInput>();
}

Result<std::string> read_small_file(const std::string& path) { return read_text(path, 1 << 20); }

void print_line(std::string_view line) noexcept {
    std::fwrite(line.data(), 1, line.size(), stdout);
    std::fputc('\n', stdout);
}

void flush_output() {
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return;
    throw std::runtime_error{fmt::format("cannot write the output: {}", std::strerror(errno))};
}

}  // namespace pitside::cli

#include "pitside/cli/streams.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "pitside/base/descriptor.hpp"
#include "pitside/base/text.hpp"

namespace pitside::cli {
namespace {

constexpr int idle_period_ms = 200;

[[noreturn]] void cannot_read(const std::string& name) {
    throw BadInput{fmt::format("cannot read {}: {}", printable(name), std::strerror(errno))};
}

bool is_readable(int descriptor, int within_ms) {
    pollfd watched{descriptor, POLLIN};
    return ::poll(&watched, 1, within_ms) > 0;
}

}  // namespace

LineReader open_lines(const std::string& path, std::function<void()> while_idle) {
    const std::string name = path == "-" ? "stdin" : path;
    const auto file =
        std::make_shared<Descriptor>(path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!*file) cannot_read(name);
    return {name, [name, file, while_idle = std::move(while_idle)](std::span<char> room) {
                for (int wait_ms = 0; !is_readable(file->get(), wait_ms); wait_ms = idle_period_ms) {
                    if (while_idle) while_idle();
                }
                const ssize_t size = ::read(file->get(), room.data(), room.size());
                if (size < 0) cannot_read(name);
                return static_cast<std::size_t>(size);
            }};
}

Result<std::string> read_small_file(const std::string& path) {
    constexpr std::size_t longest = 1 << 20;
    const Descriptor file{::open(path.c_str(), O_RDONLY | O_CLOEXEC)};
    std::string text;
    for (std::array<char, 4096> piece; text.size() <= longest;) {
        const ssize_t size = file ? ::read(file.get(), piece.data(), piece.size()) : -1;
        if (size < 0) return Error{fmt::format("cannot read {}: {}", printable(path), std::strerror(errno))};
        if (size == 0) return text;
        text.append(piece.data(), size);
    }
    return Error{printable(path) + " is larger than 1 MiB"};
}

void print_line(std::string_view line) noexcept {
    std::fwrite(line.data(), 1, line.size(), stdout);
    std::fputc('\n', stdout);
}

void flush_output() {
    if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return;
    throw std::runtime_error{fmt::format("cannot write the output: {}", std::strerror(errno))};
}

}  // namespace pitside::cli

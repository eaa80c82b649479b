#include "pitside/cli/progress_line.hpp"

#include <fmt/format.h>
#include <unistd.h>

namespace pitside::cli {
namespace {

constexpr Duration progress_interval = std::chrono::milliseconds{300};

}  // namespace

ProgressLine::ProgressLine(std::string_view unit)
    : unit_{unit},
      next_{isatty(STDERR_FILENO) != 0 ? std::chrono::steady_clock::now() + progress_interval : Instant::max()} {}

ProgressLine::~ProgressLine() {
    if (shown_) std::fputs("\r\x1b[K", stderr);
}

void ProgressLine::operator()(std::uint64_t count) {
    if (next_ == Instant::max() || std::chrono::steady_clock::now() < next_) return;
    next_ = std::chrono::steady_clock::now() + progress_interval;
    shown_ = true;
    fmt::print(stderr, "\r{} {}", count, unit_);
}

}  // namespace pitside::cli

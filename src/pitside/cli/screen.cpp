#include "pitside/cli/screen.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace pitside::cli {

Screen::Screen(bool may_redraw)
    : redraws_{may_redraw && ::isatty(STDOUT_FILENO) != 0},
      colour_{::isatty(STDOUT_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr} {
    // The other screen, with no cursor, and with long lines cut rather than wrapped.
    if (redraws_) std::fputs("\x1b[?1049h\x1b[?25l\x1b[?7l", stdout);
}

Screen::~Screen() {
    if (redraws_) std::fputs("\x1b[?7h\x1b[?25h\x1b[?1049l", stdout);
    std::fflush(stdout);
}

void Screen::show(std::span<const std::string> rows) {
    std::string frame = redraws_ ? "\x1b[H" : "";
    for (const std::string& row : rows) frame += row + (redraws_ ? "\x1b[K\n" : "\n");
    redraws_ ? frame.replace(frame.size() - 1, 1, "\x1b[J") : frame.append("\n");
    if (frame != shown_) std::fputs(frame.c_str(), stdout);
    shown_ = std::move(frame);
}

std::optional<std::size_t> Screen::height() const noexcept {
    winsize window{};
    if (!redraws_ || ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) != 0 || window.ws_row == 0) return std::nullopt;
    return window.ws_row;
}

}  // namespace pitside::cli

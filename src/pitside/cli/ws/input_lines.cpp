#include "pitside/cli/ws/input_lines.hpp"

#include <fmt/core.h>
#include <poll.h>
#include <sys/eventfd.h>

#include <array>

namespace pitside::cli {

InputLines::InputLines(transport::Loop& loop, std::size_t longest_line, std::function<void()> ready)
    : loop_{loop}, longest_line_{longest_line}, ready_{std::move(ready)}, recall_{::eventfd(0, EFD_CLOEXEC)} {}

InputLines::~InputLines() {
    ::eventfd_write(recall_.get(), 1);
    loop_.abandon(reading_);
}

Result<std::optional<std::string_view>> InputLines::next() {
    const std::string_view rest = std::string_view{text_}.substr(taken_);
    std::string_view line = rest.substr(0, rest.find('\n'));
    if (line.size() > longest_line_) return Error{fmt::format("a line of input is over {} bytes", longest_line_)};
    if (line.size() == rest.size() && (!ended_ || rest.empty())) {
        if (!ended_ && !reading_) read_more();
        return std::optional<std::string_view>{};
    }
    taken_ += std::min(line.size() + 1, rest.size());
    if (line.ends_with('\r')) line.remove_suffix(1);
    return std::optional{line};
}

void InputLines::read_more() {
    const auto take = [this] {
        reading_ = {};
        ended_ = just_read_.empty();
        text_.erase(0, std::exchange(taken_, 0));
        text_ += just_read_;
        ready_();
    };
    reading_ = loop_.offload([this] { just_read_ = wait_for_input(); }, take);
}

std::string InputLines::wait_for_input() const {
    std::array<pollfd, 2> watched{{{STDIN_FILENO, POLLIN}, {recall_.get(), POLLIN}}};
    while (::poll(watched.data(), watched.size(), -1) < 0 && errno == EINTR) continue;
    if (watched[1].revents != 0) return {};
    std::string text(256 * 1024, '\0');
    text.resize(std::max<ssize_t>(::read(STDIN_FILENO, text.data(), text.size()), 0));
    return text;
}

}  // namespace pitside::cli

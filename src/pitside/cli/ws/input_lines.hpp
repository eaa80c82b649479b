#pragma once

#include <functional>
#include <optional>
#include <string>

#include "pitside/base/descriptor.hpp"
#include "pitside/transport/io/loop.hpp"

namespace pitside::cli {

/// The lines of standard input, read off the loop, and no faster than they are taken.
class InputLines {
public:
    /// `ready` is called when `next` may have more to give.
    InputLines(transport::Loop& loop, std::size_t longest_line, std::function<void()> ready);
    InputLines(const InputLines&) = delete;
    InputLines& operator=(const InputLines&) = delete;
    ~InputLines();

    /// Without its line ending; it lasts until the next call. Nothing if there is no whole line yet, or no more.
    [[nodiscard]] Result<std::optional<std::string_view>> next();

private:
    void read_more();
    [[nodiscard]] std::string wait_for_input() const;

    transport::Loop& loop_;
    std::size_t longest_line_;
    std::function<void()> ready_;
    /// Becomes readable to call the reading thread back.
    Descriptor recall_;
    transport::WorkId reading_;
    std::string just_read_;
    std::string text_;
    std::size_t taken_ = 0;
    bool ended_ = false;
};

}  // namespace pitside::cli

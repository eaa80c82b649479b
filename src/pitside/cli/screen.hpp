#pragma once

#include <optional>
#include <span>
#include <string>

#include "pitside/base/time.hpp"

namespace pitside::cli {

/// Rows of text that change. On a terminal it redraws them in place; elsewhere it prints them when they have changed.
class Screen {
public:
    explicit Screen(bool may_redraw);
    Screen(const Screen&) = delete;
    Screen& operator=(const Screen&) = delete;
    ~Screen();

    void show(std::span<const std::string> rows);

    /// How often to call `show`.
    [[nodiscard]] Duration period() const noexcept { return std::chrono::milliseconds{redraws_ ? 100 : 1000}; }

    /// In rows, if it redraws.
    [[nodiscard]] std::optional<std::size_t> height() const noexcept;
    [[nodiscard]] bool has_colour() const noexcept { return colour_; }

private:
    bool redraws_;
    bool colour_;
    std::string shown_;
};

}  // namespace pitside::cli

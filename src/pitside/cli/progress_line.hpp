#pragma once

#include <cstdint>
#include <string_view>

#include "pitside/base/time.hpp"

namespace pitside::cli {

/// A count that is rewritten in place on standard error, if that is a terminal and the work takes a while.
class ProgressLine {
public:
    explicit ProgressLine(std::string_view unit);
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ~ProgressLine();

    void operator()(std::uint64_t count);

private:
    std::string_view unit_;
    Instant next_;
    bool shown_ = false;
};

}  // namespace pitside::cli

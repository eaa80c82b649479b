#pragma once

#include <string>
#include <string_view>

#include "pitside/base/result.hpp"

namespace pitside::transport {

struct IoError {
    /// An `errno` value.
    int code = 0;
    /// Such as "cannot open data/journal: Permission denied".
    std::string message;
};

template <class T = std::monostate>
using IoResult = Result<T, IoError>;

/// `what`, a colon, and the system's words for `code`.
[[nodiscard]] IoError io_error(int code, std::string_view what);

}  // namespace pitside::transport

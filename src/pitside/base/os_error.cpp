#include "pitside/base/os_error.hpp"

#include <fmt/core.h>

#include <cerrno>
#include <cstring>

#include "pitside/base/text.hpp"

namespace pitside {

Error cannot(std::string_view verb, std::string_view what) {
    const int cause = errno;
    return {fmt::format("cannot {} {}: {}", verb, printable(what), std::strerror(cause))};
}

}  // namespace pitside

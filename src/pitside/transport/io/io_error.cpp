#include "pitside/transport/io/io_error.hpp"

#include <system_error>

namespace pitside::transport {

IoError io_error(int code, std::string_view what) {
    return {code, std::string{what} + ": " + std::generic_category().message(code)};
}

}  // namespace pitside::transport

#include "tests/support/environment.hpp"

#include <cerrno>
#include <cstdlib>
#include <system_error>

namespace pitside::test {

bool long_form() { return std::getenv("PITSIDE_LONG") != nullptr; }

TemporaryDirectory::TemporaryDirectory() {
    std::string pattern = std::filesystem::temp_directory_path() / "pitside-XXXXXX";
    if (::mkdtemp(pattern.data()) == nullptr) throw std::system_error{errno, std::generic_category(), pattern};
    path_ = pattern;
}

TemporaryDirectory::~TemporaryDirectory() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

}  // namespace pitside::test

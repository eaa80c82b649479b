#pragma once

#include <filesystem>
#include <string_view>

// Tests run in the root of the checkout, so a path such as "tests/cases" needs no prefix.
namespace pitside::test {

/// True under `./run test long`, when a test takes its thousands of seeds.
[[nodiscard]] bool long_form();

/// Where a file of outside market data would be. A test skips if it is not there.
[[nodiscard]] std::filesystem::path shared_data(std::string_view name);

/// A new empty directory, removed with all it holds.
class TemporaryDirectory {
public:
    TemporaryDirectory();
    TemporaryDirectory(const TemporaryDirectory&) = delete;
    TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
    ~TemporaryDirectory();

    [[nodiscard]] const std::filesystem::path& path() const noexcept { return path_; }

private:
    std::filesystem::path path_;
};

}  // namespace pitside::test

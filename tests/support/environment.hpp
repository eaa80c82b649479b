#pragma once

#include <filesystem>

// Tests run in the root of the checkout, so a path such as "tests/cases" needs no prefix.
namespace pitside::test {

/// True under `./run test long`, when a test takes its thousands of seeds.
[[nodiscard]] bool long_form();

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

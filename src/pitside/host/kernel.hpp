#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "pitside/host/finding.hpp"

namespace pitside::host {

/// The files of `proc` and `sys`.
class Kernel {
public:
    using Path = std::filesystem::path;

    explicit Kernel(Path root) : root_{std::move(root)} {}

    [[nodiscard]] bool has(const Path& path) const;
    /// Without the white space at its end.
    [[nodiscard]] std::optional<std::string> text(const Path& path) const;
    /// The word after `label`, in a file of several values.
    [[nodiscard]] std::optional<std::string> word(const Path& path, std::string_view label = "") const;
    [[nodiscard]] std::optional<std::int64_t> number(const Path& path, std::string_view label = "") const;
    /// The last part of what a symbolic link leads to, or empty.
    [[nodiscard]] std::string link_name(const Path& path) const;

    /// The entries of a folder that are named by `prefix` and a number.
    [[nodiscard]] std::vector<Path> numbered(const Path& folder, std::string_view prefix) const;
    [[nodiscard]] std::vector<Path> cpus() const { return numbered("/sys/devices/system/cpu", "cpu"); }
    /// The different contents of one file of each CPU.
    [[nodiscard]] std::set<std::string> of_each_cpu(std::string_view file) const;

private:
    Path root_;
};

[[nodiscard]] Finding unreadable(const Finding& finding, std::string_view path);

/// The command that adds a parameter to the kernel's command line.
[[nodiscard]] std::string boot_with(std::string_view parameter);

}  // namespace pitside::host

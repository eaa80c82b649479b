#pragma once

#include <filesystem>
#include <vector>

#include "pitside/host/finding.hpp"

namespace pitside::host {

/// What DPDK is to be given.
struct Bypass {
    /// A PCI address, or the name of a virtual device.
    std::string_view device;
    bool is_virtual = false;
    bool huge_pages = true;
    std::uint32_t buffers = 0;
};

/// Huge pages, the IOMMU and the port's driver, from `proc` and `sys` under `root`. It touches no device.
[[nodiscard]] std::vector<Finding> check_bypass(const Bypass& wanted, const std::filesystem::path& root = "/");

}  // namespace pitside::host

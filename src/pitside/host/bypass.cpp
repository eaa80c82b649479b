#include "pitside/host/bypass.hpp"

#include <fmt/core.h>

#include "pitside/host/kernel.hpp"

namespace pitside::host {
namespace {

Kernel::Path folder_of(const Bypass& wanted) { return Kernel::Path{"/sys/bus/pci/devices"} / wanted.device; }

/// NVIDIA's cards are shared with their kernel driver, and need neither VFIO nor an IOMMU.
bool shares_the_card(std::string_view driver) { return driver == "mlx5_core" || driver == "mlx4_core"; }

Finding reserved_pages(const Kernel& kernel, const Bypass& wanted) {
    constexpr std::int64_t bytes_a_buffer = 2560;
    constexpr std::int64_t mib_for_the_rest = 32;
    const std::int64_t needed_mib = (wanted.buffers * bytes_a_buffer >> 20) + mib_for_the_rest;
    const Finding finding{"dpdk_huge_pages", "A card writes packets straight into reserved huge pages.",
                          fmt::format("sudo sysctl vm.nr_hugepages={}", needed_mib)};
    if (!wanted.huge_pages) return finding.judged(wanted.is_virtual, "not used, by --no-huge");

    const Kernel::Path folder = "/sys/kernel/mm/hugepages";
    const auto small = kernel.number(folder / "hugepages-2048kB/free_hugepages");
    const auto large = kernel.number(folder / "hugepages-1048576kB/free_hugepages");
    if (!small && !large) return unreadable(finding, folder.string());
    const std::int64_t free_mib = small.value_or(0) * 2 + large.value_or(0) * 1024;
    return finding.judged(free_mib >= needed_mib, fmt::format("{} MiB free, of about {} needed", free_mib, needed_mib));
}

Finding iommu(const Kernel& kernel, const Bypass& wanted) {
    const Finding finding{"dpdk_iommu", "Without an IOMMU, a process that drives a card can write to any memory.",
                          boot_with("intel_iommu=on iommu=pt")};
    if (wanted.is_virtual) return finding.judged(true, "a virtual device needs none");
    const Kernel::Path card = folder_of(wanted);
    if (!kernel.has(card)) return unreadable(finding, card.string());
    if (shares_the_card(kernel.link_name(card / "driver"))) return finding.judged(true, "this card needs none");
    const std::string group = kernel.link_name(card / "iommu_group");
    if (group.empty() || kernel.text(card / "iommu_group/name") == "vfio-noiommu") {
        return finding.judged(false, fmt::format("{} is behind no IOMMU", wanted.device));
    }
    return finding.judged(true, fmt::format("{} is in group {}", wanted.device, group));
}

Finding port_driver(const Kernel& kernel, const Bypass& wanted) {
    Finding finding{"dpdk_driver", "Only a card that the kernel has handed over can bypass it.",
                    "lspci -D | grep Ethernet  # and name one as `port`"};
    if (wanted.is_virtual) {
        return finding.judged(false, fmt::format("{} is virtual, and passes through the kernel", wanted.device));
    }
    if (!kernel.has(folder_of(wanted))) return finding.judged(false, fmt::format("there is no {}", wanted.device));
    finding.fix = fmt::format("sudo driverctl set-override {} vfio-pci  # the kernel loses the port", wanted.device);
    const std::string driver = kernel.link_name(folder_of(wanted) / "driver");
    return finding.judged(driver == "vfio-pci" || shares_the_card(driver),
                          fmt::format("{} is bound to {}", wanted.device, driver.empty() ? "no driver" : driver));
}

}  // namespace

std::vector<Finding> check_bypass(const Bypass& wanted, const std::filesystem::path& root) {
    const Kernel kernel{root};
    return {reserved_pages(kernel, wanted), iommu(kernel, wanted), port_driver(kernel, wanted)};
}

}  // namespace pitside::host

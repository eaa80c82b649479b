#include "pitside/host/bypass.hpp"

#include <gtest/gtest.h>

#include <fstream>

#include "tests/support/environment.hpp"

namespace pitside::host {
namespace {

using Verdicts = std::vector<Verdict>;
constexpr Bypass card{.device = "0000:3b:00.1", .buffers = 8191};

/// Of huge pages, the IOMMU and the driver, on a machine with that card.
Verdicts verdicts_of(const Bypass& wanted, int free_pages, bool has_iommu, const std::string& driver) {
    const test::TemporaryDirectory root;
    const auto pages = root.path() / "sys/kernel/mm/hugepages/hugepages-2048kB";
    const auto device = root.path() / "sys/bus/pci/devices" / card.device;
    for (const auto& folder : {pages, device}) std::filesystem::create_directories(folder);
    std::ofstream{pages / "free_hugepages"} << free_pages << '\n';
    std::filesystem::create_symlink("../../drivers/" + driver, device / "driver");
    if (has_iommu) std::filesystem::create_symlink("../../iommu_groups/42", device / "iommu_group");

    const std::vector<Finding> findings = check_bypass(wanted, root.path());
    return {findings.at(0).verdict, findings.at(1).verdict, findings.at(2).verdict};
}

TEST(DoctorOfBypass, PassesACardThatIsReady) {
    EXPECT_EQ(verdicts_of(card, 512, true, "vfio-pci"), Verdicts(3, Verdict::ok));
    EXPECT_EQ(verdicts_of(card, 512, false, "mlx5_core"), Verdicts(3, Verdict::ok));
}

TEST(DoctorOfBypass, WarnsOfEachThingThatIsMissing) {
    EXPECT_EQ(verdicts_of(card, 4, false, "ixgbe"), Verdicts(3, Verdict::warn));
    EXPECT_EQ(verdicts_of({.device = "0000:3b:00.0"}, 512, true, "vfio-pci"),
              (Verdicts{Verdict::ok, Verdict::unknown, Verdict::warn}));
}

TEST(DoctorOfBypass, SaysThatAVirtualDeviceBypassesNothing) {
    EXPECT_EQ(verdicts_of({"net_tap0", true, false}, 0, false, "ixgbe"),
              (Verdicts{Verdict::ok, Verdict::ok, Verdict::warn}));
}

}  // namespace
}  // namespace pitside::host

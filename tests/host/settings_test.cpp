#include "pitside/host/settings.hpp"

#include <gtest/gtest.h>

#include <fstream>

#include "tests/support/environment.hpp"

namespace pitside::host {
namespace {

/// A file, and what it holds on a machine that is tuned and on one that is not.
struct KernelFile {
    std::string path;
    std::string_view tuned;
    std::string_view untuned;
};

std::vector<Finding> findings_on(std::string_view KernelFile::* content) {
    const std::string cpu = "sys/devices/system/cpu/";
    const std::vector<KernelFile> files{
        {"sys/devices/system/clocksource/clocksource0/current_clocksource", "tsc", "hpet"},
        {cpu + "online", "0-3", "0-3"},
        {cpu + "isolated", "2-3", ""},
        {cpu + "nohz_full", "2-3", "(null)"},
        {cpu + "cpu0/topology/thread_siblings_list", "0", "0,2"},
        {cpu + "cpu0/cpufreq/scaling_governor", "performance", "powersave"},
        {cpu + "cpu0/cpuidle/state3/latency", "350", "350"},
        {cpu + "cpu0/cpuidle/state3/disable", "1", "0"},
        {"sys/devices/system/node/node0/cpulist", "0-1", "0-1"},
        {"sys/devices/system/node/node1/cpulist", "2-3", "2-3"},
        {"proc/sys/kernel/numa_balancing", "0", "1"},
        {"proc/irq/24/smp_affinity_list", "0-1", "0,1-3"},
        {"sys/kernel/mm/transparent_hugepage/enabled", "always [madvise] never", "always madvise [never]"},
        {"proc/self/limits", "Max locked memory  unlimited  unlimited", "Max locked memory  65536  unlimited"},
        {"proc/sys/net/core/rmem_max", "16777216", "16777216"},
        {"proc/sys/net/core/wmem_max", "16777216", "212992"},
        {"proc/sys/net/core/busy_poll", "50", "0"},
        {"proc/sys/net/core/busy_read", "50", "0"},
        {"proc/self/cgroup", "0::/slice/unit", "0::/slice/unit"},
        {"sys/fs/cgroup/cgroup.controllers", "cpu", "cpu"},
        {"sys/fs/cgroup/slice/cpu.max", "max 100000", "50000 100000"},
    };
    const test::TemporaryDirectory root;
    for (const KernelFile& file : files) {
        std::filesystem::create_directories((root.path() / file.path).parent_path());
        std::ofstream{root.path() / file.path} << file.*content << '\n';
    }
    return read_settings(root.path());
}

void expect_all(const std::vector<Finding>& findings, Verdict verdict) {
    EXPECT_EQ(findings.size(), 13U);
    for (const Finding& finding : findings)
        EXPECT_EQ(finding.verdict, verdict) << finding.check << ": " << finding.found;
}

TEST(Doctor, PassesATunedMachine) { expect_all(findings_on(&KernelFile::tuned), Verdict::ok); }

TEST(Doctor, WarnsOfEachSettingOfAnUntunedOne) { expect_all(findings_on(&KernelFile::untuned), Verdict::warn); }

TEST(Doctor, DoesNotGuessWhatItCannotRead) {
    expect_all(read_settings(test::TemporaryDirectory{}.path()), Verdict::unknown);
}

}  // namespace
}  // namespace pitside::host

#include "pitside/host/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <set>

#include "pitside/host/kernel.hpp"

namespace pitside::host {
namespace {

namespace fs = std::filesystem;

/// "0-2,5". It stops at what is not such a list.
std::set<unsigned> cpus_in(std::string_view list) {
    constexpr unsigned most = 8192;
    std::set<unsigned> cpus;
    const char* const end = list.data() + list.size();
    for (const char* next = list.data(); next < end; ++next) {
        unsigned first = 0;
        auto read = std::from_chars(next, end, first);
        unsigned last = first;
        if (read.ptr != end && *read.ptr == '-') read = std::from_chars(read.ptr + 1, end, last);
        if (read.ec != std::errc{}) break;
        for (unsigned cpu = first; cpu <= std::min(last, most); ++cpu) cpus.insert(cpu);
        next = read.ptr;
        if (next == end) break;
    }
    return cpus;
}

/// The one to suggest for the trading thread.
std::size_t last_cpu(const Kernel& kernel) { return std::max<std::size_t>(kernel.cpus().size(), 2) - 1; }

constexpr std::string_view isolated_file = "/sys/devices/system/cpu/isolated";

Finding clock_source(const Kernel& kernel) {
    constexpr std::string_view path = "/sys/devices/system/clocksource/clocksource0/current_clocksource";
    const Finding finding{"clock_source", "With hpet, acpi_pm or xen, each reading of the time is a system call.",
                          fmt::format("echo tsc | sudo tee {}", path)};
    const auto source = kernel.text(path);
    if (!source) return unreadable(finding, path);
    return finding.judged(
        source->find("tsc") != std::string::npos || source == "kvm-clock" || source == "arch_sys_counter", *source);
}

Finding isolated_cpus(const Kernel& kernel) {
    const Finding finding{"isolcpus", "The scheduler puts no other task on an isolated CPU, so --cpu gets it whole.",
                          boot_with(fmt::format("isolcpus={}", last_cpu(kernel)))};
    const auto list = kernel.text(isolated_file);
    if (!list) return unreadable(finding, isolated_file);
    return finding.judged(!list->empty(), list->empty() ? "no CPU is isolated" : "CPUs " + *list);
}

Finding tickless_cpus(const Kernel& kernel) {
    constexpr std::string_view path = "/sys/devices/system/cpu/nohz_full";
    const Finding finding{"nohz_full", "The timer tick interrupts a busy CPU up to 1,000 times a second.",
                          boot_with(fmt::format("nohz_full={0} rcu_nocbs={0}", last_cpu(kernel)))};
    const auto list = kernel.text(path);
    if (!list) return unreadable(finding, path);
    const bool any = !cpus_in(*list).empty();
    return finding.judged(any, any ? "CPUs " + *list : "every CPU takes the tick");
}

Finding smt_siblings(const Kernel& kernel) {
    const Finding finding{"smt", "Two threads of one core share its caches and units, so either slows the other.",
                          "echo off | sudo tee /sys/devices/system/cpu/smt/control"};
    std::set<std::string> cores = kernel.of_each_cpu("topology/thread_siblings_list");
    if (cores.empty()) return unreadable(finding, "/sys/devices/system/cpu/cpu*/topology");
    std::erase_if(cores, [](const std::string& siblings) { return cpus_in(siblings).size() < 2; });
    if (cores.empty()) return finding.judged(true, "one thread a core");
    return finding.judged(false, fmt::format("cores with siblings: {}, such as CPUs {}", cores.size(), *cores.begin()));
}

Finding numa(const Kernel& kernel) {
    const Finding finding{"numa", "Memory on another node is slower, and balancing moves pages under a running thread.",
                          "sudo sysctl kernel.numa_balancing=0  # and run under numactl --cpunodebind=0 --membind=0"};
    const std::size_t nodes = kernel.numbered("/sys/devices/system/node", "node").size();
    if (nodes == 0) return unreadable(finding, "/sys/devices/system/node");
    if (nodes == 1) return finding.judged(true, "one node");
    const auto balancing = kernel.number("/proc/sys/kernel/numa_balancing");
    if (!balancing) return unreadable(finding, "/proc/sys/kernel/numa_balancing");
    return finding.judged(balancing == 0, fmt::format("{} nodes, balancing {}", nodes, balancing == 0 ? "off" : "on"));
}

Finding governor(const Kernel& kernel) {
    const Finding finding{"governor", "A CPU that has slowed down takes milliseconds to speed up for a burst.",
                          "echo performance | sudo tee /sys/devices/system/cpu/cpu*/cpufreq/scaling_governor"};
    const std::set<std::string> governors = kernel.of_each_cpu("cpufreq/scaling_governor");
    if (governors.empty()) return unreadable(finding, "/sys/devices/system/cpu/cpu*/cpufreq");
    return finding.judged(governors == std::set<std::string>{"performance"},
                          fmt::format("{}", fmt::join(governors, ", ")));
}

Finding idle_states(const Kernel& kernel) {
    constexpr std::int64_t tolerable_us = 10;
    const Finding finding{"c_states", "The first message after a pause waits for the CPU to wake from deep sleep.",
                          fmt::format("sudo cpupower idle-set --disable-by-latency {}", tolerable_us + 1)};
    std::optional<std::int64_t> slowest;
    for (const fs::path& cpu : kernel.cpus()) {
        for (const fs::path& state : kernel.numbered(cpu / "cpuidle", "state")) {
            slowest = std::max(slowest, kernel.number(state / "disable") == 1 ? 0 : kernel.number(state / "latency"));
        }
    }
    if (!slowest) return unreadable(finding, "/sys/devices/system/cpu/cpu*/cpuidle");
    return finding.judged(*slowest <= tolerable_us, fmt::format("the deepest in use takes {} us to leave", *slowest));
}

Finding interrupts(const Kernel& kernel) {
    const Finding finding{"irq_affinity", "A device's interrupt stops whatever runs on the CPU that takes it.",
                          "sudo systemctl stop irqbalance; echo 0 | sudo tee /proc/irq/*/smp_affinity_list"};
    std::set<unsigned> quiet = cpus_in(kernel.text("/sys/devices/system/cpu/online").value_or(""));
    if (const auto isolated = cpus_in(kernel.text(isolated_file).value_or("")); !isolated.empty()) quiet = isolated;
    const bool has_cpus = !quiet.empty();
    std::size_t count = 0;
    for (const fs::path& irq : kernel.numbered("/proc/irq", "")) {
        auto list = kernel.text(irq / "effective_affinity_list");
        if (!list) list = kernel.text(irq / "smp_affinity_list");
        if (list) ++count;
        for (const unsigned cpu : cpus_in(list.value_or(""))) quiet.erase(cpu);
    }
    if (count == 0 || !has_cpus) return unreadable(finding, "/proc/irq/*/smp_affinity_list");
    if (quiet.empty()) return finding.judged(false, fmt::format("no CPU to trade on is free of the {} IRQs", count));
    return finding.judged(true, fmt::format("CPUs free of IRQs: {}, such as {}", quiet.size(), *quiet.rbegin()));
}

Finding huge_pages(const Kernel& kernel) {
    constexpr std::string_view path = "/sys/kernel/mm/transparent_hugepage/enabled";
    const Finding finding{"huge_pages", "A large book on 4 KiB pages misses the TLB on most orders.",
                          fmt::format("echo madvise | sudo tee {}", path)};
    auto mode = kernel.word(path, "[");
    if (!mode) return unreadable(finding, path);
    mode->pop_back();
    return finding.judged(mode != "never", "transparent huge pages: " + *mode);
}

Finding locked_memory(const Kernel& kernel) {
    constexpr std::string_view path = "/proc/self/limits";
    const Finding finding{"memlock", "Memory that cannot be locked may be paged out, and fault on the order path.",
                          "sudo prlimit --memlock=unlimited --pid $$  # or LimitMEMLOCK=infinity in the unit"};
    const auto limit = kernel.word(path, "Max locked memory");
    if (!limit) return unreadable(finding, path);
    return finding.judged(limit == "unlimited", limit == "unlimited" ? *limit : *limit + " bytes");
}

Finding socket_buffers(const Kernel& kernel) {
    constexpr std::int64_t ample = 4 << 20;
    const Finding finding{"socket_buffers", "A socket cannot be given more than this, and a burst beyond it stalls.",
                          fmt::format("sudo sysctl net.core.rmem_max={0} net.core.wmem_max={0}", ample)};
    const auto receive = kernel.number("/proc/sys/net/core/rmem_max");
    const auto send = kernel.number("/proc/sys/net/core/wmem_max");
    if (!receive || !send) return unreadable(finding, "/proc/sys/net/core/rmem_max and wmem_max");
    return finding.judged(std::min(*receive, *send) >= ample, fmt::format("rmem_max {}, wmem_max {}", *receive, *send));
}

Finding busy_polling(const Kernel& kernel) {
    const Finding finding{"busy_polling", "Polling the network card saves an interrupt and a wake-up on each packet.",
                          "sudo sysctl net.core.busy_poll=50 net.core.busy_read=50"};
    const auto poll = kernel.number("/proc/sys/net/core/busy_poll");
    const auto read = kernel.number("/proc/sys/net/core/busy_read");
    if (!poll || !read) return unreadable(finding, "/proc/sys/net/core/busy_poll and busy_read");
    return finding.judged(*poll > 0 && *read > 0, fmt::format("busy_poll {} us, busy_read {} us", *poll, *read));
}

Finding throttling(const Kernel& kernel) {
    const Finding finding{"cgroup_throttling", "A process that has used its CPU quota is frozen until the next period.",
                          "sudo systemctl set-property UNIT CPUQuota=  # or docker update --cpu-quota -1 CONTAINER"};
    const auto limited = [&](const fs::path& group, std::int64_t quota) {
        return finding.judged(false, fmt::format("a quota of {} us a period; throttled {} times", quota,
                                                 kernel.number(group / "cpu.stat", "nr_throttled").value_or(0)));
    };
    // A quota on any group above ours counts too.
    const auto own = kernel.word("/proc/self/cgroup", "0::");
    const bool readable = own && kernel.text("/sys/fs/cgroup/cgroup.controllers");
    for (fs::path below = fs::path{own.value_or("")}.relative_path(); readable; below = below.parent_path()) {
        const fs::path group = "/sys/fs/cgroup" / below;
        if (const auto quota = kernel.number(group / "cpu.max")) return limited(group, *quota);
        if (below.empty()) break;
    }
    const auto old_quota = kernel.number("/sys/fs/cgroup/cpu/cpu.cfs_quota_us");
    if (old_quota > 0) return limited("/sys/fs/cgroup/cpu", *old_quota);
    return readable || old_quota ? finding.judged(true, "no CPU quota") : unreadable(finding, "/sys/fs/cgroup");
}

}  // namespace

std::vector<Finding> read_settings(const std::filesystem::path& root) {
    const Kernel kernel{root};
    std::vector<Finding> findings;
    for (const auto check : {clock_source, isolated_cpus, tickless_cpus, smt_siblings, numa, governor, idle_states,
                             interrupts, huge_pages, locked_memory, socket_buffers, busy_polling, throttling}) {
        findings.push_back(check(kernel));
    }
    return findings;
}

}  // namespace pitside::host

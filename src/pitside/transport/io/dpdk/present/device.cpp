#include "pitside/transport/io/dpdk/present/device.hpp"

#include <fmt/core.h>
#include <rte_dev.h>
#include <rte_eal.h>
#include <rte_errno.h>
#include <rte_ethdev.h>
#include <sched.h>

#include <algorithm>
#include <mutex>

#include "pitside/base/log.hpp"
#include "pitside/base/text.hpp"
#include "pitside/transport/io/dpdk/present/access.hpp"

namespace pitside::transport::dpdk {
namespace {

constexpr std::string_view see_doctor = "`pitside doctor --dpdk-config FILE` checks huge pages, IOMMU and the driver";

std::mutex device_mutex;
bool device_is_held = false;
/// Empty until DPDK has been started, or has failed to.
std::optional<Status> start_up;

void log_as_ours() {
    const auto write = [](void* /*cookie*/, const char* text, std::size_t size) {
        const std::string_view line{text, size};
        log::warning(fmt::format("DPDK: {}", line.substr(0, line.find_last_not_of('\n') + 1)));
        return static_cast<ssize_t>(size);
    };
    rte_openlog_stream(::fopencookie(nullptr, "w", {.write = write}));
}

Status start_dpdk(const Settings& settings, std::optional<unsigned> cpu) {
    // DPDK keeps pointers into them.
    static std::vector<std::string> words = start_up_arguments(settings, cpu.value_or(::sched_getcpu()));
    static std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });

    log_as_ours();
    // It pins the calling thread, which is for `LoopSettings::cpu` to decide.
    cpu_set_t cpus{};
    ::sched_getaffinity(0, sizeof cpus, &cpus);
    const int error = rte_eal_init(static_cast<int>(words.size()), pointers.data()) < 0 ? rte_errno : 0;
    ::sched_setaffinity(0, sizeof cpus, &cpus);
    if (error != 0) return Error{fmt::format("DPDK did not start: {}; {}", rte_strerror(error), see_doctor)};
    return {};
}

rte_device* device_of(std::uint16_t port_id) {
    rte_eth_dev_info info{};
    return rte_eth_dev_info_get(port_id, &info) == 0 ? info.device : nullptr;
}

/// The drivers of some buses other than PCI look for devices of their own accord.
std::uint16_t only_port(std::string_view device) {
    std::optional<std::uint16_t> found;
    for (std::uint16_t port_id = 0; port_id < RTE_MAX_ETHPORTS; ++port_id) {
        if (rte_eth_dev_is_valid_port(port_id) == 0) continue;
        const rte_device* const owner = device_of(port_id);
        const std::string_view name = owner != nullptr ? rte_dev_name(owner) : "";
        if (name != device) {
            throw std::runtime_error{
                fmt::format("DPDK also found {}, which was not named; uninstall its driver", quote(name))};
        }
        if (!found) found = port_id;
    }
    if (!found) {
        throw std::runtime_error{
            fmt::format("no driver of DPDK's took it: install its librte-net package, and bind it; {}", see_doctor)};
    }
    return *found;
}

}  // namespace

Device::Device(const Settings& settings, std::optional<unsigned> cpu) {
    const std::lock_guard lock{device_mutex};
    if (device_is_held) throw std::runtime_error{"this process has a loop on DPDK already"};
    check_access(settings).or_throw();
    if (!start_up) {
        start_up = start_dpdk(settings, cpu);
    } else if (*start_up) {
        rte_dev_probe(settings.port.c_str());
    }
    Status{*start_up}.or_throw();
    port_id_ = only_port(settings.device());
    device_is_held = true;
}

Device::~Device() {
    const std::lock_guard lock{device_mutex};
    rte_device* const device = device_of(port_id_);
    rte_eth_dev_stop(port_id_);
    rte_eth_dev_close(port_id_);
    if (device != nullptr) rte_dev_remove(device);
    device_is_held = false;
}

}  // namespace pitside::transport::dpdk

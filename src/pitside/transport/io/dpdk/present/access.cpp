#include "pitside/transport/io/dpdk/present/access.hpp"

#include <fmt/core.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <filesystem>

#include "pitside/base/descriptor.hpp"
#include "pitside/base/text.hpp"
#include "pitside/transport/io/io_error.hpp"

namespace pitside::transport::dpdk {
namespace {

Status check_device_file(const std::string& path) {
    if (::access(path.c_str(), R_OK | W_OK) == 0) return {};
    return Error{io_error(errno, "cannot use " + path).message + "; this user must be able to read and write it"};
}

Status check_card(std::string_view address) {
    const std::filesystem::path folder = std::filesystem::path{"/sys/bus/pci/devices"} / address;
    std::error_code error;
    if (!std::filesystem::exists(folder, error)) return Error{"there is no such PCI device; `lspci -D` lists them"};
    if (std::filesystem::read_symlink(folder / "driver", error).filename() != "vfio-pci") return {};
    const std::string group = std::filesystem::read_symlink(folder / "iommu_group", error).filename();
    const std::string without_iommu = "/dev/vfio/noiommu-" + group;
    return check_device_file(std::filesystem::exists(without_iommu, error) ? without_iommu : "/dev/vfio/" + group);
}

Status check_interface(std::optional<std::string_view> name) {
    if (!name) return Error{"it names no interface; add one, as in net_af_packet0,iface=eth1"};
    // With no protocol, it receives nothing.
    const Descriptor socket{::socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC, 0)};
    if (!socket) return Error{io_error(errno, "cannot open a packet socket").message + "; it needs CAP_NET_RAW"};
    ifreq request{};
    name->copy(request.ifr_name, IFNAMSIZ - 1);
    if (name->size() >= IFNAMSIZ || ::ioctl(socket.get(), SIOCGIFFLAGS, &request) != 0) {
        return Error{fmt::format("there is no interface {}; `ip link` lists them", quote(*name))};
    }
    if ((request.ifr_flags & IFF_UP) == 0) return Error{fmt::format("{0} is down; run `ip link set {0} up`", *name)};
    return {};
}

}  // namespace

Status check_access(const Settings& settings) {
    if (!settings.is_virtual()) return check_card(settings.device());
    if (settings.port.starts_with("net_af_packet")) return check_interface(settings.driver_argument("iface"));
    if (settings.port.starts_with("net_tap")) return check_device_file("/dev/net/tun");
    return {};
}

}  // namespace pitside::transport::dpdk

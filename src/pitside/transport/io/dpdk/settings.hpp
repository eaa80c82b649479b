#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "pitside/base/result.hpp"
#include "pitside/transport/io/address.hpp"

namespace pitside::transport::dpdk {

/// A network port, and our place on its network.
struct Settings {
    /// As DPDK names a device, with any arguments of its driver: "0000:3b:00.1" or "net_af_packet0,iface=eth1".
    std::string port;
    std::optional<Address> address;
    unsigned prefix_length = 0;
    /// Without one, only the port's own network can be reached.
    std::optional<Address> gateway;
    /// For DPDK's start-up. None can name a device or a core.
    std::vector<std::string> arguments;
    /// Of 2 KiB each, for both directions.
    std::uint32_t buffers = 8191;

    /// Reads one setting as a file gives it, and checks all that can be checked of it alone.
    Status set(std::string_view key, std::string_view value);

    /// `port` without the driver's arguments.
    [[nodiscard]] std::string_view device() const noexcept;
    [[nodiscard]] std::optional<std::string_view> driver_argument(std::string_view name) const;
    [[nodiscard]] bool is_virtual() const noexcept { return port.starts_with("net_"); }
    [[nodiscard]] bool uses_huge_pages() const;
};

/// Names a setting that is missing, or that contradicts another.
Status validate(const Settings& settings);

/// The command line that starts DPDK on `cpu`, with the named device and no other.
[[nodiscard]] std::vector<std::string> start_up_arguments(const Settings& settings, unsigned cpu);

}  // namespace pitside::transport::dpdk

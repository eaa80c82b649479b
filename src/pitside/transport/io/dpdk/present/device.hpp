#pragma once

#include <cstdint>
#include <optional>

#include "pitside/transport/io/dpdk/settings.hpp"

namespace pitside::transport::dpdk {

/// The process's hold on the one device that the settings name. The first starts DPDK, which cannot be started twice.
class Device {
public:
    /// `cpu` is the core that DPDK's own threads keep off. Throws `std::runtime_error`.
    Device(const Settings& settings, std::optional<unsigned> cpu);
    Device(const Device&) = delete;
    Device& operator=(const Device&) = delete;
    ~Device();

    [[nodiscard]] std::uint16_t port_id() const noexcept { return port_id_; }

private:
    std::uint16_t port_id_ = 0;
};

}  // namespace pitside::transport::dpdk

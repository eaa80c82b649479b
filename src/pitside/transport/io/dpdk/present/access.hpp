#pragma once

#include "pitside/transport/io/dpdk/settings.hpp"

namespace pitside::transport::dpdk {

/// Says if the device is missing or not ours to use, before DPDK is started: it would report only a failed probe.
Status check_access(const Settings& settings);

}  // namespace pitside::transport::dpdk

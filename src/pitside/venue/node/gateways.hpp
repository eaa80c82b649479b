#pragma once

#include <vector>

#include "pitside/venue/gateway/admin/status.hpp"
#include "pitside/venue/gateway/gateway.hpp"
#include "pitside/venue/node/config.hpp"

namespace pitside::venue {

/// The gateways that every node has, in the order in which they hear of a command. `mode` and `disk` are for the
/// status.
[[nodiscard]] std::vector<std::unique_ptr<Gateway>> make_gateways(
    const GatewayServices& services, const Config& config, std::string_view mode, const DiskStatus& disk,
    const std::optional<transport::TlsServerContext>& tls);

}  // namespace pitside::venue

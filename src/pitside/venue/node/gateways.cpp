#include "pitside/venue/node/gateways.hpp"

#include "pitside/venue/gateway/admin/gateway.hpp"
#include "pitside/venue/gateway/admin/history/gateway.hpp"
#include "pitside/venue/gateway/binance/gateway.hpp"
#include "pitside/venue/gateway/fix/gateway.hpp"
#include "pitside/venue/gateway/native/gateway.hpp"

namespace pitside::venue {

std::vector<std::unique_ptr<Gateway>> make_gateways(const GatewayServices& services, const Config& config,
                                                    std::string_view mode, const DiskStatus& disk,
                                                    const std::optional<transport::TlsServerContext>& tls) {
    std::vector<std::unique_ptr<Gateway>> gateways;
    gateways.push_back(std::make_unique<NativeGateway>(services, config.native));
    gateways.push_back(std::make_unique<BinanceGateway>(services, config.binance));
    gateways.push_back(std::make_unique<FixGateway>(services, config.fix, FixGateway::Port{tls, config.socket}));
    gateways.push_back(std::make_unique<AdminGateway>(services, mode, disk));
    gateways.push_back(std::make_unique<HistoryGateway>(services));
    return gateways;
}

}  // namespace pitside::venue

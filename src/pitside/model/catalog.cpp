#include "pitside/model/catalog.hpp"

#include "pitside/base/ignore.hpp"
#include "pitside/base/overloaded.hpp"

namespace pitside {

void Catalog::follow(const Event& event) {
    std::visit(Overloaded{
                   [&](const AssetAdded& added) { put(added.asset); },
                   [&](const MarketChanged& changed) { put(changed.market); },
                   [&](const AccountChanged& changed) { put(changed.account); },
                   Ignore<Rejected, Accepted, Amended, Triggered, Decremented, Closed, Trade, BookUpdate, FundsMoved,
                          KeyAdded, KeyRevoked>{},
                   IgnorePerpetuals{},
                   IgnoreOperations{},
               },
               event);
}

Asset Catalog::base_of(const Market& market) const noexcept {
    return market.is_perpetual() ? market.underlying() : *asset(market.base);
}

}  // namespace pitside

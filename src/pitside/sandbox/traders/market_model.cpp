#include "pitside/sandbox/traders/market_model.hpp"

#include <algorithm>

#include "pitside/base/text.hpp"

namespace pitside::sandbox {

std::vector<MarketModel> model_markets(const Catalog& catalog, std::vector<const Market*> candidates,
                                       std::span<const std::string> named, std::uint64_t seed, Timestamp origin) {
    for (const std::string& name : named) {
        const Market* const market = catalog.market(name);
        if (market == nullptr) throw BadInput{"the scenario names " + quote(name) + ", and there is no such market"};
        if (std::ranges::find(candidates, market) == candidates.end()) candidates.push_back(market);
    }

    // Two dollars make a dull market. A perpetual comes right after its spot market.
    std::ranges::sort(candidates, {}, [&](const Market* market) {
        const Asset base = catalog.base_of(*market);
        return std::tuple{std::ranges::find(named, market->name.view()) == named.end(), volatility_of(base) == 0,
                          fame_of(base) + 2 * fame_of(*catalog.asset(market->quote)), market->kind, market->id};
    });
    candidates.resize(std::min(candidates.size(), std::max(MarketModel::most_markets, named.size())));

    constexpr double usual_order_dollars = 1500;
    const ReferencePrices worth{catalog};
    std::vector<MarketModel> models;
    models.reserve(candidates.size());
    for (const Market* const market : candidates) {
        const double lots = usual_order_dollars / worth.of(catalog.base_of(*market)) / approximately(market->lot);
        models.push_back({market->id, {*market, catalog, worth, seed, origin}, std::clamp(lots, 1.0, 1e12)});
    }
    return models;
}

}  // namespace pitside::sandbox

#include "pitside/sandbox/traders/reference_prices.hpp"

#include <algorithm>

namespace pitside::sandbox {
namespace {

struct KnownAsset {
    std::string_view name;
    double dollars;
    double volatility;
};

constexpr auto known_assets = std::to_array<KnownAsset>({
    {"USDT", 1, 0},
    {"USD", 1, 0},
    {"BTC", 60'000, 0.5},
    {"ETH", 3000, 0.65},
    {"SOL", 150, 0.85},
    {"BNB", 500, 0.6},
    {"XRP", 0.5, 0.8},
    {"DOGE", 0.1, 1},
    {"ADA", 0.4, 0.8},
    {"LTC", 80, 0.7},
    {"XMR", 150, 0.7},
    {"USDC", 1, 0},
    {"FDUSD", 1, 0},
    {"EUR", 1.1, 0.08},
});

/// The price, in ticks, of a market that nothing else is known of.
constexpr double usual_ticks = 20'000;

}  // namespace

std::size_t fame_of(const Asset& asset) noexcept {
    return std::ranges::find(known_assets, asset.name.view(), &KnownAsset::name) - known_assets.begin();
}

double volatility_of(const Asset& asset) noexcept {
    constexpr double usual = 0.8;
    return fame_of(asset) < known_assets.size() ? known_assets[fame_of(asset)].volatility : usual;
}

ReferencePrices::ReferencePrices(const Catalog& catalog) : catalog_{catalog} {
    for (const KnownAsset& asset : known_assets) dollars_.emplace(asset.name, asset.dollars);
    for (const auto& [id, market] : catalog.markets()) {
        const Asset base = catalog.base_of(market);
        const Asset& quote = *catalog.asset(market.quote);
        const double price = usual_ticks * approximately(market.tick);
        dollars_.emplace(quote.name.view(), dollars_.contains(base.name.view()) ? of(base) / price : 1);
        dollars_.emplace(base.name.view(), price * of(quote));
    }
}

double ReferencePrices::of(const Asset& asset) const {
    const auto found = dollars_.find(asset.name.view());
    return found == dollars_.end() ? 1 : found->second;
}

double ReferencePrices::price_of(const Market& market) const {
    const double ticks = of(catalog_.base_of(market)) / of(*catalog_.asset(market.quote)) / approximately(market.tick);
    return ticks >= 100 && ticks <= 1e13 ? ticks : usual_ticks;
}

Decimal ReferencePrices::amount_of(const Asset& asset, double dollars) const {
    constexpr int most_digits = 27;  // of a supply's 30
    const int zeros = static_cast<int>(std::ceil(std::log10(dollars / of(asset))));
    Decimal amount{1};
    for (int zero = std::min(zeros, most_digits - asset.decimals); zero > 0; --zero) amount.mantissa *= 10;
    return amount;
}

}  // namespace pitside::sandbox

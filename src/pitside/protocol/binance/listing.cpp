#include "pitside/protocol/binance/listing.hpp"

#include "pitside/model/notation.hpp"

namespace pitside::binance {

std::string padded(std::string plain) {
    constexpr std::size_t decimals = 8;
    const std::size_t point = std::min(plain.find('.'), plain.size());
    if (point == plain.size()) plain += '.';
    if (plain.size() < point + 1 + decimals) plain.resize(point + 1 + decimals, '0');
    return plain;
}

std::string padded(Decimal value) { return padded(to_string(value)); }
std::string padded(Units amount, const Asset& asset) { return padded(amount ? to_string(amount, asset) : "0"); }
std::string padded(Rate rate) { return padded(to_string(rate)); }

Listing Listing::of(const Catalog& catalog, MarketId market) noexcept {
    const Market& found = *catalog.market(market);
    return {found, *catalog.asset(found.base), *catalog.asset(found.quote)};
}

std::string Listing::text(Ticks price) const { return padded(price ? to_string(price, market) : "0"); }
std::string Listing::text(Lots qty) const { return padded(qty ? to_string(qty, market) : "0"); }
std::string Listing::value_text(Ticks price, Lots qty) const { return quote_text(valuation().quote(price, qty)); }

}  // namespace pitside::binance

#pragma once

#include <string>

#include "pitside/model/catalog.hpp"
#include "pitside/model/valuation.hpp"

// Binance writes an amount with eight decimals. One that needs more gets more here, and is never rounded.
namespace pitside::binance {

[[nodiscard]] std::string padded(std::string plain);
[[nodiscard]] std::string padded(Decimal value);
[[nodiscard]] std::string padded(Units amount, const Asset& asset);
[[nodiscard]] std::string padded(Rate rate);

/// A market with its two assets: all that it takes to read and write its amounts.
struct Listing {
    Market market;
    Asset base;
    Asset quote;

    /// The catalog must have the market.
    [[nodiscard]] static Listing of(const Catalog& catalog, MarketId market) noexcept;

    [[nodiscard]] std::string_view symbol() const noexcept { return market.name.view(); }
    [[nodiscard]] const Asset& asset(AssetId id) const noexcept { return id == base.id ? base : quote; }
    [[nodiscard]] Valuation valuation() const noexcept { return {market, base, quote}; }

    [[nodiscard]] std::string text(Ticks price) const;
    [[nodiscard]] std::string text(Lots qty) const;
    [[nodiscard]] std::string base_text(Units amount) const { return padded(amount, base); }
    [[nodiscard]] std::string quote_text(Units amount) const { return padded(amount, quote); }
    [[nodiscard]] std::string value_text(Ticks price, Lots qty) const;
};

}  // namespace pitside::binance

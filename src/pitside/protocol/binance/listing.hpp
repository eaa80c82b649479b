#pragma once

#include <array>
#include <string>

#include "pitside/model/catalog.hpp"
#include "pitside/model/valuation.hpp"

// Binance writes an amount with eight decimals. One that needs more gets more here, and is never rounded.
namespace pitside::binance {

/// The text of an amount, held in place.
class PaddedDecimal {
public:
    static constexpr int usual_decimals = 8;

    /// `count` times `step`, with at least so many decimals.
    PaddedDecimal(std::int64_t count, Decimal step, int decimals = usual_decimals);

    operator std::string_view() const noexcept { return {text_.data() + start_, text_.size() - start_}; }

private:
    void write(auto number, int scale, int decimals) noexcept;

    /// It is filled from its end, and has room for any product.
    std::array<char, 80> text_;
    std::size_t start_ = text_.size();
};

[[nodiscard]] std::string padded(std::string plain);
[[nodiscard]] inline PaddedDecimal padded(Decimal value) { return {1, value}; }
[[nodiscard]] inline PaddedDecimal padded(Units amount, const Asset& asset) {
    return {1, {amount.count, asset.decimals}};
}
[[nodiscard]] inline PaddedDecimal padded(Rate rate) { return {rate.count, {1, 6}}; }
[[nodiscard]] inline PaddedDecimal padded(FineRate rate) { return {rate.count, {1, 8}}; }

/// Of two that are not negative. It drops digits, and at last saturates, rather than overflow.
[[nodiscard]] Decimal product_of(Decimal a, Decimal b) noexcept;

/// By their values, of two that are not negative.
[[nodiscard]] bool is_less(Decimal a, Decimal b) noexcept;

/// A perpetual market's name is its symbol and this, so that spot can have the same symbol.
inline constexpr std::string_view perpetual_suffix = "-PERP";

[[nodiscard]] inline std::string_view symbol_of(const Market& market) noexcept {
    std::string_view name = market.name.view();
    if (market.is_perpetual() && name.size() > perpetual_suffix.size() && name.ends_with(perpetual_suffix))
        name.remove_suffix(perpetual_suffix.size());
    return name;
}

/// The spot market or the perpetual that has this symbol. Null if there is none.
[[nodiscard]] const Market* market_of(const Catalog& catalog, std::string_view symbol, bool is_futures) noexcept;

/// A market with its two assets: all that it takes to read and write its amounts.
struct Listing {
    Market market;
    Asset base;
    Asset quote;

    /// The catalog must have the market.
    [[nodiscard]] static Listing of(const Catalog& catalog, MarketId market) noexcept;

    [[nodiscard]] std::string_view symbol() const noexcept { return symbol_of(market); }
    [[nodiscard]] const Asset& asset(AssetId id) const noexcept { return id == base.id ? base : quote; }
    [[nodiscard]] Valuation valuation() const noexcept { return {market, base, quote}; }

    [[nodiscard]] Decimal price_step() const noexcept { return decimal(std::max(market.price_step, Ticks{1})); }
    [[nodiscard]] Decimal qty_step() const noexcept { return decimal(std::max(market.qty_step, Lots{1})); }

    [[nodiscard]] Decimal decimal(Ticks price) const noexcept { return product_of({price.count}, market.tick); }
    [[nodiscard]] Decimal decimal(Lots qty) const noexcept { return product_of({qty.count}, market.lot); }

    [[nodiscard]] PaddedDecimal text(Ticks price) const { return in_steps(price.count, market.tick); }
    [[nodiscard]] PaddedDecimal text(Lots qty) const { return in_steps(qty.count, market.lot); }
    [[nodiscard]] PaddedDecimal base_text(Units amount) const { return in_steps(1, {amount.count, base.decimals}); }
    [[nodiscard]] PaddedDecimal quote_text(Units amount) const { return padded(amount, quote); }
    [[nodiscard]] PaddedDecimal value_text(Ticks price, Lots qty) const;

private:
    /// USD-M writes a price or a quantity with the decimals of its step.
    [[nodiscard]] PaddedDecimal in_steps(std::int64_t count, Decimal step) const {
        return {count, step, market.is_perpetual() ? step.scale : PaddedDecimal::usual_decimals};
    }
};

}  // namespace pitside::binance

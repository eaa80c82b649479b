#include "pitside/protocol/binance/listing.hpp"

#include <algorithm>

namespace pitside::binance {

void PaddedDecimal::write(auto number, int scale, int decimals) noexcept {
    for (; scale > decimals && number % 10 == 0; --scale) number /= 10;
    char* first = text_.end();
    const auto write_digit = [&] {
        *--first = static_cast<char>('0' + number % 10);
        number /= 10;
    };
    std::fill(first - Decimal::max_digits, first, '0');
    first -= std::max(decimals - scale, 0);
    for (; scale > 0; --scale) write_digit();
    if (first != text_.end()) *--first = '.';
    do write_digit();
    while (number != 0);
    start_ = static_cast<std::size_t>(first - text_.begin());
}

PaddedDecimal::PaddedDecimal(std::int64_t count, Decimal step, int decimals) {
    PITSIDE_INVARIANT(step.scale <= Decimal::max_digits);
    Int128 product = 0;
    if (__builtin_mul_overflow(count, step.mantissa, &product)) [[unlikely]] {
        const std::string wide = padded(to_string(count, step));
        start_ -= wide.size();
        wide.copy(&text_[start_], wide.size());
        return;
    }
    const Uint128 size = product < 0 ? -static_cast<Uint128>(product) : static_cast<Uint128>(product);
    size <= UINT64_MAX ? write(static_cast<std::uint64_t>(size), size == 0 ? 0 : step.scale, decimals)
                       : write(size, step.scale, decimals);
    if (product < 0) text_[--start_] = '-';
}

std::string padded(std::string plain) {
    const std::size_t point = std::min(plain.find('.'), plain.size());
    if (point == plain.size()) plain += '.';
    plain.resize(std::max(plain.size(), point + 1 + PaddedDecimal::usual_decimals), '0');
    return plain;
}

Decimal product_of(Decimal a, Decimal b) noexcept {
    Int128 product = 0;
    while (__builtin_mul_overflow(a.mantissa, b.mantissa, &product) || a.scale + b.scale > Decimal::max_digits) {
        Decimal& finer = a.scale > b.scale ? a : b;
        if (finer.scale == 0) return {static_cast<Int128>(~Uint128{0} >> 1)};
        finer = {finer.mantissa / 10, static_cast<std::uint8_t>(finer.scale - 1)};
    }
    return {product, static_cast<std::uint8_t>(a.scale + b.scale)};
}

bool is_less(Decimal a, Decimal b) noexcept {
    for (; a.scale < b.scale; ++a.scale) {
        if (__builtin_mul_overflow(a.mantissa, 10, &a.mantissa)) return false;
    }
    for (; b.scale < a.scale; ++b.scale) {
        if (__builtin_mul_overflow(b.mantissa, 10, &b.mantissa)) return true;
    }
    return a.mantissa < b.mantissa;
}

const Market* market_of(const Catalog& catalog, std::string_view symbol, bool is_futures) noexcept {
    const auto named = [&](std::string_view name) -> const Market* {
        const Market* const found = catalog.market(name);
        return found != nullptr && found->is_perpetual() == is_futures && symbol_of(*found) == symbol ? found : nullptr;
    };
    if (is_futures && symbol.size() + perpetual_suffix.size() <= Symbol::capacity) {
        std::array<char, Symbol::capacity> name;
        char* const end = std::ranges::copy(perpetual_suffix, std::ranges::copy(symbol, name.data()).out).out;
        if (const Market* const found = named({name.data(), end})) return found;
    }
    return named(symbol);
}

Listing Listing::of(const Catalog& catalog, MarketId market) noexcept {
    const Market& found = *catalog.market(market);
    return {found, catalog.base_of(found), *catalog.asset(found.quote)};
}

PaddedDecimal Listing::value_text(Ticks price, Lots qty) const {
    return quote_text(qty ? valuation().quote(price, qty) : Units{});
}

}  // namespace pitside::binance

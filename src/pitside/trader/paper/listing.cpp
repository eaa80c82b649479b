#include "pitside/trader/paper/listing.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pitside/base/approximate.hpp"
#include "pitside/base/text.hpp"
#include "pitside/transport/http/message.hpp"

namespace pitside::trader {
namespace {

using enum InstrumentKind;
using Basis = FeeRate::Basis;

/// What a symbol says of its market.
struct Recognised {
    std::string_view base;
    std::string_view quote;
    InstrumentKind kind{};
    /// Nothing if it is not known.
    std::optional<Decimal> multiplier;
    std::optional<FeeSchedule> fees;
};

/// Binance joins the two assets with nothing between.
std::pair<std::string_view, std::string_view> split_joined(std::string_view symbol) noexcept {
    for (const std::string_view quote : {"USDT", "USDC", "FDUSD", "BUSD", "TUSD", "USD1", "USD", "BTC", "ETH", "BNB",
                                         "EUR", "TRY", "BRL", "JPY", "GBP"}) {
        if (symbol.size() > quote.size() && symbol.ends_with(quote))
            return {symbol.substr(0, symbol.size() - quote.size()), quote};
    }
    return {};
}

/// At Binance and at OKX alike, in dollars.
Decimal inverse_contract_size(std::string_view coin) noexcept { return {coin == "BTC" ? 100 : 10}; }

Recognised at_binance(std::string_view symbol) {
    const auto [base, quote] = split_joined(symbol);
    return {base, quote, spot, Decimal{1},
            FeeSchedule::of({1, 3}, {1, 3}, Basis::received, "Binance spot's base rates")};
}

/// BTCUSDT and BTCUSDT_250627 are USD-M, and BTCUSD_PERP is COIN-M.
Recognised at_binance_futures(std::string_view symbol) {
    const auto fees = FeeSchedule::of({2, 4}, {5, 4}, Basis::value, "Binance futures' base rates");
    const std::string_view pair = symbol.substr(0, symbol.find('_'));
    if (pair != symbol && pair.ends_with("USD")) {
        const std::string_view coin = pair.substr(0, pair.size() - 3);
        return {coin, "USD", inverse, inverse_contract_size(coin), fees};
    }
    const auto [base, quote] = split_joined(pair);
    return {base, quote, linear, Decimal{1}, fees};
}

/// BTC_USDC is spot. BTC-PERPETUAL counts dollars, and BTC_USDC-PERPETUAL and the option BTC-27JUN25-90000-C count
/// coins.
Recognised at_deribit(std::string_view symbol) {
    const std::string source = "Deribit's base rates";
    const auto parts = transport::split_items(symbol, '-');
    const std::string_view pair = symbol.substr(0, symbol.find('-'));
    const std::string_view base = pair.substr(0, pair.find('_'));
    const std::string_view quote = pair.substr(std::min(base.size() + 1, pair.size()));
    if (parts.size() == 1) return {base, quote, spot, Decimal{1}, FeeSchedule::of({}, {}, Basis::value, source)};
    if (parts.size() == 2) {
        const auto fees = FeeSchedule::of({}, {5, 4}, Basis::value, source);
        return {base, quote.empty() ? "USD" : quote, quote.empty() ? inverse : linear, Decimal{1}, fees};
    }
    if (parts.size() != 4 || (parts[3] != "C" && parts[3] != "P")) return {base, quote, linear};
    // The fee of an option that is priced in dollars follows the index, which the data lacks.
    if (!quote.empty()) return {symbol, quote, linear, Decimal{1}};
    const FeeRate capped{{125, 3}, Basis::value, Decimal{3, 4}, source};
    return {symbol, base, linear, Decimal{1}, FeeSchedule{capped, capped}};
}

/// BTC-USDT is spot, and BTC-USD-SWAP and BTC-USDT-250627 count contracts.
Recognised at_okx(std::string_view symbol) {
    const std::string source = "OKX's base rates";
    auto parts = transport::split_items(symbol, '-');
    parts.resize(std::max<std::size_t>(parts.size(), 2));
    const std::string_view base = parts[0];
    const std::string_view quote = parts[1];
    if (parts.size() == 2)
        return {base, quote, spot, Decimal{1}, FeeSchedule::of({8, 4}, {1, 3}, Basis::received, source)};
    // An option is priced in its coin.
    if (parts.size() > 3) return {symbol, base, linear};
    const auto fees = FeeSchedule::of({2, 4}, {5, 4}, Basis::value, source);
    if (quote == "USD") return {base, quote, inverse, inverse_contract_size(base), fees};
    if (quote != "USDT" || (base != "BTC" && base != "ETH")) return {base, quote, linear, std::nullopt, fees};
    return {base, quote, linear, base == "BTC" ? Decimal{1, 2} : Decimal{1, 1}, fees};
}

Recognised at_kraken(std::string_view symbol) {
    const std::string_view base = symbol.substr(0, symbol.find('/'));
    return {base, symbol.substr(std::min(base.size() + 1, symbol.size())), spot, Decimal{1},
            FeeSchedule::of({4, 3}, {8, 3}, Basis::value, "Kraken's base rates")};
}

Recognised at_nasdaq(std::string_view /*symbol*/) {
    return {{}, "USD", spot, Decimal{1}, FeeSchedule::of({-13, 4}, {3, 3}, Basis::unit, "Nasdaq's base rates")};
}

/// ESH4 is the root, a month's letter and a year. What a contract costs depends on the broker.
Recognised at_cme(std::string_view symbol) {
    constexpr auto sizes = std::to_array<std::pair<std::string_view, Decimal>>({{"ES", {50}},
                                                                                {"MES", {5}},
                                                                                {"NQ", {20}},
                                                                                {"MNQ", {2}},
                                                                                {"RTY", {50}},
                                                                                {"M2K", {5}},
                                                                                {"YM", {5}},
                                                                                {"MYM", {5, 1}}});
    const std::string_view root = symbol.substr(0, symbol.find_last_not_of("0123456789"));
    const auto* const known = std::ranges::find(sizes, root, &std::pair<std::string_view, Decimal>::first);
    if (known == sizes.end()) return {{}, {}, linear, std::nullopt, unknown_fees()};
    return {{}, "USD", linear, known->second, unknown_fees()};
}

/// XBTUSD counts dollars.
Recognised at_bitmex(std::string_view symbol) {
    if (symbol == "XBTUSD") return {"XBT", "USD", inverse, Decimal{1}, unknown_fees()};
    return {{}, {}, linear, std::nullopt, unknown_fees()};
}

Recognised at_venue(std::string_view venue, std::string_view symbol, const FeeSchedule& otherwise) {
    for (const auto& [name, reader] : {std::pair{"binance", &at_binance},
                                       {"binance-futures", &at_binance_futures},
                                       {"bitmex", &at_bitmex},
                                       {"deribit", &at_deribit},
                                       {"glbx", &at_cme},
                                       {"kraken", &at_kraken},
                                       {"nasdaq", &at_nasdaq},
                                       {"okx", &at_okx},
                                       {"xnas", &at_nasdaq}}) {
        if (equal_ignoring_case(venue, name)) return reader(symbol);
    }
    // A name that may be a contract's has no known size.
    const bool may_be_contract = symbol.find_first_of("-_") != std::string_view::npos;
    return {{}, {}, spot, may_be_contract ? std::nullopt : std::optional{Decimal{1}}, otherwise};
}

void impose_rate(const std::optional<Decimal>& given, std::string_view flag, InstrumentKind kind, FeeRate& rate) {
    if (given) rate = {*given, rate.basis == Basis::unit ? Basis::received : rate.basis, {}, std::string{flag}};
    if (kind != spot && rate.basis == Basis::received) rate.basis = Basis::value;
}

}  // namespace

FeeSchedule unknown_fees() {
    return FeeSchedule::of({}, {}, Basis::value, "not known: give --maker-fee or --unit-fee");
}

FeeSchedule demo_fees() { return FeeSchedule::of({1, 3}, {1, 3}, Basis::received, "the demo's rates"); }

FeeSchedule base_fees(std::string_view venue, std::string_view symbol) {
    return at_venue(venue, symbol, unknown_fees()).fees.value_or(unknown_fees());
}

void recognise(Instrument& instrument, std::string_view venue, const GivenTerms& given, const FeeSchedule& otherwise) {
    const Recognised found = at_venue(venue, instrument.name, otherwise);
    if (!found.multiplier && !given.multiplier && given.kind != spot) {
        throw BadInput{
            fmt::format("the size of one contract of {} is not known: give --multiplier and --kind linear "
                        "or inverse, or --kind spot if it is no contract",
                        quote(instrument.name))};
    }
    if (!found.fees && !given.unit_fee && !(given.maker_fee && given.taker_fee)) {
        throw BadInput{
            fmt::format("the fees of {} are not known: give --maker-fee and --taker-fee", quote(instrument.name))};
    }
    instrument.base = found.base;
    instrument.quote = found.quote;
    instrument.kind = found.kind;
    instrument.multiplier = *Increment::of(found.multiplier.value_or(Decimal{1}));
    instrument.fees = found.fees.value_or(FeeSchedule{});
    impose(given, instrument);
}

void impose(const GivenTerms& given, Instrument& instrument) {
    instrument.kind = given.kind.value_or(instrument.kind);
    if (given.unit_fee && (given.maker_fee || given.taker_fee || instrument.kind == inverse)) {
        throw BadInput{"--unit-fee goes with neither --maker-fee, --taker-fee nor an inverse contract"};
    }
    if (instrument.kind == spot && given.multiplier) {
        throw BadInput{
            fmt::format("--multiplier is a contract's, and {} is spot: give --kind too", quote(instrument.name))};
    }
    instrument.multiplier = instrument.kind == spot ? Increment{} : given.multiplier.value_or(instrument.multiplier);
    if (given.unit_fee) instrument.fees = FeeSchedule::of(*given.unit_fee, *given.unit_fee, Basis::unit, "--unit-fee");
    auto& [maker, taker] = instrument.fees;
    impose_rate(given.maker_fee, "--maker-fee", instrument.kind, maker);
    impose_rate(given.taker_fee, "--taker-fee", instrument.kind, taker);
    if (given.maker_fee && taker.basis != Basis::unit && -approximately(maker.rate) > approximately(taker.rate)) {
        throw BadInput{
            fmt::format("a rebate is paid out of the taker's fee, so it cannot exceed --taker-fee, which is {}",
                        to_string(taker.rate))};
    }
}

}  // namespace pitside::trader

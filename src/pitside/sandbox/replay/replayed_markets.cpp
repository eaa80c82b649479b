#include "pitside/sandbox/replay/replayed_markets.hpp"

#include <algorithm>
#include <map>

#include "pitside/base/text.hpp"
#include "pitside/sandbox/perpetuals/contracts.hpp"

namespace pitside::sandbox {
namespace {

constexpr int most_asset_decimals = 18;
constexpr int most_price_decimals = 12;
constexpr int usual_decimals = 8;

Decimal step_of(int decimals) noexcept {
    Decimal step{1, static_cast<std::uint8_t>(std::max(decimals, 0))};
    while (decimals++ < 0) step.mantissa *= 10;
    return step;
}

/// The defined one, or else a power of ten.
Decimal increment_of(const std::optional<trader::Increment>& defined, trader::Increment seen,
                     int most_decimals) noexcept {
    const int decimals = seen.exact().scale;
    return defined && decimals <= most_decimals ? seen.exact() : step_of(std::min(decimals, most_decimals));
}

Symbol symbol_of(std::string_view text) {
    std::string name;
    for (const unsigned char letter : text) {
        if (std::isalnum(letter) != 0 && name.size() < Symbol::capacity)
            name += static_cast<char>(std::toupper(letter));
    }
    return Symbol{name};
}

/// Empty if the name ends in no known asset.
std::string_view quote_ending(std::string_view name) noexcept {
    for (const std::string_view asset : {"USDT", "USDC", "FDUSD", "BUSD", "USD", "EUR", "GBP", "CHF", "TRY", "BRL",
                                         "JPY", "BTC", "XBT", "ETH", "BNB"}) {
        if (name.size() > asset.size() && name.ends_with(asset)) return asset;
    }
    return {};
}

/// One tick times one lot must be a whole unit of the quote asset, and one lot of the base asset.
int decimals_needed(const Symbol& asset, std::span<const ReplayedMarket> markets) noexcept {
    int decimals = 0;
    for (const ReplayedMarket& market : markets) {
        if (market.base == asset) decimals = std::max<int>(decimals, market.lot.scale);
        if (market.quote == asset) decimals = std::max(decimals, market.tick.scale + market.lot.scale);
    }
    return std::min(decimals, most_asset_decimals);
}

}  // namespace

/// A symbol that ends in no known quote asset, such as a future's, is an asset of its own, priced in dollars.
ReplayedMarket::ReplayedMarket(const backtest::DataMarket& market)
    : name{symbol_of(market.symbol)},
      base{symbol_of(market.defined.base)},
      quote{symbol_of(market.defined.quote)},
      tick{increment_of(market.defined.tick, market.tick, most_price_decimals)},
      lot{increment_of(market.defined.lot, market.lot, std::min(usual_decimals, most_asset_decimals - tick.scale))} {
    const std::string_view letters = name.view();
    if (letters.empty())
        throw BadInput{"no market can be named after " + pitside::quote(market.symbol) + ": give --symbol"};
    if (!quote.view().empty() && std::string{base.view()}.append(quote.view()) == letters) return;
    const std::string_view ending = quote_ending(letters);
    base = Symbol{letters.substr(0, letters.size() - ending.size())};
    quote = Symbol{ending.empty() ? "USD" : ending};
}

void refine_setup(std::span<Action> setup, std::span<const ReplayedMarket> markets) {
    std::vector<ReplayedMarket> refined{markets.begin(), markets.end()};
    const auto finer = [](Decimal own, Decimal seen) {
        return count_steps(seen, own) ? own : step_of(std::max(own.scale, seen.scale));
    };
    for (Action& action : setup) {
        const auto* const given = action.get_if<AddMarket>();
        if (given == nullptr) continue;
        const auto found = std::ranges::find_if(markets, [&](const ReplayedMarket& replayed) {
            return replayed.base == given->base && replayed.quote == given->quote;
        });
        if (found == markets.end()) continue;
        AddMarket market = *given;
        ReplayedMarket& needs = refined.emplace_back(*found);
        market.tick = needs.tick = finer(market.tick, found->tick);
        market.lot = needs.lot = finer(market.lot, found->lot);
        action = market;
    }
    for (Action& action : setup) {
        if (const auto* const given = action.get_if<AddAsset>()) {
            const int decimals = std::max<int>(given->decimals, decimals_needed(given->asset, refined));
            action = AddAsset{given->asset, static_cast<std::uint8_t>(decimals)};
        }
    }
}

std::vector<Action> set_up_markets(std::span<const ReplayedMarket> markets, const Catalog& catalog) {
    std::vector<Action> actions;
    std::map<std::string_view, int> added;
    const auto decimals_of = [&](const Symbol& name) {
        if (const Asset* const asset = catalog.asset(name.view())) return int{asset->decimals};
        const int decimals = std::max(usual_decimals, decimals_needed(name, markets));
        if (added.emplace(name.view(), decimals).second)
            actions.emplace_back(AddAsset{name, static_cast<std::uint8_t>(decimals)});
        return decimals;
    };
    for (const ReplayedMarket& market : markets) {
        if (const Market* const known = catalog.market(market.name.view())) {
            if (known->is_perpetual())
                throw BadInput{quote(known->name.view()) + " is a perpetual, and a replay is of spot markets"};
            continue;
        }
        // An asset that is there already may make the lot coarser.
        const int base_decimals = decimals_of(market.base);
        const int room = std::min(base_decimals, decimals_of(market.quote) - market.tick.scale);
        constexpr Decimal fee{1, 3};
        actions.emplace_back(AddMarket{market.name,
                                       market.base,
                                       market.quote,
                                       market.tick,
                                       market.lot.scale <= room ? market.lot : step_of(room),
                                       {fee, fee}});
    }
    return actions;
}

std::vector<Action> set_up_perpetuals(std::span<const ReplayedMarket> markets, const Catalog& catalog) {
    std::vector<Action> actions;
    for (const ReplayedMarket& replayed : markets) {
        const Market* const spot = catalog.market(replayed.name.view());
        const bool has_room = replayed.name.view().size() + perpetual_suffix.size() <= Symbol::capacity;
        if (spot == nullptr || replayed.quote.view() != "USDT" || !has_room || twin_of(*spot, catalog) != nullptr)
            continue;
        // A position has a limit in lots, which a cheap asset's would soon reach if they were as fine as spot's.
        const int most_decimals = std::max(usual_decimals - spot->tick.scale, 0);
        const Decimal lot = spot->lot.scale <= most_decimals ? spot->lot : step_of(most_decimals);
        actions.emplace_back(usual_perpetual(replayed.base, replayed.quote, spot->tick, lot));
    }
    return actions;
}

}  // namespace pitside::sandbox

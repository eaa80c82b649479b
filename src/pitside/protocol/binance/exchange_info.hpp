#pragma once

#include <map>
#include <string>
#include <vector>

#include "pitside/base/json_writer.hpp"
#include "pitside/model/command.hpp"
#include "pitside/protocol/binance/listing.hpp"
#include "pitside/protocol/json/json.hpp"

namespace pitside::binance {

inline constexpr auto status_words =
    std::to_array<std::string_view>({"TRADING", "BREAK", "HALT", "AUCTION_MATCH", "BREAK"});

[[nodiscard]] constexpr std::string_view status_of(const Market& market) noexcept {
    return status_words[static_cast<std::size_t>(market.state)];
}

/// The fields of one entry of `symbols`, into an open object.
void write_symbol(JsonWriter& json, const Listing& listing, const Filters* filters, bool with_permission_sets);

/// The assets and markets of an `exchangeInfo` answer, as far as a venue can be told of them.
struct ExchangeInfo {
    /// Each has enough decimals for one lot, and one tick times one lot, of all its markets.
    std::vector<AddAsset> assets;
    std::vector<AddMarket> markets;
    /// One for each market, in their order, and then the venue's if it has any.
    std::vector<SetFilters> filters;
    /// The filters and rate limits of types that are not known here, and the symbols that have each.
    std::map<std::string, std::vector<std::string>> unenforced;
    /// The symbols of contracts that are no perpetuals.
    std::vector<std::string> left_out;

    /// Takes REST's answer, the WebSocket API's, or only the array of symbols, of spot or of USD-M.
    [[nodiscard]] static Result<ExchangeInfo> read(Json answer);
    /// Adds the markets of another answer.
    void add(const ExchangeInfo& other);

    /// Whether an answer is `leverageBracket`'s.
    [[nodiscard]] static bool are_brackets(Json answer) noexcept;
    /// Gives the perpetuals that such an answer names their tiers.
    [[nodiscard]] Status take_brackets(Json answer);

    /// Takes some entries of that array.
    [[nodiscard]] static Result<ExchangeInfo> of_symbols(std::span<const Json> symbols);

    /// An order script that adds them.
    [[nodiscard]] std::string to_script() const;
};

}  // namespace pitside::binance

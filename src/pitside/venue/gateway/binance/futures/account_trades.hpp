#pragma once

#include <map>
#include <span>
#include <vector>

#include "pitside/protocol/binance/futures/order_reports.hpp"
#include "pitside/venue/gateway/binance/vocabulary.hpp"
#include "pitside/venue/history/records.hpp"

namespace pitside::venue::binance_gateway::futures {

/// One side of a trade in the book, with no profit and no position side yet.
[[nodiscard]] usdm::AccountTrade side_of(const PastTrade& trade, bool as_maker) noexcept;

/// Puts one account's trades in perpetuals together from the rows that history has of some whole commands.
class AccountTrades {
public:
    explicit AccountTrades(AccountId account) noexcept : account_{account} {}

    // The rows of each kind come oldest first, and may be any account's.
    void add(const PastTrade& trade);
    /// A liquidation of the account's must be followed by its deleveragings.
    void add(const history::PastLiquidation& liquidation);
    void add(const history::PastPosting& posting);

    /// Oldest first, once all rows have been added. Each trade takes its profit and its position side from its
    /// postings.
    void settle();

    std::vector<usdm::AccountTrade> trades;
    /// The id of the trade that each posting of a profit or a fee came from.
    std::map<Place, std::uint64_t> sources;

private:
    /// Takes the trade's postings off the front.
    void settle(usdm::AccountTrade& trade, std::span<const history::PastPosting>& postings);

    AccountId account_;
    std::optional<history::PastLiquidation> liquidation_;
    std::vector<history::PastPosting> postings_;
};

}  // namespace pitside::venue::binance_gateway::futures

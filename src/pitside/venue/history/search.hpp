#pragma once

#include <optional>

#include "pitside/venue/history/store.hpp"
#include "pitside/venue/history/tail.hpp"

namespace pitside::venue::history {

struct StoredRows;

/// A part of some work on the store, for a helper thread. It returns whether there is more to do.
using Step = std::function<Result<bool>(const StoredRows&)>;

/// What one account asks of its past. What is not given selects all.
struct Query {
    /// With none, the query is about all the trades of `market`.
    Account account;
    MarketId market{};
    Paging paging;
    /// For orders.
    std::optional<ClientId> id;
    /// That order, or that order's trades.
    std::optional<OrderNumber> number;
    /// The least number of an order, or of a trade of `market`.
    std::uint64_t from_number = 0;
    /// Sorts orders as they were placed, and not as they closed.
    bool by_number = false;
    /// With `by_number`: the legs of pairs, or of those with this id.
    bool pairs_only = false;
    std::optional<ClientId> pair_id;
    /// For postings.
    std::optional<PostingKind> kind;
    /// For the trades of `market`.
    bool without_busted = false;
    /// Later commands are left out, so that a query which has to wait is not kept waiting by newer rows.
    Sequence as_of = UINT64_MAX;

    /// Whether an order, open or closed, meets every condition but `paging`.
    [[nodiscard]] bool selects(const Order& order) const noexcept;
};

/// Why a query has no answer for now.
struct Unanswered {
    /// Some rows of its account and market are neither in the tail any more, nor in the store yet. Otherwise the store
    /// failed.
    bool lagging = false;
    std::string cause;
};

/// Where the older rows are.
struct StoredRows {
    /// How far the store is known to be right.
    Sequence up_to = 0;
    /// Of the assets and markets.
    const Catalog& catalog;
    FunctionRef<Result<Page>(const Selection&)> read;
};

/// The answer, whole or not at all, from a view for the query's account and market. `Record` is `PastOrder` or
/// `PastTrade`; the side of a trade that is another account's is blank, and with no account both are, but for the
/// taker's order number.
template <class Record>
[[nodiscard]] Result<std::vector<Record>, Unanswered> search(const Query& query, const TailView<Record>& tail,
                                                             const StoredRows& stored);

/// The stored minutes of a market that start in the range, oldest first. The store may lag, so the last of them may
/// lack trades, and later ones may be missing.
[[nodiscard]] Result<std::vector<Candle>, Unanswered> search_candles(const Query& query, const StoredRows& stored);

/// Transfers, postings, liquidations or fundings. No tail has them, so here `from_number` is the command that the store
/// must have reached.
template <class Record>
[[nodiscard]] Result<std::vector<Record>, Unanswered> search_stored(Table table, const Query& query,
                                                                    const StoredRows& stored);

}  // namespace pitside::venue::history

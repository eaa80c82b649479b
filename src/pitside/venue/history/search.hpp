#pragma once

#include <optional>

#include "pitside/venue/history/store.hpp"
#include "pitside/venue/history/tail.hpp"

namespace pitside::venue::history {

/// What one account asks of its past. What is not given selects all.
struct Question {
    Account account;
    MarketId market{};
    Paging paging;
    /// For orders.
    std::optional<ClientId> id;
    std::optional<OrderNumber> number;
};

/// Why a question has no answer for now.
struct Unanswered {
    /// Some rows are neither in the tail any more, nor in the store yet. Otherwise the store failed.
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

/// The answer as of the moment of the view, whole or not at all. `Record` is `PastOrder` or `PastTrade`; the side of a
/// trade that is another account's is blank.
template <class Record>
[[nodiscard]] Result<std::vector<Record>, Unanswered> search(const Question& question, const TailView<Record>& tail,
                                                             const StoredRows& stored);

}  // namespace pitside::venue::history

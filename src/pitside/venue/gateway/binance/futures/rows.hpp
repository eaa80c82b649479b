#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "pitside/venue/gateway/binance/methods/orders.hpp"

namespace pitside::venue::binance_gateway::futures {

/// Where history keeps each kind of row.
template <class Row>
[[nodiscard]] constexpr auto shelf_of() noexcept {
    using Subject = HistoryClient::Subject;
    using Answer = HistoryClient::Answer;
    if constexpr (std::same_as<Row, PastOrder>) {
        return std::pair{Subject::orders, &Answer::orders};
    } else if constexpr (std::same_as<Row, PastTrade>) {
        return std::pair{Subject::trades, &Answer::trades};
    } else if constexpr (std::same_as<Row, history::PastPosting>) {
        return std::pair{Subject::postings, &Answer::postings};
    } else if constexpr (std::same_as<Row, history::PastLiquidation>) {
        return std::pair{Subject::liquidations, &Answer::liquidations};
    } else {
        return std::pair{Subject::fundings, &Answer::fundings};
    }
}

/// Reads history a page at a time, until it has `limit` rows that are wanted or there are no more. The call's deadline
/// bounds the search.
template <class Row>
struct RowSearch {
    history::Query query;
    std::size_t limit = SIZE_MAX;
    /// If it is not given, all are.
    std::function<bool(const Row&)> wanted;
    /// Is given the rows oldest first, whichever way the query went.
    std::function<void(Call&, std::vector<Row>)> next;
    std::vector<Row> found;

    void start(Call& call) && {
        query.paging.limit = static_cast<std::uint32_t>(std::min<std::size_t>(limit, Paging::max_limit));
        go_on(call, std::make_shared<RowSearch>(std::move(*this)));
    }

private:
    static void go_on(Call& call, const std::shared_ptr<RowSearch>& self) {
        ask_history(call, shelf_of<Row>().first, self->query, [self](Call& asked, const HistoryClient::Answer& page) {
            if (self->take(page.*shelf_of<Row>().second)) return go_on(asked, self);
            if (self->query.paging.newest_first) std::ranges::reverse(self->found);
            self->next(asked, std::move(self->found));
        });
    }

    /// Whether it needs another page.
    bool take(const std::vector<Row>& page) {
        for (const Row& row : page) {
            if (!wanted || wanted(row)) found.push_back(row);
            if (found.size() == limit) return false;
        }
        if (page.size() < std::exchange(query.paging.limit, Paging::max_limit)) return false;
        if constexpr (std::same_as<Row, PastOrder>) {
            if (query.by_number) {
                query.from_number = static_cast<std::uint64_t>(page.back().order.number) + 1;
                return true;
            }
        }
        (query.paging.newest_first ? query.paging.before : query.paging.after) = page.back().place;
        return true;
    }
};

/// About the caller's past in one market, or with `none` in all.
[[nodiscard]] inline history::Query own_query(const Call& call, MarketId market, Paging paging) {
    return {.account = call.account_settings(), .market = market, .paging = paging};
}

/// The same for postings and liquidations.
[[nodiscard]] inline history::Query own_stored_query(const Call& call, MarketId market, Paging paging) {
    history::Query query = own_query(call, market, paging);
    query.from_number = call.shard_state().last_changes.posting(query.account.id);
    return query;
}

}  // namespace pitside::venue::binance_gateway::futures

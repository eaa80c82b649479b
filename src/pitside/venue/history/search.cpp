#include "pitside/venue/history/search.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace pitside::venue::history {
namespace {

bool is_in_market(const Query& query, MarketId market) noexcept {
    return query.market == MarketId::none || query.market == market;
}

bool answers(const Query& query, const PastOrder& past) noexcept { return query.selects(past.order); }

bool answers(const Query& query, const PastTrade& trade) noexcept {
    const auto is_asked = [&](const Party& party) {
        return party.account == query.account.id && (!query.number || party.order == *query.number);
    };
    return (query.account.id == AccountId::none || is_asked(trade.maker) || is_asked(trade.taker)) &&
           is_in_market(query, trade.market) && trade.number >= query.from_number;
}

void hide_others(AccountId, PastOrder&) noexcept {}

void hide_others(AccountId own, PastTrade& trade) noexcept {
    const OrderNumber taker = trade.taker.order;
    for (Party* const party : {&trade.maker, &trade.taker}) {
        if (party->account != own || own == AccountId::none) *party = {};
    }
    if (own == AccountId::none) trade.taker.order = taker;
}

/// A bound of zero is left out, so that the store is free to seek by another.
Row lower_key(Place after) { return after == Place{} ? Row{} : key_of(after); }

using history::decode;

Status decode(const Row& row, const Catalog& catalog, const Account& own, PastTrade& trade) {
    ValuedTrade valued;
    Status decoded = decode(row, catalog, own, valued);
    trade = valued.trade;
    return decoded;
}

/// One try at a query, with the commands up to `split` from the store and the rest from the tail.
template <class Record>
class Search {
public:
    Search(const Query& query, const TailView<Record>& tail, const StoredRows& stored, Sequence split)
        : query_{query},
          paging_{query.paging},
          tail_{tail},
          stored_{stored},
          split_{std::min(split, query.as_of)},
          limit_{paging_.limit == 0 ? Paging::max_limit : paging_.limit},
          before_{paging_.before == Place{} ? Place{Timestamp::max()} : paging_.before} {}

    Result<std::vector<Record>, Unanswered> run() && {
        if (paging_.newest_first) take_newest_from_tail();
        if (const auto taken = is_full() || !reaches_store() ? Taken{} : take_from_store(); !taken)
            return taken.error();
        if (!paging_.newest_first) take_oldest_from_tail();
        if (query_.by_number) keep_first_by_number();
        for (Record& record : found_) hide_others(query_.account.id, record);
        return std::move(found_);
    }

private:
    using Taken = Result<std::monostate, Unanswered>;

    /// An order of any number may close at any time, so a search by number has to see both the store and the tail.
    [[nodiscard]] std::size_t room() const noexcept { return query_.by_number ? limit_ : limit_ - found_.size(); }
    [[nodiscard]] bool is_full() const noexcept { return room() == 0; }

    void keep_first_by_number() {
        if constexpr (std::same_as<Record, PastOrder>) {
            const auto kept = found_.begin() + static_cast<std::ptrdiff_t>(std::min(limit_, found_.size()));
            std::partial_sort(found_.begin(), kept, found_.end(), [&](const PastOrder& a, const PastOrder& b) {
                return paging_.newest_first ? a.order.number > b.order.number : a.order.number < b.order.number;
            });
            found_.erase(kept, found_.end());
        }
    }

    /// A market's trades are numbered in order, so once the tail has the least number wanted, the store has none.
    [[nodiscard]] bool tail_has_first_number() const noexcept {
        if constexpr (std::same_as<Record, PastTrade>) {
            if (query_.from_number == 0) return false;
            for (const auto& run : tail_.runs) {
                const auto first = std::ranges::find_if(run, [&](const PastTrade& trade) {
                    return trade.market == query_.market && trade.place.seq > split_;
                });
                if (first != run.end()) return first->number <= query_.from_number;
            }
        }
        return false;
    }

    /// The last command that the store must have. Of the command at the horizon, the tail has only a part.
    [[nodiscard]] Sequence needed_from_store() const noexcept {
        if (split_ > tail_.horizon) return split_;
        for (const auto& run : tail_.runs) {
            for (const Record& record : run) {
                if (record.place.seq > split_) return std::min(split_, tail_.dropped);
                if (answers(query_, record)) return split_;
            }
        }
        return std::min(split_, tail_.dropped);
    }

    /// The tail's oldest record is later than all that the tail lacks.
    [[nodiscard]] bool reaches_store() const noexcept {
        if (needed_ == 0 || tail_has_first_number()) return false;
        const auto& oldest = tail_.runs.front();
        if (split_ != tail_.horizon || oldest.empty()) return true;
        return oldest.front().place.seq <= split_ || paging_.after < oldest.front().place;
    }

    [[nodiscard]] std::span<const Record> in_range(std::span<const Record> run) const noexcept {
        const auto first = std::ranges::partition_point(
            run, [&](const Record& record) { return record.place.seq <= split_ || record.place <= paging_.after; });
        return {first, std::partition_point(first, run.end(), [&](const Record& record) {
                    return record.place < before_ && record.place.seq <= query_.as_of;
                })};
    }

    void take(auto first, const auto& last) {
        for (; first != last && !is_full(); ++first) {
            if (answers(query_, *first)) found_.push_back(*first);
        }
    }

    void take_oldest_from_tail() {
        for (const auto& run : tail_.runs) {
            const auto records = in_range(run);
            take(records.begin(), records.end());
        }
    }

    void take_newest_from_tail() {
        for (auto run = tail_.runs.rbegin(); run != tail_.runs.rend(); ++run) {
            const auto records = in_range(*run);
            take(records.rbegin(), records.rend());
        }
    }

    [[nodiscard]] Selection selection() const {
        Selection selection{.table = std::same_as<Record, PastOrder> ? Table::orders : Table::trades,
                            .after = lower_key(paging_.after),
                            .before = key_of(before_),
                            .number = query_.number,
                            .from_number = query_.from_number,
                            .by_number = query_.by_number,
                            .pairs_only = query_.pairs_only,
                            .up_to_seq = split_,
                            .newest_first = paging_.newest_first,
                            .limit = room()};
        if (query_.account.id != AccountId::none) selection.account = query_.account.name.view();
        if (query_.pair_id) selection.pair_id = query_.pair_id->view();
        if (const Market* const market = stored_.catalog.market(query_.market)) selection.market = market->name.view();
        if (query_.id) selection.id = query_.id->view();
        return selection;
    }

    /// A store that lags is still right about what comes before its cursor.
    [[nodiscard]] bool is_whole(const Page& page) const noexcept {
        if (page.cursor.seq >= needed_ || before_.time < page.cursor.time) return true;
        const bool is_unique = std::same_as<Record, PastOrder> && query_.number;
        const bool needs_no_newer = is_unique || (!paging_.newest_first && !query_.by_number);
        return needs_no_newer && page.rows.size() == room();
    }

    Taken take_from_store() {
        if (stored_.up_to == 0) return Unanswered{true, "the history store is not ready"};
        const auto page = stored_.read(selection());
        if (!page) return Unanswered{false, page.error().message};
        if (!is_whole(*page)) {
            return Unanswered{true,
                              fmt::format("history has yet to store commands {} to {}", page->cursor.seq + 1, needed_)};
        }
        for (const Row& row : page->rows) {
            const Status decoded = decode(row, stored_.catalog, query_.account, found_.emplace_back());
            if (!decoded) return Unanswered{false, decoded.error().message};
        }
        return {};
    }

    const Query& query_;
    const Paging& paging_;
    const TailView<Record>& tail_;
    const StoredRows& stored_;
    Sequence split_;
    std::size_t limit_;
    Place before_;
    Sequence needed_ = needed_from_store();
    std::vector<Record> found_;
};

}  // namespace

bool Query::selects(const Order& order) const noexcept {
    return order.account == account.id && is_in_market(*this, order.market) && (!id || order.id == *id) &&
           (!number || order.number == *number) && order.number >= OrderNumber{from_number} &&
           (!pairs_only || order.other_leg != OrderNumber::none) && (!pair_id || order.pair_id == *pair_id);
}

template <class Record>
Result<std::vector<Record>, Unanswered> search(const Query& query, const TailView<Record>& tail,
                                               const StoredRows& stored) {
    // The store has indexes and the tail has none, so the store is asked for all that it has. If it fails, the tail may
    // yet hold enough.
    if (stored.up_to > tail.horizon && tail.dropped != 0) {
        if (auto found = Search<Record>{query, tail, stored, stored.up_to}.run()) return found;
    }
    return Search<Record>{query, tail, stored, tail.horizon}.run();
}

Result<std::vector<Candle>, Unanswered> search_candles(const Query& query, const StoredRows& stored) {
    if (stored.up_to == 0) return std::vector<Candle>{};
    const Paging& paging = query.paging;
    const auto page = stored.read({.table = Table::candles,
                                   .after = key_at(Table::candles, paging.after.time),
                                   .before = key_at(Table::candles, paging.before.time),
                                   .market = std::string{stored.catalog.market(query.market)->name.view()},
                                   .limit = Paging::max_limit});
    if (!page) return Unanswered{false, page.error().message};
    std::vector<Candle> candles;
    for (const Row& row : page->rows) {
        const Status decoded = decode(row, stored.catalog, candles.emplace_back());
        if (!decoded) return Unanswered{false, decoded.error().message};
    }
    return candles;
}

template <class Record>
Result<std::vector<Record>, Unanswered> search_stored(Table table, const Query& query, const StoredRows& stored) {
    if (stored.up_to < query.from_number) {
        return Unanswered{true, fmt::format("history has yet to store the latest {}", to_string(table))};
    }
    const Paging& paging = query.paging;
    Selection selection{.table = table,
                        .after = key_of(paging.after),
                        .before = paging.before == Place{} ? Row{} : key_of(paging.before),
                        .up_to_seq = query.as_of,
                        .newest_first = paging.newest_first,
                        .limit = paging.limit};
    if (query.account.id != AccountId::none) selection.account = query.account.name.view();
    if (const Market* const market = stored.catalog.market(query.market)) selection.market = market->name.view();
    if (query.kind) selection.kind = to_string(*query.kind);
    const auto page = stored.read(selection);
    if (!page) return Unanswered{false, page.error().message};
    std::vector<Record> records;
    for (const Row& row : page->rows) {
        const Status decoded = decode(row, stored.catalog, query.account, records.emplace_back());
        if (!decoded) return Unanswered{false, decoded.error().message};
    }
    return records;
}

template Result<std::vector<Transfer>, Unanswered> search_stored(Table, const Query&, const StoredRows&);
template Result<std::vector<PastPosting>, Unanswered> search_stored(Table, const Query&, const StoredRows&);
template Result<std::vector<PastLiquidation>, Unanswered> search_stored(Table, const Query&, const StoredRows&);
template Result<std::vector<PastFunding>, Unanswered> search_stored(Table, const Query&, const StoredRows&);
template Result<std::vector<PastOrder>, Unanswered> search(const Query&, const TailView<PastOrder>&, const StoredRows&);
template Result<std::vector<PastTrade>, Unanswered> search(const Query&, const TailView<PastTrade>&, const StoredRows&);

}  // namespace pitside::venue::history

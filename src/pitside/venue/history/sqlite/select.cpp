#include "pitside/venue/history/sqlite/select.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pitside/venue/history/sqlite/lists.hpp"
#include "pitside/venue/history/sqlite/schema.hpp"

namespace pitside::venue::history::sqlite {
namespace {

constexpr std::size_t most_entries_at_once = 4096;

SelectClauses clauses_of(const Selection& selection) {
    SelectClauses clauses{selection, '?'};
    if (selection.up_to_seq) clauses.require("+seq <=", capped(*selection.up_to_seq));
    if (selection.from_number != 0 && selection.table == Table::trades) {
        clauses.require("number >=", capped(selection.from_number));
    }
    if (!selection.account) return clauses;
    const std::string account = clauses.parameter(*selection.account);
    const std::string number =
        selection.number ? clauses.parameter(capped(static_cast<std::uint64_t>(*selection.number))) : "";
    const auto is_own = [&](std::string_view column, std::string_view order_column) {
        const std::string of_order = number.empty() ? "" : fmt::format(" AND {} = {}", order_column, number);
        return fmt::format("{} = {}{}", column, account, of_order);
    };
    clauses.require(has_two_parties(selection.table) ? fmt::format("({} OR {})", is_own("maker_account", "maker_order"),
                                                                   is_own("taker_account", "taker_order"))
                                                     : is_own("account", "number"));
    return clauses;
}

std::string columns_to_select(Database& database, Table table) {
    return stored_columns(table, database.integer("PRAGMA user_version") == layout_version);
}

/// Where in the lists the rows are. It may name more rows than are wanted, but in the wanted order.
struct Path {
    std::vector<std::int64_t> keys;
    std::int64_t least_rank = 0;
    std::int64_t most_rank = 0;
};

class NarrowSelect {
public:
    NarrowSelect(Database& database, const Selection& selection)
        : database_{database},
          selection_{selection},
          table_{table_name(selection.table, "rows")},
          lists_{database, selection.table} {}

    std::vector<Row> run() && {
        account_ = number_of("account_names", selection_.account);
        market_ = number_of("market_names", selection_.market);
        if ((selection_.account && account_ == 0) || (selection_.market && market_ == 0)) return {};
        find_range();
        if (rows_.first > rows_.last) return {};
        const bool has_list = selection_.account || (selection_.market && selection_.table == Table::trades);
        if (!has_list) return scan();
        return follow(selection_.table == Table::orders ? path_to_orders() : path_to_trades());
    }

private:
    std::int64_t number_of(std::string_view names, const std::optional<std::string>& name) {
        return name ? database_.integer(fmt::format("SELECT id FROM {} WHERE name = ?", names), {*name}) : 0;
    }

    void find_range() {
        rows_ = {database_.integer(fmt::format("SELECT min(row) FROM {}", table_)),
                 database_.integer(fmt::format("SELECT max(row) FROM {}", table_))};
        if (!selection_.after.empty())
            rows_.first = first_row_with([&](const Row& key) { return key > selection_.after; });
        if (!selection_.before.empty() || selection_.up_to_seq) {
            const auto is_beyond = [&, last_seq = capped(selection_.up_to_seq.value_or(UINT64_MAX))](const Row& key) {
                return (!selection_.before.empty() && key >= selection_.before) || integer_of(key[1]) > last_seq;
            };
            rows_.last = first_row_with(is_beyond) - 1;
        }
        if (selection_.table != Table::trades || selection_.from_number == 0 || !selection_.market) return;
        // A market's trades are numbered in key order, so a number is a bound for any list.
        const std::int64_t key = list_key(List::by_number, 0, market_);
        const auto first =
            lists_.find({key, capped(selection_.from_number)}, {key, INT64_MAX, INT64_MAX}, {}, false, 1);
        rows_.first = first.empty() ? INT64_MAX : std::max(rows_.first, first.front().row);
    }

    /// Bisects the rows, which are in key order.
    std::int64_t first_row_with(FunctionRef<bool(const Row& key)> holds) {
        const std::string sql =
            fmt::format("SELECT time, seq, event FROM {} WHERE row >= ? ORDER BY row LIMIT 1", table_);
        const auto holds_from = [&](std::int64_t row) {
            const std::vector<Row> keys = database_.run(sql, {row});
            return keys.empty() || holds(keys.front());
        };
        std::int64_t low = std::max<std::int64_t>(rows_.first, 0);
        std::int64_t high = std::min(rows_.last, INT64_MAX - 1);
        if (low > high || !holds_from(high)) return high + 1;
        while (low < high) {
            const std::int64_t middle = low + (high - low) / 2;
            holds_from(middle) ? high = middle : low = middle + 1;
        }
        return low;
    }

    /// In the selection's market, or in each that the account has rows in.
    std::vector<std::int64_t> keys_of_account(List list) {
        if (selection_.market) return {list_key(list, account_, market_)};
        std::vector<std::int64_t> keys = lists_.markets_of(account_);
        for (std::int64_t& key : keys) key = list_key(list, account_, key);
        return keys;
    }

    Path path_to_orders() {
        if (selection_.number) {
            const std::int64_t number = capped(static_cast<std::uint64_t>(*selection_.number));
            return {keys_of_account(List::by_number), number, number};
        }
        // An id is used again only once its order has closed, so those of one id are in the order of their numbers.
        if (selection_.id)
            return {{list_key(List::by_id, account_, 0)}, rank_of_id(*selection_.id), rank_of_id(*selection_.id)};
        if (!selection_.by_number) return {keys_of_account(List::of_account)};
        const std::int64_t least = capped(selection_.from_number);
        if (!selection_.pairs_only) return {keys_of_account(List::by_number), least, INT64_MAX};
        const auto& pair_id = selection_.pair_id;
        return {{pair_id ? key_of_pair(account_, *pair_id) : list_key(List::legs, account_, 0)}, least, INT64_MAX};
    }

    Path path_to_trades() {
        if (!selection_.account) return {{list_key(List::of_market, 0, market_)}};
        if (selection_.number) return {{key_of_order(capped(static_cast<std::uint64_t>(*selection_.number)))}};
        return {keys_of_account(List::of_account)};
    }

    std::vector<Row> scan() {
        SelectClauses clauses = clauses_of(selection_);
        clauses.require("row >=", rows_.first);
        clauses.require("row <=", rows_.last);
        const std::string limit = clauses.parameter(capped(selection_.limit));
        const std::string sql = fmt::format("{} ORDER BY row {} LIMIT {}", select_records(clauses),
                                            selection_.newest_first ? "DESC" : "ASC", limit);
        return database_.run(sql, std::move(clauses).finish({}).parameters);
    }

    [[nodiscard]] std::string select_records(const SelectClauses& clauses) const {
        return fmt::format("SELECT {} FROM {} WHERE true{}", columns_to_select(database_, selection_.table),
                           table_name(selection_.table, "records"), clauses.conditions());
    }

    std::vector<Row> follow(const Path& path) {
        SelectClauses clauses = clauses_of(selection_);
        clauses.require("row =", {});
        const std::string sql = select_records(clauses);
        Row parameters = std::move(clauses).finish({}).parameters;

        std::vector<Row> found;
        ListEntry least{0, path.least_rank, rows_.first};
        ListEntry most{0, path.most_rank, rows_.last};
        for (std::size_t count = std::min(selection_.limit, most_entries_at_once);;) {
            const std::vector<ListEntry> entries = next_entries(path, least, most, count);
            for (const ListEntry& entry : entries) {
                parameters.back() = entry.row;
                for (Row& row : database_.run(sql, parameters)) found.push_back(std::move(row));
                if (found.size() == selection_.limit) return found;
            }
            if (entries.size() < count) return found;
            const ListEntry& last = entries.back();
            selection_.newest_first ? most = {0, last.rank, last.row - 1} : least = {0, last.rank, last.row + 1};
            count = std::min(2 * count, most_entries_at_once);
        }
    }

    /// Of all the path's lists together, with their keys left out.
    std::vector<ListEntry> next_entries(const Path& path, ListEntry least, ListEntry most, std::size_t count) {
        const bool backwards = selection_.newest_first;
        std::vector<ListEntry> entries;
        for (const std::int64_t key : path.keys) {
            const std::ptrdiff_t earlier = std::ssize(entries);
            least.key = most.key = key;
            for (const ListEntry& entry : lists_.find(least, most, rows_, backwards, count)) {
                entries.push_back({0, entry.rank, entry.row});
            }
            merge_halves(entries, earlier,
                         [&](const ListEntry& a, const ListEntry& b) { return backwards ? b < a : a < b; });
            entries.resize(std::min(entries.size(), count));
        }
        return entries;
    }

    Database& database_;
    const Selection& selection_;
    std::string table_;
    ListReader lists_;
    std::int64_t account_ = 0;
    std::int64_t market_ = 0;
    RowRange rows_;
};

}  // namespace

std::vector<Row> select_plain(Database& database, const Selection& selection) {
    SelectClauses clauses = clauses_of(selection);
    const std::string limit = clauses.parameter(capped(selection.limit));
    const std::string sql =
        fmt::format("SELECT {} FROM {} WHERE true{} {} LIMIT {}", columns_to_select(database, selection.table),
                    to_string(selection.table), clauses.conditions(), clauses.order_by(), limit);
    return database.run(sql, std::move(clauses).finish({}).parameters);
}

std::vector<Row> select_narrow(Database& database, const Selection& selection) {
    return NarrowSelect{database, selection}.run();
}

}  // namespace pitside::venue::history::sqlite

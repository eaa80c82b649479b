#include "pitside/venue/history/postgres/select.hpp"

#include <fmt/core.h>

namespace pitside::venue::history::postgres {
namespace {

class SelectWriter {
public:
    SelectWriter(const Selection& selection, ShardId shard, const Cursor& cursor, bool has_added_columns)
        : selection_{selection},
          columns_{stored_columns(selection.table, has_added_columns)},
          table_{fmt::format("pitside.{}", to_string(selection.table))},
          clauses_{selection, '$'},
          ending_{fmt::format("{} LIMIT {}", clauses_.order_by(), capped(selection.limit))} {
        clauses_.require(fmt::format("shard = {}", shard));
        if (selection.table != Table::candles) {
            clauses_.require("time <=", cursor.time.time_since_epoch().count());
            clauses_.require("seq <=", capped(std::min(cursor.seq, selection.up_to_seq.value_or(cursor.seq))));
        }
        if (selection.from_number != 0 && selection.table == Table::trades) start_at_trade(shard);
    }

    Select build() && {
        std::string sql = statement();
        return std::move(clauses_).finish(std::move(sql));
    }

private:
    /// A market's trades are numbered in key order, so a number gives a time, which is a bound for any index.
    void start_at_trade(ShardId shard) {
        const std::int64_t least = capped(selection_.from_number);
        clauses_.require("number >=", least);
        clauses_.require(
            fmt::format("time >= (SELECT time FROM pitside.trades WHERE market = {} AND number >= {} AND shard = {} "
                        "ORDER BY number LIMIT 1)",
                        clauses_.parameter(selection_.market.value_or("")), least, shard));
    }

    std::string statement() {
        if (!selection_.account) return rows_where("true");
        const std::string account = clauses_.parameter(*selection_.account);
        if (!has_two_parties(selection_.table)) return of_account("account", "number", account);
        return fmt::format("({}) UNION ({}) {}", of_account("maker_account", "maker_order", account),
                           of_account("taker_account", "taker_order", account), ending_);
    }

    [[nodiscard]] std::string rows_where(std::string_view condition) const {
        return fmt::format("SELECT {} FROM {} WHERE {}{} {}", columns_, table_, condition, clauses_.conditions(),
                           ending_);
    }

    [[nodiscard]] std::string of_account(std::string_view column, std::string_view order_column,
                                         std::string_view account) const {
        const std::string is_own = fmt::format("{} = {}", column, account);
        std::string condition = is_own;
        if (selection_.number) {
            condition +=
                fmt::format(" AND {} = {}", order_column, capped(static_cast<std::uint64_t>(*selection_.number)));
        }
        const bool has_index = selection_.market || selection_.id || selection_.pairs_only ||
                               (selection_.table != Table::orders && selection_.table != Table::trades) ||
                               (selection_.table == Table::trades && selection_.number);
        if (has_index) return rows_where(condition);
        // Hops from one of the account's markets to the next, so that one index serves with a market and without.
        return fmt::format(
            "WITH RECURSIVE seen (name) AS (SELECT min(market) FROM {0} WHERE {1} UNION ALL "
            "SELECT (SELECT min(market) FROM {0} WHERE {1} AND market > name) FROM seen WHERE name IS NOT NULL) "
            "SELECT found.* FROM seen, LATERAL ({2}) AS found {3}",
            table_, is_own, rows_where(condition + " AND market = name"), ending_);
    }

    const Selection& selection_;
    std::string columns_;
    std::string table_;
    SelectClauses clauses_;
    std::string ending_;
};

}  // namespace

Select select(const Selection& selection, ShardId shard, const Cursor& cursor, bool has_added_columns) {
    return SelectWriter{selection, shard, cursor, has_added_columns}.build();
}

}  // namespace pitside::venue::history::postgres

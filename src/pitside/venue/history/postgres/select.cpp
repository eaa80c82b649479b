#include "pitside/venue/history/postgres/select.hpp"

#include <fmt/core.h>

#include "pitside/venue/history/postgres/schema.hpp"

namespace pitside::venue::history::postgres {
namespace {

class SelectWriter {
public:
    SelectWriter(const Selection& selection, ShardId shard, const Cursor& cursor)
        : selection_{selection},
          table_{fmt::format("pitside.{}", to_string(selection.table))},
          key_{column_list(selection.table, key_size(selection.table))},
          conditions_{fmt::format("shard = {}", shard)} {
        bound(selection.after, '>');
        bound(selection.before, '<');
        if (selection.table != Table::candles) {
            require("time <=", cursor.time.time_since_epoch().count());
            require("seq <=", capped(std::min(cursor.seq, selection.up_to_seq.value_or(cursor.seq))));
        }
        if (selection.market) require("market =", *selection.market);
        if (selection.id) require("id =", *selection.id);
        if (selection.pair_id) require("pair_id =", *selection.pair_id);
        if (selection.pairs_only) conditions_ += " AND other_leg IS NOT NULL";
        if (selection.from_number != 0) start_at_number(shard);

        const std::string direction = selection.newest_first ? " DESC" : "";
        ending_ = fmt::format("ORDER BY {} LIMIT {}",
                              selection.by_number ? "number" + direction
                                                  : column_list(selection.table, key_size(selection.table), direction),
                              capped(selection.limit));
    }

    Select build() && {
        std::string sql = statement();
        return {std::move(sql), std::move(parameters_)};
    }

private:
    static std::int64_t capped(std::uint64_t number) noexcept {
        return static_cast<std::int64_t>(std::min<std::uint64_t>(number, INT64_MAX));
    }

    std::string parameter(Cell value) {
        parameters_.push_back(std::move(value));
        return fmt::format("${}", parameters_.size());
    }

    void require(std::string_view comparison, Cell value) {
        conditions_ += fmt::format(" AND {} {}", comparison, parameter(std::move(value)));
    }

    void bound(const Row& key, char comparison) {
        if (key.empty()) return;
        std::string values;
        for (const Cell& cell : key) values.append(values.empty() ? "" : ", ").append(parameter(cell));
        conditions_ += fmt::format(" AND ({}) {} ({})", key_, comparison, values);
    }

    /// A market's trades are numbered in key order, so a number gives a time, which is a bound for any index.
    void start_at_number(ShardId shard) {
        const std::int64_t least = capped(selection_.from_number);
        require("number >=", least);
        if (selection_.table != Table::trades) return;
        conditions_ += fmt::format(
            " AND time >= (SELECT time FROM pitside.trades WHERE market = {} AND number >= {} AND shard = {} "
            "ORDER BY number LIMIT 1)",
            parameter(selection_.market.value_or("")), least, shard);
    }

    std::string statement() {
        if (!selection_.account) return rows_where("true");
        const std::string account = parameter(*selection_.account);
        if (selection_.table != Table::trades) return of_account("account", "number", account);
        return fmt::format("({}) UNION ({}) {}", of_account("maker_account", "maker_order", account),
                           of_account("taker_account", "taker_order", account), ending_);
    }

    [[nodiscard]] std::string rows_where(std::string_view condition) const {
        return fmt::format("SELECT {} FROM {} WHERE {} AND {} {}", column_list(selection_.table), table_, condition,
                           conditions_, ending_);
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
                               selection_.table == Table::transfers ||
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
    std::string table_;
    std::string key_;
    std::string conditions_;
    std::string ending_;
    Row parameters_;
};

}  // namespace

Select select(const Selection& selection, ShardId shard, const Cursor& cursor) {
    return SelectWriter{selection, shard, cursor}.build();
}

}  // namespace pitside::venue::history::postgres

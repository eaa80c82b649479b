#include "pitside/venue/history/sqlite/schema.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace pitside::venue::history::sqlite {
namespace {

constexpr auto columns_of_kinds =
    std::to_array<std::string_view>({"market", "side", "type", "status", "tif", "stp", "post_only", "stop_trigger",
                                     "untriggered", "base", "quote", "taker_side", "maker_fee_asset", "taker_fee_asset",
                                     "position_side", "reduce_only", "close_position", "trigger_by"});
constexpr auto columns_of_terms =
    std::to_array<std::string_view>({"display_qty", "stop_price", "trailing_delta", "expires_at", "other_leg",
                                     "pair_id", "strategy_id", "strategy_type", "working_order", "pending"});

constexpr std::string_view shared_tables = R"(
CREATE TABLE account_names (id INTEGER PRIMARY KEY, name TEXT UNIQUE);
CREATE TABLE market_names (id INTEGER PRIMARY KEY, name TEXT UNIQUE);
CREATE TABLE trade_postings (
    trade_kind INTEGER, place INTEGER, party TEXT, asset TEXT, amount TEXT, kind TEXT, PRIMARY KEY (trade_kind, place)
) WITHOUT ROWID;
CREATE TABLE list_runs (
    run INTEGER PRIMARY KEY, of_table TEXT, entries INTEGER, first_row INTEGER, last_row INTEGER, merges_into INTEGER
);
CREATE TABLE account_lists (key INTEGER PRIMARY KEY);
CREATE TABLE list_blocks (run INTEGER, last_key INTEGER, last_rank INTEGER, last_row INTEGER, entries BLOB);
CREATE UNIQUE INDEX list_blocks_in_order ON list_blocks (run, last_key, last_rank, last_row);
CREATE TABLE retention (kept_from INTEGER NOT NULL);
INSERT INTO retention VALUES (0);
)";

// A posting names the trade's column that has its amount, with a minus for a debit.
constexpr std::string_view movements_view = R"(
CREATE VIEW balance_movements (time, seq, event, account, asset, amount, kind, market, trade, reference) AS
SELECT time, seq, event, account, asset, amount, coalesce(kind, iif(amount LIKE '-%', 'withdrawal', 'deposit')),
    NULL, NULL, reference FROM transfers
UNION ALL
SELECT time, seq, event, account, asset, amount, kind, market, NULL, NULL FROM postings WHERE wallet = 'spot'
UNION ALL
SELECT time, seq, event, account, asset,
    CAST(CASE WHEN NOT is_debit THEN size WHEN size LIKE '-%' THEN substr(size, 2) ELSE '-' || size END AS TEXT),
    kind, market, number, NULL
FROM (
    SELECT t.time, CAST(r.seq AS INTEGER) AS seq, CAST(r.event AS INTEGER) AS event, p.asset, p.kind, r.market,
        CAST(r.number AS INTEGER) AS number, p.amount LIKE '-%' AS is_debit,
        CASE p.party WHEN 'maker' THEN r.maker_account WHEN 'taker' THEN r.taker_account ELSE p.party END AS account,
        CASE ltrim(p.amount, '-') WHEN 'qty' THEN r.qty WHEN 'quote_qty' THEN r.quote_qty
            WHEN 'maker_fee' THEN r.maker_fee WHEN 'taker_fee' THEN r.taker_fee END AS size
    FROM trade_times AS t CROSS JOIN trade_rows AS n ON n.row BETWEEN t.first_row AND t.last_row
    CROSS JOIN trade_records AS r ON r.row = n.row CROSS JOIN trade_postings AS p ON p.trade_kind = n.kind
) WHERE size <> '0';
)";

constexpr std::string_view amount_as_text = R"(CAST(CASE WHEN typeof({0}) <> 'integer' OR {0} = 0 THEN {0}
        ELSE rtrim(rtrim(printf('%s%d.%0*d', iif({0} < 0, '-', ''), abs({0} >> 5) / {1}, {0} & 31,
            abs({0} >> 5) % {1}), '0'), '.') END AS TEXT))";

std::string_view plain_type(const Column& column) noexcept {
    return column.kind == Column::Kind::amount || column.kind == Column::Kind::text ? "TEXT" : "INTEGER";
}

std::string create_plain_table(Table table) {
    std::string sql = fmt::format("CREATE TABLE {} (\n", to_string(table));
    for (const Column& column : columns_of(table)) sql += fmt::format("    {} {},\n", column.name, plain_type(column));
    const bool is_of_account = std::ranges::count(columns_of(table), "account", &Column::name) != 0;
    return sql +
           fmt::format("    PRIMARY KEY ({2})\n) STRICT, WITHOUT ROWID;\nCREATE INDEX {0}_by_{1} ON {0} ({1}{3});\n",
                       to_string(table), is_of_account ? "account" : "market", key_list(table),
                       is_of_account ? ", time, seq, event" : "");
}

/// Each begins with a comma.
std::string declarations(Table table, Home home) {
    std::string sql;
    for (const Column& column : columns_of(table)) {
        if (home_of(table, column) != home) continue;
        // A column with no type takes a value as it is, which is also faster.
        const bool has_type = home != Home::rows && coding_of(column) == Coding::plain;
        sql += fmt::format(", {} {}", column.name, has_type ? plain_type(column) : "");
    }
    return sql;
}

std::string decoded(Table table, const Column& column) {
    std::string stored = fmt::format("{}.{}", "rkx"[static_cast<int>(home_of(table, column))], column.name);
    switch (coding_of(column)) {
    case Coding::amount:
        return fmt::format(amount_as_text, stored,
                           fmt::format("CAST(substr('1000000000000000000', 1, 1 + ({} & 31)) AS INTEGER)", stored));
    case Coding::account: return fmt::format("{}_name.name", column.name);
    case Coding::age: return fmt::format("CAST(r.time - {} AS INTEGER)", stored);
    case Coding::plain: break;
    }
    return stored;
}

/// What follows the time in a view: the other columns, from `source` and what that refers to.
std::string select_rest(Table table, std::string_view source, std::string_view join, bool has_types) {
    std::string fields;
    std::string joins = fmt::format("\n{} {} AS k ON k.kind = r.kind", join, table_name(table, "kinds"));
    for (const Column& column : columns_of(table).subspan(1)) {
        std::string field = decoded(table, column);
        if (has_types && home_of(table, column) == Home::rows && coding_of(column) == Coding::plain) {
            field = fmt::format("CAST({} AS {})", field, plain_type(column));
        }
        fields += fmt::format(",\n    {} AS {}", field, column.name);
        if (coding_of(column) != Coding::account) continue;
        joins += fmt::format("\n{0} account_names AS {1}_name ON {1}_name.id = r.{1}", join, column.name);
    }
    if (table == Table::orders) joins += "\nLEFT JOIN order_terms AS x ON x.row = r.row";
    return fmt::format("{}\nFROM {}{}", fields, source, joins);
}

/// The records are read by row, or by an index that the user adds. The documented view is made to start from the
/// times, so that a filter or an order by time reads only the rows that it wants. Its casts make a comparison with a
/// value of another type convert that, as a table's column does.
std::string views_of(Table table) {
    const std::string rows = table_name(table, "rows") + " AS r";
    const std::string rows_by_time = fmt::format("{} AS t CROSS JOIN {} ON r.row BETWEEN t.first_row AND t.last_row",
                                                 table_name(table, "times"), rows);
    return fmt::format(
        "CREATE VIEW {} AS SELECT r.row AS row, r.time AS time{};\n"
        "CREATE VIEW {} AS SELECT t.time AS time{};\n",
        table_name(table, "records"), select_rest(table, rows, "JOIN", false), to_string(table),
        select_rest(table, rows_by_time, "CROSS JOIN", true));
}

}  // namespace

Home home_of(Table table, const Column& column) noexcept {
    if (std::ranges::count(columns_of_kinds, column.name) != 0) return Home::kinds;
    const bool is_budget = table == Table::orders && column.name == "quote_qty";
    return is_budget || std::ranges::count(columns_of_terms, column.name) != 0 ? Home::terms : Home::rows;
}

Coding coding_of(const Column& column) noexcept {
    if (column.kind == Column::Kind::amount) return Coding::amount;
    if (column.name.ends_with("account")) return Coding::account;
    return column.name == "created" ? Coding::age : Coding::plain;
}

std::string table_name(Table table, std::string_view part) {
    return fmt::format("{}_{}", table == Table::orders ? "order" : "trade", part);
}

std::string columns_in(Table table, Home home) {
    std::string list;
    for (const Column& column : columns_of(table)) {
        if (home_of(table, column) == home) list.append(list.empty() ? "" : ", ").append(column.name);
    }
    return list;
}

std::string create_plain_tables() {
    const std::string sql = fmt::format(
        "PRAGMA application_id = {};\n"
        "CREATE TABLE progress (seq INTEGER NOT NULL, time INTEGER NOT NULL, hash INTEGER NOT NULL) STRICT;\n"
        "INSERT INTO progress VALUES (0, 0, 0);\n",
        application_id);
    return sql + create_plain_table(Table::transfers) + create_plain_table(Table::candles);
}

std::string create_added_tables() {
    std::string sql;
    for (const Table table : all_tables) {
        if (is_added(table)) sql += create_plain_table(table);
    }
    return sql;
}

std::string create_narrow_tables() {
    std::string sql{shared_tables};
    for (const Table table : narrow_tables) {
        sql += fmt::format(
            "CREATE TABLE {0} (row INTEGER PRIMARY KEY, kind{1});\n"
            "CREATE TABLE {2} (kind INTEGER PRIMARY KEY{3});\nCREATE INDEX {2}_by_market ON {2} (market);\n"
            "CREATE TABLE {4} (time INTEGER PRIMARY KEY, first_row INTEGER, last_row INTEGER);\n",
            table_name(table, "rows"), declarations(table, Home::rows), table_name(table, "kinds"),
            declarations(table, Home::kinds), table_name(table, "times"));
    }
    return sql + fmt::format("CREATE TABLE order_terms (row INTEGER PRIMARY KEY{});\n",
                             declarations(Table::orders, Home::terms));
}

std::string add_column(Table table, const Column& column) {
    const std::string name = !is_narrow(table) ? std::string{to_string(table)}
                             : home_of(table, column) == Home::terms
                                 ? "order_terms"
                                 : table_name(table, home_of(table, column) == Home::kinds ? "kinds" : "rows");
    const bool has_type = !is_narrow(table) || coding_of(column) == Coding::plain;
    return fmt::format("ALTER TABLE {} ADD COLUMN {} {};\n", name, column.name, has_type ? plain_type(column) : "");
}

std::string create_views() {
    return fmt::format("{}{}{}PRAGMA user_version = {};\n", views_of(Table::orders), views_of(Table::trades),
                       movements_view, layout_version);
}

std::string placeholders(std::size_t columns) {
    std::string row = "(?";
    while (--columns > 0) row += ", ?";
    return row + ')';
}

}  // namespace pitside::venue::history::sqlite

#include "pitside/venue/history/sqlite/migration.hpp"

#include <fmt/core.h>

#include "pitside/base/log.hpp"
#include "pitside/venue/history/sqlite/appender.hpp"
#include "pitside/venue/history/sqlite/select.hpp"

namespace pitside::venue::history::sqlite {
namespace {

constexpr std::size_t rows_in_a_step = 16'384;
constexpr std::chrono::seconds progress_interval{5};

/// Returns how many rows it has copied.
std::size_t copy_next_rows(Database& database, Appender& appender, Table table) {
    const std::vector<Row> last = database.run(
        fmt::format("SELECT time, seq, event FROM {} ORDER BY row DESC LIMIT 1", table_name(table, "rows")));
    const std::vector<Row> rows =
        select_plain(database, {.table = table, .after = last.empty() ? Row{} : last.front(), .limit = rows_in_a_step});
    appender.begin();
    for (const Row& row : rows) appender.add(table, row);
    appender.finish(false);
    return rows.size();
}

std::string add_columns_to(std::span<const Table> tables) {
    std::string sql;
    for (const Table table : tables) {
        for (const Column& column : added_columns(table)) sql += add_column(table, column);
    }
    return sql;
}

/// For a store whose tables are narrow already.
Status add_columns(Database& database) {
    std::string sql = "BEGIN IMMEDIATE;";
    for (const Row& view : database.run("SELECT name FROM sqlite_schema WHERE type = 'view' AND name IN ('orders', "
                                        "'trades', 'order_records', 'trade_records', 'balance_movements')")) {
        sql += fmt::format("DROP VIEW {};", text_of(view.front()));
    }
    database.execute(sql + add_columns_to(all_tables) + create_added_tables() + create_views());
    return database.finish();
}

}  // namespace

Status migrate(Database& database) {
    if (database.integer("PRAGMA user_version") != plain_layout_version) return add_columns(database);
    database.run("BEGIN IMMEDIATE");
    if (database.integer("SELECT count(*) FROM sqlite_schema WHERE name = 'list_runs'") == 0) {
        database.execute(create_narrow_tables());
    }
    if (Status begun = database.finish(); !begun) return begun;
    const std::int64_t total = database.integer("SELECT (SELECT count(*) FROM orders) + (SELECT count(*) FROM trades)");
    std::int64_t copied = database.integer(
        "SELECT (SELECT coalesce(max(row), 0) FROM order_rows) + (SELECT coalesce(max(row), 0) FROM trade_rows)");

    Appender appender{database};
    Instant next_report;
    for (const Table table : narrow_tables) {
        for (std::size_t count = rows_in_a_step; count == rows_in_a_step; copied += static_cast<std::int64_t>(count)) {
            if (const Instant now = std::chrono::steady_clock::now(); now >= next_report && !database.failed()) {
                next_report = now + progress_interval;
                log::info(fmt::format("history is moving to schema {}: {} of {} rows", layout_version, copied, total));
            }
            database.run("BEGIN IMMEDIATE");
            count = copy_next_rows(database, appender, table);
            if (Status stepped = database.finish(); !stepped) return stepped;
        }
    }
    database.execute("BEGIN IMMEDIATE; DROP VIEW IF EXISTS balance_movements; DROP TABLE orders; DROP TABLE trades;" +
                     add_columns_to(std::array{Table::transfers, Table::candles}) + create_added_tables() +
                     create_views());
    if (Status ended = database.finish(); !ended) return ended;
    log::info(fmt::format("history has moved to schema {}", layout_version));
    return {};
}

}  // namespace pitside::venue::history::sqlite

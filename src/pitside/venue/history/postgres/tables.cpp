#include "pitside/venue/history/postgres/tables.hpp"

#include <fmt/core.h>

#include "pitside/venue/history/postgres/schema.hpp"
#include "pitside/venue/history/sql.hpp"

namespace pitside::venue::history::postgres {
namespace {

// Arrays compare by their first element, which makes min and max give the price of the first and the last trade.
constexpr std::string_view add_to_candles = R"(
INSERT INTO pitside.candles AS old (shard, time, market, open, high, low, close, volume, quote_volume, taker_buy_volume,
    taker_buy_quote_volume, first_trade, trades, busted)
SELECT shard, time - time % 60000000000, market,
    (min(ARRAY[number, price]))[2], max(price), min(price), (max(ARRAY[number, price]))[2],
    trim_scale(sum(qty)), trim_scale(sum(quote_qty)),
    trim_scale(coalesce(sum(qty) FILTER (WHERE taker_side = 'buy'), 0)),
    trim_scale(coalesce(sum(quote_qty) FILTER (WHERE taker_side = 'buy'), 0)),
    min(number), count(*), nullif(max(number) - min(number) + 1 - count(*), 0)
FROM pitside.trades WHERE shard = $1 AND {} GROUP BY 1, 2, 3
ON CONFLICT (shard, time, market) DO UPDATE SET
    high = greatest(old.high, excluded.high), low = least(old.low, excluded.low), close = excluded.close,
    volume = trim_scale(old.volume + excluded.volume),
    quote_volume = trim_scale(old.quote_volume + excluded.quote_volume),
    taker_buy_volume = trim_scale(old.taker_buy_volume + excluded.taker_buy_volume),
    taker_buy_quote_volume = trim_scale(old.taker_buy_quote_volume + excluded.taker_buy_quote_volume),
    trades = old.trades + excluded.trades, busted = nullif(excluded.first_trade - old.first_trade - old.trades, 0)
)";

constexpr std::string_view between_cursors = "seq > $2 AND time >= $3 AND seq <= $4 AND time <= $5";

constexpr std::string_view standing_in_minute = R"(time >= $2 AND time < $2 + 60000000000 AND market = $3 AND seq <= $4
AND number NOT IN (SELECT number FROM pitside.busts WHERE shard = $1 AND market = $3 AND seq <= $4))";

/// Makes the candles of the trades that were busted between two cursors again.
void mend_candles(Connection& connection, const Row& cursors) {
    const std::string spoiled = fmt::format(
        "SELECT DISTINCT trade_time - trade_time % 60000000000, market FROM pitside.busts WHERE shard = $1 AND {}",
        between_cursors);
    for (const Row& key : connection.run(spoiled, cursors)) {
        connection.run("DELETE FROM pitside.candles WHERE shard = $1 AND time = $2 AND market = $3",
                       {cursors[0], key[0], key[1]});
        connection.run(fmt::format(add_to_candles, standing_in_minute), {cursors[0], key[0], key[1], cursors[3]});
    }
}

/// COPY cannot pass over a row that is there, and the slower INSERT can.
void insert_new(Connection& connection, Table table, std::string_view columns, std::string_view lines) {
    const std::string staging = fmt::format("pg_temp.new_{}", to_string(table));
    connection.execute("TRUNCATE " + staging);
    connection.copy(staging, lines);
    connection.execute(fmt::format("INSERT INTO {} SELECT * FROM {} ON CONFLICT DO NOTHING", columns, staging));
}

}  // namespace

void RowBatch::add(ShardId shard, Table table, const Row& row) {
    if (table == Table::candles) return;
    append_copy_line(lines_.at(static_cast<std::size_t>(table)), shard, row);
    ++size_;
}

std::uint64_t RowBatch::write(Connection& connection) {
    std::uint64_t added = 0;
    for (const Table table : placed_tables) {
        std::string& lines = lines_.at(static_cast<std::size_t>(table));
        if (lines.empty()) continue;
        const std::string columns = fmt::format("pitside.{} (shard, {})", to_string(table), column_list(table));
        if (!connection.copy_if_new(columns, lines)) insert_new(connection, table, columns, lines);
        added += connection.changed();
        lines.clear();
    }
    size_ = 0;
    return added;
}

void prepare_to_write(Connection& connection) {
    migrate(connection);
    connection.execute("SET temp_buffers = '32MB'");
    for (const Table table : placed_tables) {
        connection.execute(
            fmt::format("CREATE TEMPORARY TABLE new_{0} AS SELECT shard, {1} FROM pitside.{0} WITH NO DATA",
                        to_string(table), column_list(table)));
    }
}

Cursor read_cursor(Connection& connection, ShardId shard) {
    return cursor_in(connection.run("SELECT seq, time, hash FROM pitside.progress WHERE shard = $1", {shard}));
}

Cursor lock_cursor(Connection& connection, ShardId shard) {
    return cursor_in(
        connection.run("INSERT INTO pitside.progress VALUES ($1, 0, 0, 0) ON CONFLICT (shard) "
                       "DO UPDATE SET seq = progress.seq RETURNING seq, time, hash",
                       {shard}));
}

void move_cursor(Connection& connection, ShardId shard, const Cursor& from, const Cursor& to) {
    if (to.seq <= from.seq) return;
    const Row start = cells_of(from);
    const Row end = cells_of(to);
    const Row cursors{shard, start[0], start[1], end[0], end[1]};
    connection.run(fmt::format(add_to_candles, between_cursors), cursors);
    mend_candles(connection, cursors);
    connection.run("UPDATE pitside.progress SET seq = $2, time = $3, hash = $4 WHERE shard = $1",
                   {shard, end[0], end[1], end[2]});
}

}  // namespace pitside::venue::history::postgres

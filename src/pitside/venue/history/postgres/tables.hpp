#pragma once

#include "pitside/venue/history/postgres/connection.hpp"
#include "pitside/venue/history/sql.hpp"

// How rows get into a database, whether from a node or from a sink. A row that is there already is passed over, and a
// cursor only moves forward, so any number of writers may repeat each other.
namespace pitside::venue::history::postgres {

/// Rows on their way, of any shards. Candles are left out: the database makes them from the trades.
class RowBatch {
public:
    /// A transaction costs a sync, and more rows than this gain nothing.
    static constexpr std::size_t full = 32'768;

    void add(ShardId shard, Table table, const Row& row);
    [[nodiscard]] std::size_t size() const noexcept { return size_; }

    /// In a transaction, after `prepare_to_write`. Empties the batch, and returns how many rows were new.
    std::uint64_t write(Connection& connection);

private:
    std::array<std::string, all_tables.size()> lines_;
    std::size_t size_ = 0;
};

/// Migrates the schema, and makes this connection's staging tables.
void prepare_to_write(Connection& connection);

/// Of a shard with no rows, it is zero.
[[nodiscard]] Cursor read_cursor(Connection& connection, ShardId shard);

/// The same, and no other transaction moves it until this one ends.
[[nodiscard]] Cursor lock_cursor(Connection& connection, ShardId shard);

/// Moves a locked cursor, if that is forward, adds the trades that it passes to their candles, and takes the busted
/// ones out. So each trade counts once, and candles agree with the cursor, in whatever order the trades came.
void move_cursor(Connection& connection, ShardId shard, const Cursor& from, const Cursor& to);

}  // namespace pitside::venue::history::postgres

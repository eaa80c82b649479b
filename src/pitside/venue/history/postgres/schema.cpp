#include "pitside/venue/history/postgres/schema.hpp"

#include <fmt/core.h>

#include "pitside/venue/history/sql.hpp"

namespace pitside::venue::history::postgres {
namespace {

/// "PITH": the advisory lock under which the schema changes.
constexpr std::int64_t schema_lock = 0x50495448;

constexpr std::string_view bookkeeping_tables = R"(
CREATE SCHEMA IF NOT EXISTS pitside;
CREATE TABLE pitside.version (version bigint NOT NULL, id uuid NOT NULL);
INSERT INTO pitside.version VALUES (0, gen_random_uuid());
CREATE TABLE pitside.progress (shard smallint PRIMARY KEY, seq bigint NOT NULL, time bigint NOT NULL, hash bigint NOT NULL);
CREATE TABLE pitside.offsets (topic text, partition bigint, next_offset bigint NOT NULL, PRIMARY KEY (topic, partition));
CREATE TABLE pitside.marks (
    topic text, shard smallint, partition bigint, partitions bigint NOT NULL,
    seq bigint NOT NULL, time bigint NOT NULL, hash bigint NOT NULL, PRIMARY KEY (topic, shard, partition));
CREATE TABLE pitside.set_aside (
    topic text, partition bigint, message_offset bigint, messages bigint NOT NULL, reason text NOT NULL, value bytea,
    noted timestamptz NOT NULL DEFAULT now(), PRIMARY KEY (topic, partition, message_offset));
)";

// A market or an order is of one shard, so most need not name it.
constexpr std::string_view row_indexes = R"(
CREATE INDEX orders_by_account ON pitside.orders (account, market, time, seq, event);
CREATE INDEX orders_by_id ON pitside.orders (account, id, time, seq, event);
CREATE INDEX orders_by_number ON pitside.orders (account, market, number);
CREATE INDEX orders_by_pair ON pitside.orders (account, number) WHERE other_leg IS NOT NULL;
CREATE INDEX trades_by_maker_account ON pitside.trades (maker_account, market, time, seq, event);
CREATE INDEX trades_by_taker_account ON pitside.trades (taker_account, market, time, seq, event);
CREATE INDEX trades_by_market ON pitside.trades (market, time, seq, event);
CREATE INDEX trades_by_number ON pitside.trades (market, number);
CREATE INDEX trades_by_maker_order ON pitside.trades (maker_order);
CREATE INDEX trades_by_taker_order ON pitside.trades (taker_order);
CREATE INDEX transfers_by_account ON pitside.transfers (account, shard, time, seq, event);
CREATE INDEX candles_by_market ON pitside.candles (market, time);
)";

// A perpetual's trade has no base, and its money is in the postings.
constexpr std::string_view added_indexes_and_view = R"(
CREATE INDEX postings_by_account ON pitside.postings (account, shard, time, seq, event);
CREATE INDEX liquidations_by_account ON pitside.liquidations (account, shard, time, seq, event);
CREATE INDEX fundings_by_market ON pitside.fundings (market, time, seq, event);
CREATE INDEX busts_by_number ON pitside.busts (market, number);
CREATE INDEX operations_by_account ON pitside.operations (account, shard, time, seq, event);

CREATE OR REPLACE VIEW pitside.balance_movements
    (shard, time, seq, event, account, asset, amount, kind, market, trade, reference) AS
WITH fills AS NOT MATERIALIZED (
    SELECT *, maker_account AS account, CASE taker_side WHEN 'sell' THEN 1 ELSE -1 END AS buys, maker_fee AS fee,
        maker_fee_asset AS fee_asset FROM pitside.trades WHERE base IS NOT NULL
    UNION ALL SELECT *, taker_account, CASE taker_side WHEN 'buy' THEN 1 ELSE -1 END, taker_fee, taker_fee_asset
    FROM pitside.trades WHERE base IS NOT NULL
)
SELECT shard, time, seq, event, account, asset, amount,
    coalesce(kind COLLATE "default", CASE WHEN amount < 0 THEN 'withdrawal' ELSE 'deposit' END),
    NULL::text, NULL::bigint, reference FROM pitside.transfers
UNION ALL SELECT shard, time, seq, event, account, asset, amount, kind COLLATE "default", market, NULL, NULL
    FROM pitside.postings WHERE wallet = 'spot'
UNION ALL SELECT shard, time, seq, event, account, base, buys * qty, 'trade', market, number, NULL FROM fills
UNION ALL SELECT shard, time, seq, event, account, quote, -buys * quote_qty, 'trade', market, number, NULL FROM fills
UNION ALL SELECT shard, time, seq, event, account, fee_asset, -fee, 'fee', market, number, NULL FROM fills WHERE fee <> 0
UNION ALL SELECT shard, time, seq, event, 'fees', fee_asset, fee, 'fee', market, number, NULL FROM fills WHERE fee <> 0;
)";

std::string_view type_of(Column::Kind kind) noexcept {
    if (kind == Column::Kind::amount) return "numeric";
    // By bytes, as the journal's rows are sorted, and faster than any language's order.
    return kind == Column::Kind::text ? "text COLLATE \"C\"" : "bigint";
}

/// Without its `added_columns`.
std::string create_table(Table table) {
    std::string sql = fmt::format("CREATE TABLE pitside.{} (shard smallint", to_string(table));
    const auto columns = columns_of(table).first(columns_of(table).size() - added_columns(table).size());
    for (const auto& [name, kind] : columns) sql += fmt::format(", {} {}", name, type_of(kind));
    return sql + fmt::format(", PRIMARY KEY (shard, {}));\n", key_list(table));
}

std::string create_version_1() {
    std::string sql{bookkeeping_tables};
    for (const Table table : all_tables) {
        if (!is_added(table)) sql += create_table(table);
    }
    return sql.append(row_indexes);
}

std::string move_to_version_2() {
    static_assert(columns_version == 3, "the columns have changed: freeze these, and add a migration");
    std::string sql;
    for (const Table table : all_tables) {
        if (is_added(table)) sql += create_table(table);
        for (const auto& [name, kind] : added_columns(table)) {
            sql += fmt::format("ALTER TABLE pitside.{} ADD COLUMN {} {};\n", to_string(table), name, type_of(kind));
        }
    }
    return sql.append(added_indexes_and_view);
}

/// Each takes the schema from the version that is its index to the next.
constexpr std::array migrations{create_version_1, move_to_version_2};
constexpr auto newest_version = static_cast<std::int64_t>(migrations.size());

std::int64_t stored_version(Connection& connection) {
    // A query of the catalog, as to_regclass could answer from a cache that has not seen another's commit.
    const Cell found = connection.value(
        "SELECT count(*) FROM pg_catalog.pg_tables WHERE schemaname = 'pitside' AND tablename = 'version'");
    return integer_of(found) == 0 ? 0 : integer_of(connection.value("SELECT version FROM pitside.version"));
}

}  // namespace

void check_schema(Connection& connection) {
    const std::int64_t version = stored_version(connection);
    if (version == 0) connection.fail("it holds no history yet; `pitside sink` or `pitside serve --history` makes it");
    if (version < 0 || version > newest_version) {
        connection.fail(fmt::format("its schema has version {}, and this release uses {}", version, newest_version));
    }
}

bool has_added_columns(Connection& connection) { return stored_version(connection) == newest_version; }

void migrate(Connection& connection) {
    connection.execute(fmt::format("BEGIN; SELECT pg_advisory_xact_lock({})", schema_lock));
    const Cell encoding = connection.value("SHOW server_encoding");
    if (text_of(encoding) != "UTF8") connection.fail("its encoding is not UTF8, which names need");
    for (auto version = stored_version(connection); version >= 0 && version < newest_version; ++version) {
        connection.execute(migrations.at(version)());
        connection.run("UPDATE pitside.version SET version = $1", {version + 1});
    }
    connection.execute("COMMIT");
    check_schema(connection);
}

}  // namespace pitside::venue::history::postgres

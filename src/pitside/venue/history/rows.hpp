#pragma once

#include <array>
#include <string>
#include <variant>
#include <vector>

#include "pitside/base/function_ref.hpp"
#include "pitside/model/catalog.hpp"
#include "pitside/venue/history/records.hpp"

// Records as any store holds them: with names for ids, and exact decimal text for amounts. See docs/history.md.
namespace pitside::venue::history {

/// Raise it with any change to the columns, add a migration to each store, and keep a fixture of the old version.
constexpr int columns_version = 3;

/// What a `Rate` counts.
constexpr Decimal millionth{1, 6};

enum class Table : std::uint8_t {
    orders,
    trades,
    transfers,
    candles,
    postings,
    liquidations,
    fundings,
    busts,
    operations
};
inline constexpr std::array all_tables{Table::orders,   Table::trades,   Table::transfers,
                                       Table::candles,  Table::postings, Table::liquidations,
                                       Table::fundings, Table::busts,    Table::operations};

constexpr auto words_of(Table) {
    return std::to_array<std::string_view>(
        {"orders", "trades", "transfers", "candles", "postings", "liquidations", "fundings", "busts", "operations"});
}

/// Those whose key is a `Place`.
inline constexpr std::array placed_tables{Table::orders,       Table::trades,   Table::transfers, Table::postings,
                                          Table::liquidations, Table::fundings, Table::busts,     Table::operations};

/// Version 2 lacks these. A store of that version reads as if they were empty.
[[nodiscard]] constexpr bool is_added(Table table) noexcept { return table > Table::candles; }

/// Whether its rows have a maker and a taker in place of an account.
[[nodiscard]] constexpr bool has_two_parties(Table table) noexcept {
    return table == Table::trades || table == Table::busts;
}

/// Whether `history.keep` deletes its old rows.
[[nodiscard]] constexpr bool is_prunable(Table table) noexcept {
    return table == Table::orders || table == Table::trades || table == Table::postings;
}

struct Column {
    /// A time is held as an integer, and an amount as text.
    enum class Kind : std::uint8_t { integer, time, amount, text };

    std::string_view name;
    Kind kind{};
};

/// The key comes first: a `Place`, or a candle's time and market. In key order, rows are in the journal's order.
[[nodiscard]] std::span<const Column> columns_of(Table table);

/// Those at the end that version 2 lacks, of a table that it has. They are null in what it stored.
[[nodiscard]] std::span<const Column> added_columns(Table table);
[[nodiscard]] constexpr std::size_t key_size(Table table) noexcept { return table == Table::candles ? 2 : 3; }

/// The column must exist.
[[nodiscard]] std::size_t column_index(Table table, std::string_view name);

using Cell = std::variant<std::monostate, std::int64_t, std::string>;
using Row = std::vector<Cell>;

/// Is given rows one by one, and may take their contents.
using RowSink = FunctionRef<void(Table, Row&)>;

/// Zero, or empty, for a cell of another type.
[[nodiscard]] std::int64_t integer_of(const Cell& cell) noexcept;
[[nodiscard]] std::string_view text_of(const Cell& cell) noexcept;

[[nodiscard]] Row key_of(Table table, const Row& row);
[[nodiscard]] Row key_of(Place place);

/// A key that lies between the rows before `time`, and the rest.
[[nodiscard]] Row key_at(Table table, Timestamp time);

/// Not for a candle.
[[nodiscard]] Place place_of(const Row& row) noexcept;

// The catalog must know every id.
void encode(const PastOrder& order, const Catalog& catalog, Row& row);
void encode(const ValuedTrade& trade, const Catalog& catalog, Row& row);
void encode(const Transfer& transfer, const Catalog& catalog, Row& row);
void encode(const Candle& candle, const Catalog& catalog, Row& row);
void encode(const PastPosting& posting, const Catalog& catalog, Row& row);
void encode(const PastLiquidation& liquidation, const Catalog& catalog, Row& row);
void encode(const PastFunding& funding, const Catalog& catalog, Row& row);
void encode(const ValuedBust& bust, const Catalog& catalog, Row& row);
void encode(const Operation& operation, const Catalog& catalog, Row& row);

// The catalog must know the assets and markets. Any account but `own` reads as `none`.
[[nodiscard]] Status decode(const Row& row, const Catalog& catalog, const Account& own, PastOrder& order);
[[nodiscard]] Status decode(const Row& row, const Catalog& catalog, const Account& own, ValuedTrade& trade);
[[nodiscard]] Status decode(const Row& row, const Catalog& catalog, const Account& own, Transfer& transfer);
[[nodiscard]] Status decode(const Row& row, const Catalog& catalog, const Account& own, PastPosting& posting);
[[nodiscard]] Status decode(const Row& row, const Catalog& catalog, const Account& own, PastLiquidation& liquidation);
[[nodiscard]] Status decode(const Row& row, const Catalog& catalog, const Account& own, PastFunding& funding);
[[nodiscard]] Status decode(const Row& row, const Catalog& catalog, Candle& candle);

/// With both of its accounts, which the catalog must know too.
[[nodiscard]] Status decode_whole(const Row& row, const Catalog& catalog, ValuedTrade& trade);

}  // namespace pitside::venue::history

#pragma once

#include <optional>
#include <string>

#include "pitside/venue/history/sql.hpp"

// How the SQLite store holds the columns of rows.hpp: see docs/formats.md. Orders and trades are narrow, and their
// documented names are views. The others are plain tables.
namespace pitside::venue::history::sqlite {

/// "PITH", which marks a database as ours.
constexpr std::int64_t application_id = 0x50495448;

/// Raise it with any change to the layout, add a migration, and keep a fixture of the old version.
constexpr std::int64_t layout_version = 4;

/// In this one, orders and trades were plain tables too. The next lacks only the `added_columns` and tables.
constexpr std::int64_t plain_layout_version = 2;

inline constexpr std::array narrow_tables{Table::orders, Table::trades};
[[nodiscard]] constexpr bool is_narrow(Table table) noexcept {
    return table == Table::orders || table == Table::trades;
}

/// Which table has a column of an order or a trade.
enum class Home : std::uint8_t {
    /// One row for each, numbered in the journal's order.
    rows,
    /// Words and names that many rows have in common. A row gives the number of its combination.
    kinds,
    /// What few orders have. Only those have a row here.
    terms,
};

enum class Coding : std::uint8_t {
    plain,
    /// As `pack_amount` gives it, or else as text.
    amount,
    /// Its number in `account_names`.
    account,
    /// A time, as how long it was before the row's own.
    age,
};

[[nodiscard]] Home home_of(Table table, const Column& column) noexcept;
[[nodiscard]] Coding coding_of(const Column& column) noexcept;

/// `table_name(Table::orders, "rows")` is `order_rows`.
[[nodiscard]] std::string table_name(Table table, std::string_view part);

/// The names of a table's columns that have this home, with commas between.
[[nodiscard]] std::string columns_in(Table table, Home home);

/// An amount's digits above five bits for its scale, if they fit. SQL can write that out exactly.
[[nodiscard]] constexpr std::optional<std::int64_t> pack_amount(Int128 digits, int scale) noexcept {
    constexpr Int128 limit = Int128{1} << 58;
    if (digits == 0) return 0;
    if (scale > 18 || digits >= limit || digits <= -limit) return std::nullopt;
    return static_cast<std::int64_t>(digits) * 32 + scale;
}

/// What every version has: the cursor, transfers and candles.
[[nodiscard]] std::string create_plain_tables();
/// Those that `is_added`.
[[nodiscard]] std::string create_added_tables();
/// Those that hold orders and trades. They can stand beside a plain layout while that is copied.
[[nodiscard]] std::string create_narrow_tables();
/// The last step, which also sets the version.
[[nodiscard]] std::string create_views();
[[nodiscard]] std::string add_column(Table table, const Column& column);

/// `(?, ?)`
[[nodiscard]] std::string placeholders(std::size_t columns);

}  // namespace pitside::venue::history::sqlite

#pragma once

#include "pitside/base/json_writer.hpp"
#include "pitside/venue/history/store.hpp"

namespace pitside::venue::history {

enum class Listing : std::uint8_t {
    trades,
    orders,
    balances,
    candles,
    postings,
    liquidations,
    fundings,
    busts,
    operations
};
enum class Format : std::uint8_t { csv, jsonl };

constexpr auto words_of(Listing) {
    return std::to_array<std::string_view>(
        {"trades", "orders", "balances", "candles", "postings", "liquidations", "fundings", "busts", "operations"});
}
constexpr auto words_of(Format) { return std::to_array<std::string_view>({"csv", "jsonl"}); }

struct ExportOptions {
    Listing listing{};
    Format format{};
    std::optional<std::string> market;
    /// Not for candles or fundings.
    std::optional<std::string> account;
    Timestamp from{};
    /// Left out itself.
    Timestamp to = Timestamp::max();
};

/// Prints the rows up to `cursor`, oldest first, and returns how many. Throws if the store fails.
std::uint64_t export_rows(Store& store, const Cursor& cursor, const ExportOptions& options,
                          FunctionRef<void(std::string_view line)> print);

// As they are exported: a time is written out, and in JSON an amount is a string.
[[nodiscard]] std::string csv_heading(std::span<const Column> columns);
void append_csv_row(std::string& line, std::span<const Column> columns, const Row& row);
void write_row(JsonWriter& json, std::span<const Column> columns, const Row& row);
void write_cell(JsonWriter& json, Column::Kind kind, const Cell& cell);

}  // namespace pitside::venue::history

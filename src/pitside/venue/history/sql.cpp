#include "pitside/venue/history/sql.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace pitside::venue::history {

std::string column_list(Table table, std::size_t count, std::string_view suffix) {
    std::string list;
    for (const Column& column : columns_of(table).first(std::min(count, columns_of(table).size()))) {
        list.append(list.empty() ? "" : ", ").append(column.name).append(suffix);
    }
    return list;
}

std::string stored_columns(Table table, bool has_added_columns) {
    const std::size_t lacking = has_added_columns ? 0 : added_columns(table).size();
    std::string list = column_list(table, columns_of(table).size() - lacking);
    for (std::size_t count = 0; count < lacking; ++count) list += ", NULL";
    return list;
}

std::string key_list(Table table, std::string_view suffix) { return column_list(table, key_size(table), suffix); }

std::int64_t capped(std::uint64_t number) noexcept {
    return static_cast<std::int64_t>(std::min<std::uint64_t>(number, INT64_MAX));
}

Row cells_of(const Cursor& cursor) {
    return {static_cast<std::int64_t>(cursor.seq), cursor.time.time_since_epoch().count(),
            static_cast<std::int64_t>(cursor.hash)};
}

Cursor cursor_in(const std::vector<Row>& rows) {
    if (rows.empty()) return {};
    const Row& row = rows.front();
    return {static_cast<Sequence>(integer_of(row[0])), Timestamp{Duration{integer_of(row[1])}},
            static_cast<std::uint64_t>(integer_of(row[2]))};
}

SelectClauses::SelectClauses(const Selection& selection, char sigil) : sigil_{sigil} {
    bound(selection.table, '>', selection.after);
    bound(selection.table, '<', selection.before);
    if (selection.market) require("market =", *selection.market);
    if (selection.id) require("id =", *selection.id);
    if (selection.kind) require("kind =", *selection.kind);
    if (selection.op) require("op =", *selection.op);
    if (selection.pairs_only) require("other_leg IS NOT NULL");
    if (selection.pair_id) require("pair_id =", *selection.pair_id);
    if (selection.from_number != 0 && selection.table == Table::orders) {
        require("number >=", capped(selection.from_number));
    }
    const std::string direction = selection.newest_first ? " DESC" : "";
    order_by_ = "ORDER BY " + (selection.by_number ? "number" + direction : key_list(selection.table, direction));
}

std::string SelectClauses::parameter(Cell value) {
    parameters_.push_back(std::move(value));
    return fmt::format("{}{}", sigil_, parameters_.size());
}

void SelectClauses::require(std::string_view condition) { conditions_.append(" AND ").append(condition); }

void SelectClauses::require(std::string_view comparison, Cell value) {
    require(fmt::format("{} {}", comparison, parameter(std::move(value))));
}

void SelectClauses::bound(Table table, char comparison, const Row& key) {
    if (key.empty()) return;
    std::string values;
    for (const Cell& cell : key) values.append(values.empty() ? "" : ", ").append(parameter(cell));
    require(fmt::format("({}) {} ({})", key_list(table), comparison, values));
}

}  // namespace pitside::venue::history

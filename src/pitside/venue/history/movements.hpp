#pragma once

#include "pitside/venue/history/rows.hpp"

// A balance movement is a change in what an account owns, free and locked together. Trades and transfers imply them
// all, so none is stored: a trade would need up to eight more rows. A store has the same as a view, for people.
namespace pitside::venue::history {

constexpr std::string_view fee_account = "fees";

[[nodiscard]] std::span<const Column> movement_columns();
[[nodiscard]] std::string_view account_of_movement(const Row& movement) noexcept;

/// `table` is `trades` or `transfers`.
void visit_movements(Table table, const Row& row, FunctionRef<void(const Row&)> visit);

}  // namespace pitside::venue::history

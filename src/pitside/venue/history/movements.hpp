#pragma once

#include "pitside/model/posting.hpp"
#include "pitside/venue/history/rows.hpp"

// A balance movement is a posting that changes an account's spot balance, free and locked together. A spot trade has up
// to eight, whose amounts are all in its row, so none has a row of its own. A store has them as a view, for people.
namespace pitside::venue::history {

constexpr std::string_view fee_account = "fees";

/// Its text is borrowed.
struct Movement {
    std::string_view account;
    std::string_view asset;
    std::string_view amount;
    PostingKind kind{};
    Wallet wallet = Wallet::spot;
};

inline constexpr std::array movement_tables{Table::trades, Table::transfers, Table::postings};

/// `table` is one of those.
void visit_movements(Table table, const Row& row, FunctionRef<void(const Movement&)> visit);

/// The same, and those of the other wallets too.
void visit_wallet_movements(Table table, const Row& row, FunctionRef<void(const Movement&)> visit);

[[nodiscard]] std::span<const Column> movement_columns();

/// As `movement_columns` has it. `row` is the one that it is of.
[[nodiscard]] Row row_of(const Movement& movement, Table table, const Row& row);

}  // namespace pitside::venue::history

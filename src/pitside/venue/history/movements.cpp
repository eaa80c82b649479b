#include "pitside/venue/history/movements.hpp"

namespace pitside::venue::history {
namespace {

using Kind = Column::Kind;

constexpr auto movement_layout = std::to_array<Column>({{"time", Kind::time},
                                                        {"seq", Kind::integer},
                                                        {"event", Kind::integer},
                                                        {"account", Kind::text},
                                                        {"asset", Kind::text},
                                                        {"amount", Kind::amount},
                                                        {"kind", Kind::text},
                                                        {"market", Kind::text},
                                                        {"trade", Kind::integer},
                                                        {"reference", Kind::text}});

Cell negated(const Cell& cell) {
    const std::string digits{text_of(cell)};
    return digits.starts_with('-') ? digits.substr(1) : '-' + digits;
}

void visit_transfer(const Row& row, FunctionRef<void(const Row&)> visit) {
    const auto cell = [&](std::string_view name) -> const Cell& { return row[column_index(Table::transfers, name)]; };
    const Cell kind = text_of(cell("amount")).starts_with('-') ? "withdrawal" : "deposit";
    visit({row[0], row[1], row[2], cell("account"), cell("asset"), cell("amount"), kind, {}, {}, cell("reference")});
}

void visit_trade(const Row& row, FunctionRef<void(const Row&)> visit) {
    const auto cell = [&](std::string_view name) -> const Cell& { return row[column_index(Table::trades, name)]; };
    const auto move = [&](const Cell& account, const Cell& asset, const Cell& change, const char* kind) {
        visit({row[0], row[1], row[2], account, asset, change, kind, cell("market"), cell("number"), {}});
    };
    const auto settle = [&](const Cell& account, bool buys, const Cell& fee_asset, const Cell& fee) {
        move(account, cell("base"), buys ? cell("qty") : negated(cell("qty")), "trade");
        move(account, cell("quote"), buys ? negated(cell("quote_qty")) : cell("quote_qty"), "trade");
        if (text_of(fee) == "0") return;
        move(account, fee_asset, negated(fee), "fee");
        move(std::string{fee_account}, fee_asset, fee, "fee");
    };
    const bool taker_buys = text_of(cell("taker_side")) == to_string(Side::buy);
    settle(cell("maker_account"), !taker_buys, cell("maker_fee_asset"), cell("maker_fee"));
    settle(cell("taker_account"), taker_buys, cell("taker_fee_asset"), cell("taker_fee"));
}

}  // namespace

std::span<const Column> movement_columns() { return movement_layout; }

std::string_view account_of_movement(const Row& movement) noexcept { return text_of(movement[3]); }

void visit_movements(Table table, const Row& row, FunctionRef<void(const Row&)> visit) {
    table == Table::trades ? visit_trade(row, visit) : visit_transfer(row, visit);
}

}  // namespace pitside::venue::history

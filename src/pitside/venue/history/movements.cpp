#include "pitside/venue/history/movements.hpp"

#include "pitside/model/spot_settlement.hpp"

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

/// The indexes of the columns that movements are made of.
struct MovementSources {
    static std::size_t in_trade(std::string_view name) { return column_index(Table::trades, name); }
    static std::size_t in_transfer(std::string_view name) { return column_index(Table::transfers, name); }
    static std::size_t in_posting(std::string_view name) { return column_index(Table::postings, name); }

    std::size_t market = in_trade("market");
    std::size_t number = in_trade("number");
    std::size_t base = in_trade("base");
    std::size_t quote = in_trade("quote");
    std::size_t taker_side = in_trade("taker_side");
    std::size_t qty = in_trade("qty");
    std::size_t quote_qty = in_trade("quote_qty");
    std::size_t maker = in_trade("maker_account");
    std::size_t maker_fee_asset = in_trade("maker_fee_asset");
    std::size_t maker_fee = in_trade("maker_fee");
    std::size_t taker = in_trade("taker_account");
    std::size_t taker_fee_asset = in_trade("taker_fee_asset");
    std::size_t taker_fee = in_trade("taker_fee");

    std::size_t account = in_transfer("account");
    std::size_t asset = in_transfer("asset");
    std::size_t amount = in_transfer("amount");
    std::size_t reference = in_transfer("reference");
    std::size_t kind = in_transfer("kind");

    std::size_t posting_account = in_posting("account");
    std::size_t posting_wallet = in_posting("wallet");
    std::size_t posting_asset = in_posting("asset");
    std::size_t posting_amount = in_posting("amount");
    std::size_t posting_kind = in_posting("kind");
    std::size_t posting_market = in_posting("market");
};

const MovementSources& movement_sources() {
    static const MovementSources sources;
    return sources;
}

void visit_transfer(const Row& row, FunctionRef<void(const Movement&)> visit) {
    const MovementSources& at = movement_sources();
    const std::string_view amount = text_of(row[at.amount]);
    visit({text_of(row[at.account]), text_of(row[at.asset]), amount,
           parse_keyword<PostingKind>(text_of(row[at.kind]))
               .value_or(amount.starts_with('-') ? PostingKind::withdrawal : PostingKind::deposit)});
}

void visit_posting(const Row& row, FunctionRef<void(const Movement&)> visit) {
    const MovementSources& at = movement_sources();
    visit({text_of(row[at.posting_account]), text_of(row[at.posting_asset]), text_of(row[at.posting_amount]),
           parse_keyword<PostingKind>(text_of(row[at.posting_kind])).value_or(PostingKind::transfer),
           parse_keyword<Wallet>(text_of(row[at.posting_wallet])).value_or(Wallet::futures)});
}

void visit_trade(const Row& row, FunctionRef<void(const Movement&)> visit) {
    const MovementSources& at = movement_sources();
    if (std::holds_alternative<std::monostate>(row[at.base])) return;  // a perpetual's money is in its postings
    // A row's amounts are text, of any length and with no known unit. Settlement only picks amounts and negates them,
    // so each is stood in for by its column's index, and a zero by zero.
    const auto amount = [&](std::size_t index) {
        return text_of(row[index]) == "0" ? 0 : static_cast<std::int64_t>(index);
    };
    using Settlement = SpotSettlement<std::int64_t>;
    const auto fee = [&](std::size_t asset, std::size_t index) {
        return Settlement::Fee{row[asset] == row[at.base] ? Leg::base : Leg::quote, amount(index)};
    };
    const Settlement settlement{
        .taker_side = text_of(row[at.taker_side]) == to_string(Side::buy) ? Side::buy : Side::sell,
        .base = amount(at.qty),
        .quote = amount(at.quote_qty),
        .maker_fee = fee(at.maker_fee_asset, at.maker_fee),
        .taker_fee = fee(at.taker_fee_asset, at.taker_fee)};
    std::string negative;
    settlement.visit([&](Counterparty party, Leg leg, std::int64_t change, PostingKind kind) {
        if (change == 0) return;
        std::string_view size = text_of(row[static_cast<std::size_t>(std::abs(change))]);
        if (change < 0)
            size = size.starts_with('-') ? size.substr(1) : std::string_view{negative.assign(1, '-').append(size)};
        visit({of_party(party, text_of(row[at.maker]), text_of(row[at.taker]), fee_account),
               text_of(row[leg == Leg::base ? at.base : at.quote]), size, kind});
    });
}

}  // namespace

void visit_movements(Table table, const Row& row, FunctionRef<void(const Movement&)> visit) {
    const bool is_of_spot =
        table != Table::postings || text_of(row[movement_sources().posting_wallet]) == to_string(Wallet::spot);
    if (is_of_spot) visit_wallet_movements(table, row, visit);
}

void visit_wallet_movements(Table table, const Row& row, FunctionRef<void(const Movement&)> visit) {
    if (table == Table::postings) return visit_posting(row, visit);
    table == Table::trades ? visit_trade(row, visit) : visit_transfer(row, visit);
}

std::span<const Column> movement_columns() { return movement_layout; }

Row row_of(const Movement& movement, Table table, const Row& row) {
    const MovementSources& at = movement_sources();
    const auto if_of = [&](Table source, std::size_t index) { return table == source ? row[index] : Cell{}; };
    return {row[0],
            row[1],
            row[2],
            std::string{movement.account},
            std::string{movement.asset},
            std::string{movement.amount},
            std::string{to_string(movement.kind)},
            table == Table::postings ? row[at.posting_market] : if_of(Table::trades, at.market),
            if_of(Table::trades, at.number),
            if_of(Table::transfers, at.reference)};
}

}  // namespace pitside::venue::history

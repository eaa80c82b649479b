#include "pitside/venue/history/audit/statement.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "pitside/base/calendar.hpp"
#include "pitside/model/notation.hpp"
#include "pitside/venue/history/export.hpp"
#include "pitside/venue/history/movements.hpp"

namespace pitside::venue::history {
namespace {

/// Those that are pruned come first, before the edge moves on. A bust's row names what its transfers are of.
constexpr std::array statement_tables{Table::trades, Table::postings, Table::busts, Table::transfers};
constexpr std::size_t rows_in_a_statement_step = 1000;

/// So that no sum of four totals overflows.
constexpr Units max_turnover{Int128{1} << 124};

constexpr auto line_columns = std::to_array<Column>({{"time", Column::Kind::time},
                                                     {"wallet", Column::Kind::text},
                                                     {"asset", Column::Kind::text},
                                                     {"kind", Column::Kind::text},
                                                     {"amount", Column::Kind::amount},
                                                     {"balance", Column::Kind::amount},
                                                     {"market", Column::Kind::text},
                                                     {"trade", Column::Kind::integer},
                                                     {"reference", Column::Kind::text}});

}  // namespace

Statement::Statement(const Core& core, const Terms& terms) : terms_{terms}, as_of_{core.seq()} {
    const AccountId account = terms.account.id;
    const auto hold = [this](Wallet wallet, AssetId asset, Units amount) {
        if (amount) totals_[{wallet, asset}].now += amount;
    };
    core.visit_balances(account, [&](const Balance& each) { hold(Wallet::spot, each.asset, each.free + each.locked); });
    const PerpetualsView perpetuals = core.perpetuals();
    perpetuals.visit_wallets(account,
                             [&](const FuturesWallet& each) { hold(Wallet::futures, each.asset, each.balance); });
    perpetuals.visit_positions(account, [&](const PerpetualPosition& each) {
        hold(Wallet::margin, core.catalog().market(each.market)->quote, each.margin);
    });
    if (account != AccountId::fees) return;
    perpetuals.visit_funds([&](const InsuranceFund& each) { hold(Wallet::insurance, each.asset, each.balance); });
}

Result<bool> Statement::step(const StoredRows& stored) {
    if (tables_read_ == statement_tables.size()) {
        std::ranges::sort(lines_, {}, [](const Line& line) { return std::pair{line.place, line.rank}; });
        std::erase_if(totals_, [](const auto& entry) {
            return !entry.second.closing() && !entry.second.credits && !entry.second.debits;
        });
        text_ = terms_.is_csv ? to_csv(stored.catalog) : to_json(stored.catalog);
        return false;
    }
    const Table table = statement_tables[tables_read_];
    if (after_.empty()) after_ = key_at(table, terms_.from.value_or(Timestamp{}));
    Selection selection{.table = table, .after = after_, .up_to_seq = as_of_, .limit = rows_in_a_statement_step};
    // The fee account has a part in every trade.
    if (terms_.account.id != AccountId::fees || !has_two_parties(table)) selection.account = terms_.account.name.view();
    const auto page = stored.read(selection);
    if (!page) return page.error();

    if (!terms_.from) terms_.from = page->kept_from;
    if (is_prunable(table) && std::max(place_of(after_).time, *terms_.from) < page->kept_from) {
        return refuse("pruned", "trades are kept only from " + format_time(page->kept_from) + "; begin there or later");
    }
    if (*terms_.from > terms_.to) return refuse("pruned", "the trades of that period are no longer kept");
    for (const Row& row : page->rows) {
        if (place_of(row).time < *terms_.from) continue;
        if (const Status taken = take(table, row, stored.catalog); !taken) return taken.error();
    }
    if (lines_.size() > max_lines) {
        return refuse("too_large", fmt::format("a statement has at most {} lines: choose a shorter period, or ask for "
                                               "the balances alone",
                                               max_lines));
    }
    const bool is_last_page = page->rows.size() < selection.limit;
    after_ = is_last_page ? Row{} : key_of(table, page->rows.back());
    tables_read_ += is_last_page ? 1 : 0;
    return true;
}

bool Statement::refuse(std::string_view code, std::string message) {
    text_ = Refusal{code, std::move(message)};
    return false;
}

Status Statement::take(Table table, const Row& row, const Catalog& catalog) {
    const auto cell = [&](std::string_view name) -> const Cell& { return row[column_index(table, name)]; };
    Line line{.place = place_of(row)};
    if (table == Table::busts) {
        const Market* const market = catalog.market(text_of(cell("market")));
        if (market != nullptr) busted_[line.place.seq] = {market->id, integer_of(cell("number"))};
        return {};
    }
    if (const auto bust = busted_.find(line.place.seq); bust != busted_.end() && text_of(cell("kind")) == "bust") {
        std::tie(line.market, line.trade) = bust->second;
    } else if (table == Table::transfers) {
        line.reference = text_of(cell("reference"));
    } else if (const Market* const market = catalog.market(text_of(cell("market")))) {
        line.market = market->id;
    }
    if (table == Table::trades) line.trade = integer_of(cell("number"));

    Status status;
    visit_wallet_movements(table, row, [&](const Movement& movement) {
        if (!status || movement.account != terms_.account.name.view()) return;
        line.holding.first = movement.wallet;
        line.kind = movement.kind;
        status = add(line, movement.asset, movement.amount, catalog);
    });
    return status;
}

Status Statement::add(Line line, std::string_view asset, std::string_view amount, const Catalog& catalog) {
    const Asset* const known = catalog.asset(asset);
    const auto value = Decimal::parse(amount);
    const auto units = known != nullptr && value ? count_steps(*value, smallest_unit(*known)) : StepFault::not_whole;
    const auto is_sound = [](Units sum) { return sum < max_turnover && -max_turnover < sum; };
    if (units && is_sound({*units})) {
        line.holding.second = known->id;
        line.amount = {*units};
        line.rank = lines_.size();
        Totals& totals = totals_[line.holding];
        const bool is_in_period = line.place.time < terms_.to;
        Units& total = !is_in_period ? totals.after_period : *units > 0 ? totals.credits : totals.debits;
        total += line.amount;
        if (is_in_period && terms_.has_lines) lines_.push_back(std::move(line));
        if (is_sound(total)) return {};
    }
    return Error{"a stored row has a wrong amount; `pitside history rebuild` mends it"};
}

void Statement::visit_lines(const Catalog& catalog, FunctionRef<void(const Row&)> visit) const {
    std::map<Holding, Units> balances;
    for (const auto& [holding, totals] : totals_) balances[holding] = totals.opening();
    for (const Line& line : lines_) {
        const Asset& asset = *catalog.asset(line.holding.second);
        const Market* const market = catalog.market(line.market);
        visit({line.place.time.time_since_epoch().count(), std::string{to_string(line.holding.first)},
               std::string{asset.name.view()}, std::string{to_string(line.kind)}, to_string(line.amount, asset),
               to_string(balances[line.holding] += line.amount, asset),
               market == nullptr ? Cell{} : std::string{market->name.view()}, line.trade == 0 ? Cell{} : line.trade,
               line.reference.empty() ? Cell{} : line.reference});
    }
}

std::string Statement::to_csv(const Catalog& catalog) const {
    std::string text = csv_heading(line_columns) + '\n';
    const auto write = [&](const Row& row) {
        append_csv_row(text, line_columns, row);
        text += '\n';
    };
    const auto write_balances = [&](Timestamp time, const char* kind, auto balance_of) {
        for (const auto& [holding, totals] : totals_) {
            const Asset& asset = *catalog.asset(holding.second);
            write({time.time_since_epoch().count(), std::string{to_string(holding.first)},
                   std::string{asset.name.view()}, kind, Cell{}, to_string((totals.*balance_of)(), asset), Cell{},
                   Cell{}, Cell{}});
        }
    };
    write_balances(terms_.from.value_or(Timestamp{}), "opening", &Totals::opening);
    visit_lines(catalog, write);
    write_balances(terms_.to, "closing", &Totals::closing);
    return text;
}

std::string Statement::to_json(const Catalog& catalog) const {
    std::string text;
    JsonWriter json{text};
    json.begin_object().field("account", terms_.account.name.view());
    json.field("from", format_time(terms_.from.value_or(Timestamp{}))).field("to", format_time(terms_.to));
    json.key("balances").begin_array();
    for (const auto& [holding, totals] : totals_) {
        const Asset& asset = *catalog.asset(holding.second);
        json.begin_object().field("wallet", to_string(holding.first)).field("asset", asset.name.view());
        json.field("opening", to_string(totals.opening(), asset)).field("credits", to_string(totals.credits, asset));
        json.field("debits", to_string(totals.debits, asset)).field("closing", to_string(totals.closing(), asset));
        json.end_object();
    }
    json.end_array().key("lines").begin_array();
    visit_lines(catalog, [&](const Row& row) { write_row(json, line_columns, row); });
    json.end_array().end_object();
    return text + '\n';
}

}  // namespace pitside::venue::history

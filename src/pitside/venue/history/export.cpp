#include "pitside/venue/history/export.hpp"

#include <algorithm>

#include "pitside/base/calendar.hpp"
#include "pitside/base/csv.hpp"
#include "pitside/base/decimal.hpp"
#include "pitside/venue/history/movements.hpp"

namespace pitside::venue::history {
namespace {

std::string to_text(Column::Kind kind, const Cell& cell) {
    const auto* const number = std::get_if<std::int64_t>(&cell);
    if (number == nullptr) return std::string{text_of(cell)};
    return kind == Column::Kind::time ? format_time(Timestamp{Duration{*number}}) : std::to_string(*number);
}

void append_csv(std::string& line, Column::Kind kind, const Cell& cell) {
    const std::string text = to_text(kind, cell);
    const bool is_number = text_of(cell).empty() || (kind == Column::Kind::amount && Decimal::parse(text));
    is_number ? void(line += text) : append_csv_text(line, text);
}

class Lines {
public:
    Lines(std::span<const Column> columns, Format format, FunctionRef<void(std::string_view)> print)
        : columns_{columns}, format_{format}, print_{print} {
        if (format == Format::csv) print(csv_heading(columns));
    }

    void operator()(const Row& row) {
        line_.clear();
        if (format_ == Format::csv) {
            append_csv_row(line_, columns_, row);
        } else {
            JsonWriter json{line_};
            write_row(json, columns_, row);
        }
        print_(line_);
        ++count_;
    }

    [[nodiscard]] std::uint64_t count() const noexcept { return count_; }

private:
    std::span<const Column> columns_;
    Format format_;
    FunctionRef<void(std::string_view)> print_;
    std::string line_;
    std::uint64_t count_ = 0;
};

Selection selection_of(Table table, const Cursor& cursor, const ExportOptions& options) {
    return {.table = table,
            .after = key_at(table, options.from),
            .before = key_at(table, std::min(options.to - Duration{1}, cursor.time) + Duration{1}),
            .account = options.account,
            .market = options.market,
            .up_to_seq = table == Table::candles ? std::nullopt : std::optional{cursor.seq}};
}

void export_movements(Store& store, const Cursor& cursor, const ExportOptions& options, Lines& lines) {
    std::vector<std::pair<Table, Scan>> scans;
    for (const Table table : movement_tables) {
        Selection selection = selection_of(table, cursor, options);
        if (table == Table::trades && options.account == fee_account) selection.account.reset();
        if (table != Table::transfers || !options.market) scans.emplace_back(table, Scan{store, selection});
    }
    const auto next_place = [](std::pair<Table, Scan>& each) {
        const Row* const row = each.second.peek();
        return std::pair{row == nullptr, row == nullptr ? Place{} : place_of(*row)};
    };
    while (true) {
        auto& earliest = *std::ranges::min_element(scans, {}, next_place);
        const Table table = earliest.first;
        const Row* const row = earliest.second.peek();
        if (row == nullptr) return;
        visit_movements(table, *row, [&](const Movement& movement) {
            if (!options.account || movement.account == *options.account) lines(row_of(movement, table, *row));
        });
        earliest.second.pop();
    }
}

}  // namespace

std::uint64_t export_rows(Store& store, const Cursor& cursor, const ExportOptions& options,
                          FunctionRef<void(std::string_view)> print) {
    // Every listing but the balances is the table of its name.
    const std::optional<Table> table = parse_keyword<Table>(to_string(options.listing));
    Lines lines{table ? columns_of(*table) : movement_columns(), options.format, print};
    if (table) {
        for (Scan scan{store, selection_of(*table, cursor, options)}; const Row* const row = scan.peek(); scan.pop()) {
            lines(*row);
        }
    } else {
        export_movements(store, cursor, options, lines);
    }
    return lines.count();
}

std::string csv_heading(std::span<const Column> columns) {
    std::string line;
    for (const Column& column : columns) line.append(line.empty() ? "" : ",").append(column.name);
    return line;
}

void append_csv_row(std::string& line, std::span<const Column> columns, const Row& row) {
    for (std::size_t index = 0; index < row.size(); ++index) {
        if (index != 0) line += ',';
        append_csv(line, columns[index].kind, row[index]);
    }
}

void write_row(JsonWriter& json, std::span<const Column> columns, const Row& row) {
    json.begin_object();
    for (std::size_t index = 0; index < row.size(); ++index) {
        write_cell(json.key(columns[index].name), columns[index].kind, row[index]);
    }
    json.end_object();
}

void write_cell(JsonWriter& json, Column::Kind kind, const Cell& cell) {
    if (std::holds_alternative<std::monostate>(cell)) {
        json.null();
    } else if (kind == Column::Kind::integer) {
        json.value(integer_of(cell));
    } else if (std::holds_alternative<std::string>(cell)) {
        json.value(text_of(cell));
    } else {
        json.value(std::string_view{to_text(kind, cell)});
    }
}

}  // namespace pitside::venue::history

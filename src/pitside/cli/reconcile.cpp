#include "pitside/venue/history/reconcile.hpp"

#include <fmt/core.h>

#include <random>

#include "pitside/base/calendar.hpp"
#include "pitside/cli/progress_line.hpp"
#include "pitside/cli/stored_history.hpp"
#include "pitside/cli/stored_venue.hpp"
#include "pitside/cli/streams.hpp"
#include "pitside/cli/subcommands.hpp"
#include "pitside/venue/history/export.hpp"

namespace pitside::cli {
namespace {

using namespace venue::history;

struct ReconcileFlags {
    StoredVenue venue;
    bool json = false;
};

std::string_view problem_of(const Difference& difference) noexcept {
    if (difference.stored.empty()) return "missing";
    return difference.expected.empty() ? "extra" : "different";
}

/// The columns that `wanted(index)` picks. Times stay as they are stored, so that they can be pasted into SQL.
void write_columns(JsonWriter& json, Table table, const Row& row, const auto& wanted) {
    json.begin_object();
    for (std::size_t index = 0; const auto& [name, kind] : columns_of(table)) {
        if (wanted(index))
            write_cell(json.key(name), kind == Column::Kind::time ? Column::Kind::integer : kind, row[index]);
        ++index;
    }
    json.end_object();
}

void write_difference(JsonWriter& json, const Difference& difference) {
    const Table table = difference.table;
    const Row& expected = difference.expected;
    const Row& stored = difference.stored;
    json.begin_object().field("problem", problem_of(difference)).field("table", to_string(table));
    write_columns(json.key("key"), table, expected.empty() ? stored : expected,
                  [&](std::size_t index) { return index < key_size(table); });
    const auto differs = [&](std::size_t index) {
        return index >= key_size(table) && (expected.empty() || stored.empty() || expected[index] != stored[index]);
    };
    if (!expected.empty()) write_columns(json.key("journal"), table, expected, differs);
    if (!stored.empty()) write_columns(json.key("store"), table, stored, differs);
    json.end_object();
}

void print_json(const Reconciliation& result, std::uint64_t unstored) {
    std::string line;
    JsonWriter json{line};
    json.begin_object().field("agrees", result.agrees()).field("rows", result.rows);
    json.field("missing", result.missing).field("extra", result.extra).field("different", result.different);
    json.key("notional_difference").begin_object();
    for (const auto& [asset, amount] : result.notional_difference)
        json.field(asset, std::string_view{to_string(amount)});
    json.end_object().key("range").begin_object();
    json.field("first_seq", result.start.seq + 1).field("last_seq", result.end.seq);
    json.field("last_time", std::string_view{format_time(result.end.time)}).end_object();
    json.field("unstored_commands", unstored);
    if (!result.cursor_fault.empty()) json.field("cursor_fault", std::string_view{result.cursor_fault});
    json.key("differences").begin_array();
    for (const Difference& difference : result.named) write_difference(json, difference);
    json.end_array().end_object();
    print_line(line);
}

void print_text(const Reconciliation& result, std::uint64_t unstored) {
    for (const Difference& difference : result.named) {
        std::string line;
        JsonWriter json{line};
        write_difference(json, difference);
        print_line(line);
    }
    if (!result.cursor_fault.empty()) print_line(result.cursor_fault);
    print_line(fmt::format("commands   {} to {} ({}), and {} not yet stored", result.start.seq + 1, result.end.seq,
                           format_time(result.end.time), unstored));
    print_line(fmt::format("rows       {}\nmissing    {}\nextra      {}\ndifferent  {}", result.rows, result.missing,
                           result.extra, result.different));
    for (const auto& [asset, amount] : result.notional_difference) {
        if (amount.mantissa != 0) print_line(fmt::format("notional   {} {}", to_string(amount), asset));
    }
    print_line(result.agrees() ? "The store agrees with the journal."
                               : "The store differs from the journal; `pitside history rebuild` mends it.");
}

Exit run_reconcile(const ReconcileFlags& options) {
    const venue::DataDirectory directory = options.venue.open();
    const Reconciliation result = [&] {
        ProgressLine progress{"commands"};
        return reconcile(directory, *open_history(directory), std::random_device{}(), progress);
    }();
    const std::uint64_t unstored = count_unstored(directory, result.end.seq);
    options.json ? print_json(result, unstored) : print_text(result, unstored);
    flush_output();
    return result.agrees() ? Exit::success : Exit::failed;
}

}  // namespace

void declare_reconcile(CommandLine root) {
    const auto options = std::make_shared<ReconcileFlags>();
    CommandLine command = root.subcommand("reconcile", "Compare the history store with the journal, row by row",
                                          "pitside reconcile --data pitside-data --json");
    options->venue.declare(command);
    command.flag("--json", &options->json, "Print one JSON object").runs([options] { return run_reconcile(*options); });
}

}  // namespace pitside::cli

#include "pitside/cli/trader/backtest_output.hpp"

#include <fmt/core.h>

#include "pitside/backtest/report/runs_table.hpp"
#include "pitside/cli/streams.hpp"

namespace pitside::cli {
namespace {

using backtest::Backtest;
using backtest::Results;

void print_facts(const backtest::Facts& facts) {
    std::size_t width = 15;
    for (const auto& [name, value] : facts) width = std::max(width, name.size());
    for (const auto& [name, value] : facts) fmt::print("  {:<{}} {}\n", name, width, printable(value));
}

void print_run(const Backtest& test, const Results& results) {
    const backtest::Findings& findings = results.best;
    print_line(printable(test.source().title));
    print_facts(facts_of(findings));
    print_facts(facts_of(test.source()));
    print_facts(test.conditions_at(0).facts(test.source()));
    for (trader::InstrumentId id = 0; id < findings.tracks.size(); ++id) {
        const trader::Instrument& instrument = test.source().instruments[id];
        print_line(printable(instrument.name));
        print_facts(facts_of(findings, test.source(), id));
        print_facts(facts_of(findings.coverage[id], instrument));
    }
}

void print_grid_as_json(const Backtest& test, const Results& results) {
    for (const auto& [point, totals, halt_cause] : results.runs) {
        std::string text;
        JsonWriter json{text};
        json.begin_object().key("params").begin_object();
        for (const protocol::SettingText& setting : test.grid().point(point)) json.field(setting.key, setting.value);
        write_totals(json.end_object(), totals);
        write_grounds(json, results.best, test.source());
        if (!halt_cause.empty()) json.field("halted", halt_cause);
        json.end_object();
        print_line(text);
    }
}

void print_aligned(const std::vector<std::vector<std::string>>& rows) {
    std::vector<std::size_t> widths(rows[0].size());
    for (const auto& row : rows) {
        for (std::size_t column = 0; column < widths.size(); ++column) {
            widths[column] = std::max(widths[column], row[column].size());
        }
    }
    for (const auto& row : rows) {
        for (std::size_t column = 0; column < row.size(); ++column) {
            fmt::print("  {:>{}}", printable(row[column]), column < widths.size() ? widths[column] : 1);
        }
        print_line("");
    }
}

void print_grid(const Backtest& test, const Results& results) {
    print_aligned(ranked_rows(test.grid(), results.runs, test.ranking(), results.runs.size()));
    print_line('\n' + printable(test.source().title));
    if (const auto split = test.ranking().split) print_facts({{"split", backtest::clock_time(*split)}});
    print_facts({{"samples of", backtest::name_of(results.best.interval)}});
    print_facts(facts_of(test.source()));
    for (std::size_t index = 0; index < results.best.coverage.size(); ++index) {
        const trader::Instrument& instrument = test.source().instruments[index];
        print_line(printable(instrument.name));
        print_facts(facts_of(results.best.coverage[index], instrument));
    }
}

}  // namespace

std::string run_as_json(const Backtest& test, const Results& results) {
    std::string text;
    JsonWriter json{text};
    write_totals(json.begin_object(), results.runs[0].totals);
    write_grounds(json, results.best, test.source());
    write_details(json, results.best, test.source());
    json.end_object();
    return text;
}

void print_results(const Backtest& test, const Results& results, bool json) {
    if (test.grid().axes().empty()) {
        json ? print_line(run_as_json(test, results)) : print_run(test, results);
    } else {
        json ? print_grid_as_json(test, results) : print_grid(test, results);
    }
    flush_output();
}

}  // namespace pitside::cli

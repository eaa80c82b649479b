#include "pitside/venue/history/export.hpp"

#include <fmt/core.h>

#include "pitside/base/calendar.hpp"
#include "pitside/base/log.hpp"
#include "pitside/base/text.hpp"
#include "pitside/cli/flag_values.hpp"
#include "pitside/cli/operator/stored_history.hpp"
#include "pitside/cli/stored_venue.hpp"
#include "pitside/cli/streams.hpp"
#include "pitside/cli/subcommands.hpp"
#include "pitside/venue/history/postgres/store.hpp"
#include "pitside/venue/history/stored.hpp"

namespace pitside::cli {
namespace {

using namespace venue::history;

struct ExportFlags {
    StoredVenue venue;
    StoredHistory history;
    std::optional<std::uint64_t> shard;
    std::string listing;
    std::string format = "csv";
    bool json = false;
    std::optional<std::string> market;
    std::optional<std::string> account;
    std::optional<std::string> from;
    std::optional<std::string> to;
};

template <Keyword Choice>
Choice choose(std::string_view what, std::string_view text) {
    if (const auto choice = parse_keyword<Choice>(text)) return *choice;
    std::string listed;
    for (const std::string_view word : words_of(Choice{})) listed.append(listed.empty() ? "" : ", ").append(word);
    throw BadInput{fmt::format("{}: {} is not one of {}", what, quote(text), listed)};
}

Timestamp time_of(std::string_view flag, const std::optional<std::string>& text, Timestamp otherwise) {
    const auto time = text ? parse_time(*text) : otherwise;
    if (!time) throw BadInput{fmt::format("{}: {}", flag, time.error().message)};
    return *time;
}

ExportOptions checked(const ExportFlags& options) {
    ExportOptions wanted{.listing = choose<Listing>("export", options.listing),
                         .format = options.json ? Format::jsonl : choose<Format>("--format", options.format),
                         .market = options.market,
                         .account = options.account,
                         .from = time_of("--from", options.from, {}),
                         .to = time_of("--to", options.to, Timestamp::max())};
    if (wanted.from > wanted.to) throw BadInput{"--from is later than --to"};
    if (wanted.account && (wanted.listing == Listing::candles || wanted.listing == Listing::fundings)) {
        throw BadInput{fmt::format("--account: {} belong to no account", to_string(wanted.listing))};
    }
    return wanted;
}

/// A database needs no journal beside it.
std::unique_ptr<Store> open_store(const ExportFlags& options, Timestamp wanted_until) {
    if (const auto url = options.history.url()) {
        const std::uint64_t shard = within("--shard", options.shard.value_or(0), 0, UINT8_MAX);
        return postgres::store_at(*url, static_cast<ShardId>(shard))(Store::Access::read, {}).or_throw();
    }
    if (options.shard) throw BadInput{"--shard goes with --postgres: a data directory holds one shard"};
    const venue::DataDirectory directory = options.venue.open();
    auto store = open_to_read(directory, options.history.url());
    const Cursor cursor = store->cursor().or_throw();
    if (const auto unstored = cursor.time < wanted_until ? count_unstored(directory, cursor.seq) : 0) {
        log::warning(fmt::format("history ends with command {}, at {}; the journal has {} more", cursor.seq,
                                 format_time(cursor.time), unstored));
    }
    return store;
}

Exit run_export(const ExportFlags& options) {
    const ExportOptions wanted = checked(options);
    const auto store = open_store(options, wanted.to);
    const Cursor cursor = store->cursor().or_throw();
    const std::uint64_t rows = export_rows(*store, cursor, wanted, [](std::string_view line) { print_line(line); });
    flush_output();
    if (rows == 0 && (wanted.market || wanted.account)) log::warning("nothing matches; names are case-sensitive");
    return Exit::success;
}

}  // namespace

void declare_export(CommandLine root) {
    const auto options = std::make_shared<ExportFlags>();
    CommandLine command = root.subcommand("export", "Print a venue's history as CSV or JSON Lines",
                                          "pitside export trades --market BTCUSD --from 2031-04-09 > trades.csv\n"
                                          "pitside export balances --account buyer --format jsonl");
    options->venue.declare(command);
    options->history.declare(command);
    command
        .argument("what", &options->listing,
                  "trades, orders (closed ones), balances (their movements), candles, postings, liquidations, "
                  "fundings, busts or operations")
        .option("--format", "csv|jsonl", &options->format, "How to write the rows")
        .flag("--json", &options->json, "The same as --format jsonl")
        .option("--shard", "N", &options->shard, "With --postgres, whose rows (default: 0)")
        .option("--market", "NAME", &options->market, "Only this market")
        .option("--account", "NAME", &options->account, "Only this account")
        .option("--from", "TIME", &options->from, "From this time on, such as 2031-04-09T14:30:00Z")
        .option("--to", "TIME", &options->to, "Before this time")
        .runs([options] { return run_export(*options); });
}

}  // namespace pitside::cli

#include <fmt/core.h>

#include <random>

#include "pitside/base/json_writer.hpp"
#include "pitside/cli/progress_line.hpp"
#include "pitside/cli/stored_venue.hpp"
#include "pitside/cli/streams.hpp"
#include "pitside/cli/subcommands.hpp"
#include "pitside/venue/history/audit/command_json.hpp"
#include "pitside/venue/journal/verify.hpp"

namespace pitside::cli {
namespace {

struct JournalFlags {
    StoredVenue venue;
    bool json = false;
    std::uint64_t from = 0;
    std::optional<std::string> until;
    bool batches = false;
};

std::string verdict_json(const venue::Verdict& verdict) {
    std::string line;
    JsonWriter json{line};
    json.begin_object().field("ok", verdict.faults.empty()).field("first_seq", verdict.first_seq);
    json.field("seq", verdict.last_seq).field("hash", fmt::format("{:016x}", verdict.hash));
    json.field("snapshots", verdict.good_snapshots);
    if (!verdict.unfinished_tail.empty()) json.field("unfinished_tail", verdict.unfinished_tail);
    json.key("faults").begin_array();
    for (const std::string& fault : verdict.faults) json.value(fault);
    json.end_array().end_object();
    return line;
}

std::string verdict_text(const venue::Verdict& verdict) {
    std::string text = fmt::format("first_seq  {}\nseq        {}\nhash       {:016x}\nsnapshots  {}\n",
                                   verdict.first_seq, verdict.last_seq, verdict.hash, verdict.good_snapshots);
    if (!verdict.unfinished_tail.empty()) text += fmt::format("tail       {}\n", verdict.unfinished_tail);
    for (const std::string& fault : verdict.faults) text += fmt::format("fault      {}\n", fault);
    return text + (verdict.faults.empty() ? "ok" : "corrupt");
}

Exit verify(const JournalFlags& options) {
    const auto verdict = venue::verify(options.venue.open(), std::random_device{}(), ProgressLine{"commands"});
    print_line(options.json ? verdict_json(verdict) : verdict_text(verdict));
    flush_output();
    return verdict.faults.empty() ? Exit::success : Exit::failed;
}

void print_batch(const venue::Batch& batch, const std::string& path) {
    const venue::BatchHeader& header = batch.header;
    std::string line;
    JsonWriter json{line};
    json.begin_object().field("file", path).field("offset", batch.at.offset).field("length", header.length);
    json.field("size", sizeof header + header.records_size).field("epoch", header.epoch);
    json.field("first_seq", header.first_seq).field("count", header.count);
    json.field("chain", fmt::format("{:08x}", header.chain)).end_object();
    print_line(line);
}

/// Returns whether `until` lies beyond the batch.
bool dump_batch(const venue::Batch& batch, const venue::Scanner& scanner, const JournalFlags& options,
                const venue::Until& until, venue::BatchPlayer& player) {
    player.load(batch);
    bool wanted = player.finished() && batch.header.first_seq >= options.from && batch.header.first_seq <= until.seq;
    for (auto commands = player.decode(until).or_throw(); !commands.empty();
         commands = player.decode(until).or_throw()) {
        for (const Command& command : commands) {
            wanted = command.seq >= options.from;
            if (wanted && !options.batches) print_line(venue::history::to_json(command));
        }
    }
    if (wanted && options.batches) print_batch(batch, scanner.path());
    return player.finished();
}

Exit dump(const JournalFlags& options) {
    const venue::Until until = parse_until(options.until);
    auto scanner = venue::Scanner::open(options.venue.open(), options.from).or_throw();
    venue::BatchPlayer player;
    for (bool more = true; more;) {
        const auto batch = scanner.next().or_throw();
        if (!batch) check_tail(scanner);
        more = batch && dump_batch(*batch, scanner, options, until, player);
    }
    flush_output();
    return Exit::success;
}

}  // namespace

void declare_journal(CommandLine root) {
    const auto options = std::make_shared<JournalFlags>();
    CommandLine journal = root.subcommand("journal", "Check or print a venue's journal, live or stopped",
                                          "pitside journal verify\npitside journal dump --from 100 --until 120");

    CommandLine verifying = journal.subcommand(
        "verify", "Rerun the journal and its archive against every checksum, checkpoint and snapshot",
        "pitside journal verify --data pitside-data");
    options->venue.declare(verifying);
    verifying.flag("--json", &options->json, "Print the verdict as JSON").runs([options] { return verify(*options); });

    CommandLine dumping = journal.subcommand("dump", "Print the commands as they are stored, as JSON Lines",
                                             "pitside journal dump --from 100 --until 120");
    options->venue.declare(dumping);
    dumping.option("--from", "SEQ", &options->from, "The first command to print")
        .option("--until", "SEQ|TIME", &options->until, "The last command to print, or the latest time")
        .flag("--batches", &options->batches, "Print each batch's file, offset and size in place of its commands")
        .flag("--json", &options->json, "Changes nothing: the output is always JSON Lines")
        .runs([options] { return dump(*options); });
}

}  // namespace pitside::cli

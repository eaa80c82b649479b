#include "pitside/venue/history/rebuild.hpp"

#include <fmt/core.h>

#include <cerrno>

#include "pitside/venue/history/sqlite/store.hpp"
#include "pitside/venue/history/writer.hpp"
#include "pitside/venue/journal/journal_reader.hpp"
#include "pitside/venue/journal/manifest.hpp"
#include "pitside/venue/journal/recovery.hpp"
#include "pitside/venue/journal/snapshot.hpp"

namespace pitside::venue::history {
namespace {

constexpr std::size_t rows_in_a_copy = 16'384;

/// Carries over the rows of the commands that a snapshot stands for, and leaves the new store's cursor there.
class Salvage {
public:
    Salvage(const Core& core, Store& to) : catalog_{core.catalog()}, end_{cursor_of(core)}, to_{to} {}

    /// Returns why rows are lost, or nothing.
    std::string run(const StoreOpener& open_old) && {
        if (auto from = open_old(Store::Access::read, {})) {
            for (const Table table : all_tables) copy(**from, table);
        } else {
            gap_ = from.error().message;
        }
        to_.append({}, end_, [&](RowSink sink) { last_minute_.emit(catalog_, sink); }).or_throw();
        return std::move(gap_);
    }

private:
    void copy(Store& from, Table table) {
        // The last minute's candles may hold later trades, so they are made again.
        Selection selection{.table = table,
                            .before = table == Table::candles ? key_at(table, minute_of(end_.time))
                                                              : key_of(Place{end_.time, end_.seq + 1}),
                            .limit = rows_in_a_copy};
        while (true) {
            auto page = from.read(selection);
            if (!page) return void(gap_ = page.error().message);
            if (page->cursor.seq < end_.seq) gap_ = fmt::format("the old store ends with command {}", page->cursor.seq);
            if (page->rows.empty()) return;
            selection.after = key_of(table, page->rows.back());
            if (table == Table::trades) add_to_candles(page->rows);
            const auto produce = [&](RowSink sink) {
                for (Row& row : page->rows) sink(table, row);
            };
            to_.append({}, {}, produce).or_throw();
        }
    }

    void add_to_candles(std::span<const Row> trades) {
        for (const Row& row : trades) {
            if (place_of(row).time < minute_of(end_.time)) continue;
            ValuedTrade trade;
            if (decode(row, catalog_, {}, trade)) {
                last_minute_.add_to_candle(catalog_, trade);
            } else {
                gap_ = fmt::format("a trade of command {} is damaged in the old store", place_of(row).seq);
            }
        }
    }

    const Catalog& catalog_;
    Cursor end_;
    Store& to_;
    Recorder last_minute_;
    std::string gap_;
};

/// Null if a venue is running.
std::unique_ptr<transport::File> claim_unless_served(const DataDirectory& directory) {
    auto claim = directory.claim();
    if (!claim && claim.error().code == EWOULDBLOCK) return nullptr;
    auto lock = std::move(claim).or_throw();
    // What a killed venue wrote may be only in the page cache.
    make_or_sync_journal(directory, {}).or_throw();
    return lock;
}

std::unique_ptr<transport::File> exclude_other_rebuilds(const DataDirectory& directory) {
    auto file =
        directory.open(directory.path("history.lock"), {.access = transport::OpenOptions::Access::create}).or_throw();
    if (!file->lock())
        throw std::runtime_error{fmt::format("the history in {} is being rebuilt already", directory.root())};
    return file;
}

/// Beside a venue, it goes only as far as the manifest says is synced, and leaves the rest to that venue.
void fill(const DataDirectory& directory, Core& core, const StoreOpener& open, bool is_served,
          FunctionRef<void(Sequence)> progress) {
    JournalReader journal = JournalReader::open(directory, core).or_throw();
    const auto state = std::make_shared<WriterState>();
    Writer writer{open, state};
    writer.resume().or_throw();
    writer.flush({.core = core}).or_throw();

    Position synced;
    const auto may_go_on = [&] {
        if (!is_served || journal.scanner().position() < synced) return true;
        synced = read_manifest(directory).or_throw().value_or(Manifest{}).synced;
        return journal.scanner().position() < synced;
    };
    const auto record = [&](const Command& command, Outcome outcome, std::span<const Event> events) {
        writer.on_applied(core, command, outcome, events);
    };
    while (may_go_on() && journal.step({}, record).or_throw()) {
        writer.flush({.core = core}).or_throw();
        progress(core.seq());
    }
    if (journal.at_end()) {
        const venue::Tail tail = examine_tail(journal.scanner()).or_throw();
        if (is_corrupt(tail.ending)) throw std::runtime_error{tail.description};
    }
    state->hurry = true;
    writer.flush({.core = core, .caught_up = true}).or_throw();
}

}  // namespace

Rebuilt rebuild(const DataDirectory& directory, const RebuildOptions& options, FunctionRef<void(Sequence)> progress) {
    const auto rebuild_lock = exclude_other_rebuilds(directory);
    const auto venue_lock = claim_unless_served(directory);
    const std::string path = directory.path(sqlite::file_name);
    const std::string draft = path + ".draft";
    const StoreOpener open_draft = sqlite::store_at(draft);
    sqlite::remove_store(draft).or_throw();

    Core core = restore_earliest_core(directory, 0, options.table_seed).or_throw();
    Rebuilt rebuilt{.copied_up_to = core.seq(), .handed_over = !venue_lock};
    try {
        if (core.seq() != 0) {
            rebuilt.gap = Salvage{core, *open_draft(Store::Access::write, {}).or_throw()}.run(sqlite::store_at(path));
        }
        if (!rebuilt.gap.empty() && !options.allow_gap) {
            throw std::runtime_error{
                fmt::format("the journal is deleted up to command {}, and the old store cannot stand "
                            "in for it ({}). Nothing was changed; --allow-gap goes on without those rows",
                            core.seq(), rebuilt.gap)};
        }
        fill(directory, core, open_draft, rebuilt.handed_over, progress);
        sqlite::hand_over(draft, path).or_throw();
    } catch (const std::exception&) {
        (void)sqlite::remove_store(draft);
        throw;
    }
    if (venue_lock) sqlite::store_at(path)(Store::Access::write, {}).or_throw();
    rebuilt.seq = core.seq();
    return rebuilt;
}

}  // namespace pitside::venue::history
